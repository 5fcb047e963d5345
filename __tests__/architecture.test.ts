import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { expect, it } from 'vitest';

const LAYERS = [
  'yaml',
  'repo',
  'kube',
  'cluster',
  'admission',
  'config',
  'sources',
  'findings',
  'fixes',
  'report',
  'commands',
  'cli',
  'action',
  'index.ts',
];
const layerOf = (file) => relative('src', file).split(sep)[0];

const imports = readdirSync('src', { recursive: true })
  .filter((file) => file.endsWith('.ts'))
  .map((file) => join('src', file))
  .flatMap((file) =>
    [...readFileSync(file, 'utf8').matchAll(/(?:from |import\()'([^']+)'/g)].map(([, target]) => ({ file, target })),
  );

it('imports only from its own folder and those before it', () => {
  const local = imports.filter(({ target }) => target.startsWith('.') && target.endsWith('.ts'));
  expect(local.length).toBeGreaterThan(100);
  expect(
    local.filter(
      ({ file, target }) => LAYERS.indexOf(layerOf(join(dirname(file), target))) > LAYERS.indexOf(layerOf(file)),
    ),
  ).toEqual([]);
});

it('keeps GitHub in the Action, and files and processes at the edges', () => {
  const outside = (pattern, allowed) =>
    imports.filter(({ file, target }) => pattern.test(target) && !allowed.includes(layerOf(file)));
  expect(outside(/^@actions\//, ['action'])).toEqual([]);
  expect(outside(/^node:(?:fs|child_process|https?|net)\b/, ['repo', 'commands', 'cli', 'action'])).toEqual([]);
});
