// Decides what is said of a build that kustomize refuses, whose error may quote a Secret.

import { type Json, listAt, stringAt, stringsAt } from '../../base/json.ts';
import { shortened } from '../../base/words.ts';
import { peekKind } from '../../yaml/peek.ts';
import { splitDocuments } from '../../yaml/split.ts';
import type { Build } from './build.ts';
import type { Layer } from './layer.ts';

/** The innermost cause, which kustomize wraps in one line for every layer above it. */
export function causeOf(stderr: string): string {
  const lines = stderr.split('\n').filter((line) => !line.startsWith('# Warning'));
  const message = lines
    .join(' ')
    .replace(/\s+/g, ' ')
    .replace(/\bt\d+\//g, '')
    .replace(/^error: /i, '');
  const innermost = message.replace(
    /^.*(?:recursed accumulation of path|accumulating resources from) '([^']*)': /,
    'in $1: ',
  );
  const generated = innermost
    .replace(/(literal sources) \[.*\]: /, '$1: ')
    .replace(/(invalid literal source|utf8 bytes|is not a valid key name).*/, '$1');
  // Some errors quote the whole object, which may be a Secret.
  return shortened(generated.replace(/(?:map\[|\{\\?"|`|\[\d+(?: \d+){3}).*/, '…').trim(), 400);
}

function generatorSecrets(generator: Json, { files }: Layer): string[] {
  const assigned = (entry: string): string => entry.slice(entry.indexOf('=') + 1);
  const named = [...stringsAt(generator, 'envs'), ...stringsAt(generator, 'files'), stringAt(generator, 'env') ?? ''];
  const lines = named.flatMap((name) => files.get(assigned(name))?.blob.text.split(/\r?\n/) ?? []);
  return [...stringsAt(generator, 'literals'), ...lines].map((entry) =>
    assigned(entry).replace(/^(["'])(.*)\1$/, '$2'),
  );
}

/** The values of the Secrets that a build generates or lists. */
export function secretsOf({ layers, files }: Build): string[] {
  const generated = layers.flatMap((layer) =>
    [...listAt(layer.spec, 'secretGenerator'), ...layer.configs.map(({ value }) => value)].flatMap((one) =>
      generatorSecrets(one, layer),
    ),
  );
  const written = [...files.values()]
    .flatMap(({ text }) => (text.includes('Secret') ? splitDocuments(text) : []))
    .flatMap(({ text }) =>
      peekKind(text) === 'Secret' ? [...text.matchAll(/^ +(?!name:|namespace:)[\w.-]+: +["']?([^\n"']+)/gm)] : [],
    )
    .map(([, value = '']) => value);
  return [...generated, ...written];
}
