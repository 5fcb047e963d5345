// Makes every HTTP request of a download. got follows redirects, unpacks, and tries again when a server is busy.

import type { IncomingHttpHeaders } from 'node:http';
import { unescape as unescaped } from 'node:querystring';
import { got, type RequestFunction, type RetryFunction } from 'got';
import { InputError, messageOf } from '../../base/errors.ts';
import { LIMITS, mebibytes } from '../../base/limits.ts';
import type { Access } from './access.ts';
import { connect, type TlsSettings } from './connection.ts';

export interface Request {
  /** Sent to the first URL's origin alone, as are `form` and a client certificate. */
  authorization?: string;
  headers?: Record<string, string>;
  form?: Record<string, string>;
  tls?: TlsSettings;
  /** Off by default, since some servers label a .tgz as gzip-encoded. */
  decompress?: boolean;
}

export interface Answer {
  ok: boolean;
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer;
  /** After any redirects. */
  url: URL;
}

/** The server answered a TLS greeting in plain text. */
export class PlainHttpError extends InputError {}

export const MAX_RETRIES = 4;
export const TEMPORARY_STATUSES = [429, 500, ...Array.from({ length: 98 }, (_, index) => 502 + index)];
const NOT_TLS = /wrong version number|packet length too long/i;

export function basicLogin(user: string, password: string): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
}

/** The login that is written into a URL. */
export function loginIn({ username, password }: URL): string | undefined {
  return username ? basicLogin(unescaped(username), unescaped(password)) : undefined;
}

/** @param login what to do if the server wants a login. */
export function refusal({ status, url }: Answer, login: string, detail = ''): InputError {
  const answered = `the server answered ${status}${detail || status === 404 ? ` (${detail || 'not found'})` : ''}`;
  return new InputError(status === 401 || status === 403 ? `${answered}; ${url.host} ${login}` : answered);
}

/** The requests of one download, which share its time limit. */
export class Http {
  private readonly seconds: number;
  private readonly deadline: number;

  constructor(private readonly access: Access) {
    this.seconds = access.seconds ?? LIMITS.fetchSeconds;
    this.deadline = Date.now() + this.seconds * 1000;
  }

  /** Whatever goes wrong on the network is the download's failure. */
  async get(start: URL, { authorization, headers, form, tls, decompress = false }: Request = {}): Promise<Answer> {
    const controller = new AbortController();
    const { signal } = controller;
    const stop = (reason: string): void => controller.abort(new InputError(reason));
    const timer = setTimeout(stop, this.deadline - Date.now(), `it ran past the time limit of ${this.seconds} s`);
    const request: RequestFunction = (url, options) => {
      const isOwn = url.origin === start.origin;
      try {
        this.access.check(url.href, isOwn ? undefined : 'it redirects');
        if (form && !isOwn) throw new InputError('it redirects a login to another host');
      } catch (error) {
        stop(messageOf(error));
        throw error;
      }
      const sent = { ...options.headers, ...(isOwn && authorization && { authorization }) };
      return connect(url, { method: options.method, headers: sent, signal }, isOwn ? tls : { caFile: tls?.caFile });
    };
    try {
      const response = await got(Object.assign(new URL(start), { username: '', password: '' }), {
        method: form ? 'POST' : 'GET',
        headers: { 'user-agent': 'podgate', ...headers },
        form,
        decompress,
        request,
        signal,
        responseType: 'buffer',
        throwHttpErrors: false,
        retry: {
          limit: MAX_RETRIES,
          methods: ['GET', 'POST'],
          statusCodes: TEMPORARY_STATUSES,
          errorCodes: ['ECONNRESET'],
          calculateDelay: this.delay,
        },
      }).on('downloadProgress', ({ transferred }) => {
        if (transferred > LIMITS.fileBytes) stop(`it is over the file size limit of ${mebibytes(LIMITS.fileBytes)}`);
      });
      const { ok, statusCode: status, rawBody: body } = response;
      return { ok, status, headers: response.headers, body, url: new URL(response.url) };
    } catch (error) {
      signal.throwIfAborted();
      const message = messageOf(error) || `cannot connect to ${start.host}`;
      throw NOT_TLS.test(message) ? new PlainHttpError(`${start.host} does not speak https`) : new InputError(message);
    } finally {
      clearTimeout(timer);
      controller.abort();
    }
  }

  /** A quarter of got's own pause, or the server's if that is longer. Zero gives up, when the try would come too late. */
  private readonly delay: RetryFunction = ({ computedValue, retryAfter = 0 }) => {
    const wait = computedValue && Math.max(computedValue / 4, retryAfter || 0);
    return Date.now() + wait < this.deadline ? wait : 0;
  };
}
