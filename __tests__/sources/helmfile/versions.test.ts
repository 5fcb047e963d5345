import { execFile, execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeEach, expect, it } from 'vitest';
import { allowing, isolate, registryFiles, serveFiles } from '../../host/download/servers.ts';
import { has } from '../../support/programs.ts';
import { folder } from '../../support/repo.ts';
import { asText, chart, compared, scanned } from '../gitops/support.ts';

beforeEach(isolate);

const VERSIONS = ['1.0.0', '1.1.0', '2.0.0-rc.1'];
let packaged = null;

function charts() {
  if (packaged) return packaged;
  const sources = VERSIONS.map((version) => chart(version, { version, values: { hostPID: version !== '1.0.0' } }));
  const cwd = folder(asText(Object.assign({}, ...sources)));
  execFileSync('helm', ['package', ...VERSIONS, '--destination=out'], { cwd });
  execFileSync('helm', ['repo', 'index', 'out'], { cwd });
  packaged = Object.fromEntries(
    readdirSync(join(cwd, 'out')).map((name) => [name, readFileSync(join(cwd, 'out', name))]),
  );
  return packaged;
}

const apps = ({ url, host }, release, rest = {}) => ({
  ...allowing(host),
  'apps.yaml': {
    repositories: [{ name: 'charts', url }],
    releases: [{ name: 'agent', namespace: 'ops', chart: 'charts/agent', ...release }],
    ...rest,
  },
});
const inherit = { inherit: [{ template: 'common' }] };
const inherited = (common) => ({ templates: { common } });
const lock = ({ url }, ...versions) => ({
  dependencies: versions.map((version) => ({ name: 'agent', repository: url, version })),
});

it.each([
  ['its own lock', { version: '^1.0' }, {}, 'apps.lock', '1.0.0'],
  ["another helmfile's lock", { version: '^1.0' }, {}, 'helmfile.lock', '1.1.0'],
  ['lockFilePath', {}, { lockFilePath: 'locks/a.lock' }, 'locks/a.lock', '1.0.0'],
  ['devel', { devel: true }, {}, 'none.lock', '2.0.0-rc.1'],
  ['devel as a default', {}, { helmDefaults: { devel: true } }, 'none.lock', '2.0.0-rc.1'],
  ['devel switched off again', { devel: false }, { helmDefaults: { devel: true } }, 'none.lock', '1.1.0'],
  [
    'its own version over an inherited one',
    { ...inherit, version: '1.0.0' },
    inherited({ version: '1.1.0' }),
    'none.lock',
    '1.0.0',
  ],
  [
    'devel inherited, which false does not undo',
    { ...inherit, devel: false },
    inherited({ devel: true }),
    'none.lock',
    '2.0.0-rc.1',
  ],
  ['devel beside a version', { devel: true, version: '1.x' }, {}, 'none.lock', '1.1.0'],
])('picks the version that helmfile does, with %s', async (_, release, rest, lockFile, version) => {
  const server = await serveFiles(charts());
  const taken = () => new Set(server.requests.splice(0).filter((path) => path.endsWith('.tgz')));
  const files = { ...apps(server, release, rest), [lockFile]: lock(server, '1.0.0') };
  const { root } = await scanned(files, { fetch: true });
  expect(taken()).toEqual(new Set([`/agent-${version}.tgz`]));
  if (!has('helmfile')) return;
  const env = { PATH: process.env.PATH, HOME: folder(), HELMFILE_UPGRADE_NOTICE_DISABLED: '1' };
  await promisify(execFile)('helmfile', ['--file=apps.yaml', 'template'], { cwd: root, env });
  expect(taken()).toEqual(new Set([`/agent-${version}.tgz`]));
});

it('reads a version that looks like a number as it is written', async () => {
  const server = await serveFiles(charts());
  const files = asText(apps(server, { version: 'NUMBER' }));
  await scanned({ ...files, 'apps.yaml': files['apps.yaml'].replace('NUMBER', '1.0') }, { fetch: true });
  expect(server.requests).toEqual(['/index.yaml', '/agent-1.0.0.tgz']);
});

it("holds a registry's chart to the lock, and not a release's own dependency", async () => {
  const server = await serveFiles({ ...charts(), ...registryFiles({ '1.0.0': charts()['agent-1.0.0.tgz'] }) });
  const repositories = [
    { name: 'charts', url: server.url },
    { name: 'registry', url: server.host, oci: true },
  ];
  const own = { chart: 'registry/charts/agent', dependencies: [{ chart: 'charts/agent', version: '^1.0' }] };
  await scanned({ ...apps(server, own, { repositories }), 'apps.lock': lock(server, '1.0.0') }, { fetch: true });
  expect(server.requests.filter((path) => /tags|manifests|tgz/.test(path))).toEqual([
    '/v2/charts/agent/manifests/1.0.0',
    '/agent-1.1.0.tgz',
  ]);
});

it('judges a change of the lock alone, on its line', async () => {
  const server = await serveFiles(charts());
  const before = { ...apps(server, { version: '^1.0' }), 'apps.lock': lock(server, '1.0.0') };
  const found = await compared(before, { 'apps.lock': lock(server, '1.1.0') }, { fetch: true, changedOnly: true });
  expect(found.errors).toEqual(['apps.lock: version: 1.1.0']);
});

it('gives a release without values some, to turn off what its new version sets', async () => {
  const server = await serveFiles(charts());
  const [before, after] = ['1.0.0', '1.1.0'].map((version) => apps(server, { version }));
  const found = await compared(before, after, { fetch: true, fixes: true });
  expect(found.errors).toEqual(['apps.yaml: version: 1.1.0']);
  expect(found.fixes[0].diff).toMatch(/^\+ +values:\n\+ +- hostPID: false$/m);
});

const release = { name: 'agent', namespace: 'ops', chart: './charts/agent' };

it.each([
  ['conditionTemplate', { releases: [{ ...release, installed: false, conditionTemplate: 'a.enabled' }] }],
  [
    'forceNamespace',
    { templates: { a: { forceNamespace: 'b' } }, releases: [{ ...release, inherit: [{ template: 'a' }] }] },
  ],
  ['inherits', { helmfiles: [{ path: 'inner.yaml', inherits: ['helmDefaults'] }] }],
  ['later', { later: 1, releases: [release] }],
  ['later', { later: 1, releases: [] }],
  ['later', { repositories: [{ name: 'a', url: 'https://charts.test', later: 1 }], releases: [release] }],
  ['later', { releases: [{ ...release, set: [{ name: 'a', later: 1 }] }] }],
  ['later', { helmDefaults: { later: 1 }, releases: [release] }],
  ['later', { environments: { default: { later: 1 } }, releases: [release] }],
])('leaves a release unchecked for the key %s', async (key, helmfile) => {
  const before = { ...chart(), 'helmfile.yaml': { releases: [release] }, 'inner.yaml': { releases: [release] } };
  const found = await compared(before, { 'helmfile.yaml': helmfile }, { changedOnly: true });
  expect(found).toMatchObject({ result: 'unchecked', unchecked: [expect.stringContaining(`${key}:`)] });
  expect(found.reasons).toContain(`does not know the key ${key}`);
});
