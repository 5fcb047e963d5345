import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { expect, it } from 'vitest';

const LAYERS = [
  ...'base yaml gotemplate tree kube images host workloads cluster admission config sources'.split(' '),
  ...'findings server fixes report scan audit explain commands cli action index.ts'.split(' '),
];
const layerOf = (file) => relative('src', file).split(sep)[0];

const imports = readdirSync('src', { recursive: true })
  .filter((file) => file.endsWith('.ts'))
  .map((file) => join('src', file))
  .flatMap((file) =>
    [...readFileSync(file, 'utf8').matchAll(/(?:from |import\()'([^']+)'/g)].map(([, target]) => ({ file, target })),
  );

const local = imports
  .filter(({ target }) => target.startsWith('.') && target.endsWith('.ts'))
  .map(({ file, target }) => ({ file, target: join(dirname(file), target) }));

it('imports only from its own folder and those before it', () => {
  expect(local.length).toBeGreaterThan(100);
  expect(local.filter(({ file, target }) => LAYERS.indexOf(layerOf(target)) > LAYERS.indexOf(layerOf(file)))).toEqual(
    [],
  );
});

it('keeps GitHub in the Action, and files and processes at the edges', () => {
  const outside = (pattern, allowed) =>
    imports.filter(({ file, target }) => pattern.test(target) && !allowed.includes(layerOf(file)));
  expect(outside(/^@actions\//, ['action'])).toEqual([]);
  expect(outside(/^node:(?:fs|child_process|https?|net)\b/, ['host', 'action'])).toEqual([]);
});

it('lets only the folders that run programs or write files reach the machine', () => {
  const allowed = ['host', 'sources', 'server', 'scan', 'commands', 'cli', 'action'];
  expect(local.filter(({ file, target }) => layerOf(target) === 'host' && !allowed.includes(layerOf(file)))).toEqual(
    [],
  );
});

it('has no files that import each other in a circle', () => {
  const finished = new Set();
  const circles = [];
  const visit = (file, above) => {
    if (above.includes(file)) circles.push([...above.slice(above.indexOf(file)), file]);
    if (above.includes(file) || finished.has(file)) return;
    for (const { target } of local.filter((one) => one.file === file)) visit(target, [...above, file]);
    finished.add(file);
  };
  for (const { file } of local) visit(file, []);
  expect(circles).toEqual([]);
});
