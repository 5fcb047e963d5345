// Sprig's checksums, encodings and URLs.

import { createHash } from 'node:crypto';
import { textOf } from '../print.ts';
import { computed, entriesOf, fromJson, NIL } from '../value.ts';
import { deriving, type Functions, onText, type TemplateFunction } from './call.ts';

const BASE_32 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';
const ADLER_MODULUS = 65521;
const URL_PARTS = /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/(?:([^/?#]*)@)?([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/is;
const HTML: Record<string, string> = { '"': '&#34;', "'": '&#39;', '&': '&amp;', '<': '&lt;', '>': '&gt;' };

function digest(algorithm: string): TemplateFunction {
  return onText((text = '') => createHash(algorithm).update(text).digest('hex'));
}

export function adler32(text: string): string {
  let low = 1;
  let high = 0;
  for (const byte of Buffer.from(text)) {
    low = (low + byte) % ADLER_MODULUS;
    high = (high + low) % ADLER_MODULUS;
  }
  return String(high * 65536 + low);
}

function bitsOf(numbers: Iterable<number>, width: number): string {
  return [...numbers].map((number) => number.toString(2).padStart(width, '0')).join('');
}

export const ENCODINGS: Functions = {
  sha1sum: digest('sha1'),
  sha256sum: digest('sha256'),
  sha512sum: digest('sha512'),
  adler32sum: onText((text = '') => adler32(text)),
  b64enc: onText((text = '') => Buffer.from(text).toString('base64')),
  b64dec: onText((text = '') => Buffer.from(text, 'base64').toString()),
  b32enc: onText((text = '') => {
    const groups = bitsOf(Buffer.from(text), 8).match(/.{1,5}/g) ?? [];
    const letters = groups.map((bits) => BASE_32[Number.parseInt(bits.padEnd(5, '0'), 2)]).join('');
    return letters.padEnd(Math.ceil(letters.length / 8) * 8, '=');
  }),
  b32dec: onText((text = '') => {
    const bits = bitsOf(
      [...text.replaceAll('=', '')].map((letter) => BASE_32.indexOf(letter)),
      5,
    );
    return Buffer.from((bits.match(/.{8}/g) ?? []).map((byte) => Number.parseInt(byte, 2))).toString();
  }),
  toDecimal: onText((text = '') => Number.parseInt(text, 8) || 0),
  html: onText((text = '') => text.replace(/["'&<>]/g, (character) => HTML[character] ?? character)),
  urlquery: onText((text = '') =>
    encodeURIComponent(text)
      .replaceAll('%20', '+')
      .replace(/[!'()*]/g, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`),
  ),
  urlParse: ([url = NIL], { tag }) => {
    const [, scheme = '', userinfo = '', host = '', rest = '', query = '', fragment = ''] =
      URL_PARTS.exec(textOf(url)) ?? [];
    const opaque = scheme && !rest.startsWith('/') ? rest : '';
    const hostname = host.replace(/:\d*$/, '').replace(/^\[|\]$/g, '');
    const path = opaque ? '' : decodeURIComponent(rest);
    const parts = { scheme: scheme.toLowerCase(), userinfo, host, hostname, path, opaque, query, fragment };
    return fromJson(parts, computed(null, [url], tag).tag);
  },
  urlJoin: deriving((parts = NIL) => {
    const part = (name: string, before = '', after = ''): string => {
      const text = String(entriesOf(parts).get(name)?.data ?? '');
      return text && before + text + after;
    };
    const authority = part('host', `//${part('userinfo', '', '@')}`);
    const path = encodeURI(part('path')).replace(/^(?=[^/])/, authority && '/');
    return part('scheme', '', ':') + (part('opaque') || authority + path) + part('query', '?') + part('fragment', '#');
  }),
};
