import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { beforeEach, describe, expect, it } from 'vitest';
import { application, compared, fromRepository, helmRelease, scanned, source } from '../../sources/gitops/support.ts';
import { has } from '../../support/programs.ts';
import { folder } from '../../support/repo.ts';
import { allowing, chartFiles, isolate, registry } from './servers.ts';

beforeEach(isolate);

const fetch = { fetch: true };
const helm = (cwd, ...args) => promisify(execFile)('helm', args, { cwd });

/** Pushes versions of the chart, and returns the last one's digest. */
async function push({ host, url }, ...versions) {
  const cwd = folder(chartFiles());
  const flags = url.startsWith('https') ? [] : ['--plain-http'];
  let printed = '';
  for (const version of versions) {
    const { stdout, stderr } = await helm(cwd, 'push', `agent-${version}.tgz`, `oci://${host}/charts`, ...flags);
    printed = stdout + stderr;
  }
  return /sha256:\w+/.exec(printed)[0];
}

const released = ({ host }, ref) => ({
  ...allowing(host),
  'source.yaml': source('OCIRepository', 'agent', { url: `oci://${host}/charts/agent`, ref }),
  'release.yaml': helmRelease({ chartRef: { kind: 'OCIRepository', name: 'agent' } }),
});

describe.skipIf(!has('docker-registry'))('a chart in an OCI registry', () => {
  it("is chosen by an OCIRepository's tag, range or digest, which is blamed for an upgrade", async () => {
    const server = await registry();
    const digest = await push(server, '1.0.0', '1.1.0');
    for (const ref of [{ tag: '1.1.0' }, { semver: '1.x' }, { digest }]) {
      const found = await compared(released(server, { tag: '1.0.0' }), released(server, ref), fetch);
      expect(found).toMatchObject({ unchecked: [], errors: [`source.yaml: ${Object.entries(ref)[0].join(': ')}`] });
    }
  });

  it('is downloaded once for a HelmRepository, an Application and a dependency, and never without --fetch', async () => {
    const server = await registry();
    await push(server, '1.0.0');
    const repository = `oci://${server.host}/charts`;
    const files = {
      ...allowing(server.host),
      'source.yaml': source('HelmRepository', 'charts', { type: 'oci', url: repository }),
      'release.yaml': helmRelease(fromRepository('1.0.0')),
      'app.yaml': application('argo', { repoURL: `${server.host}/charts`, chart: 'agent', targetRevision: '1.0.0' }),
      'stack/Chart.yaml': {
        apiVersion: 'v2',
        name: 'stack',
        version: '0.1.0',
        dependencies: [{ name: 'agent', version: '1.0.0', repository }],
      },
    };
    const connectionsOf = async (options, expected) => {
      const before = server.connections;
      expect(await scanned(files, options)).toMatchObject(expected);
      return server.connections - before;
    };
    const judged = { workloads: ['default/stack', 'ops/agent', 'ops/argo'] };
    expect(await connectionsOf({}, { workloads: [], result: 'unchecked' })).toBe(0);
    expect(await connectionsOf(fetch, judged)).toBeGreaterThan(0);
    expect(await connectionsOf(fetch, judged)).toBe(0);
  });

  it('is unchecked, with the cause, when the tag is missing or the registry is plain http and not listed', async () => {
    const server = await registry();
    await push(server, '1.0.0');
    const missing = await scanned(released(server, { tag: '9.0.0' }), fetch);
    expect(missing.unchecked).toEqual(['release.yaml: name: agent']);
    expect(missing.reasons).toContain('404 (manifest unknown)');
    const { length } = server.requests;
    const plain = await scanned({ ...released(server, { tag: '1.0.0' }), '.podgate.yaml': {} }, fetch);
    expect(plain.reasons).toContain('http is allowed only for hosts listed');
    expect(server.requests).toHaveLength(length);
  });

  it.skipIf(process.platform !== 'linux' || !has('openssl'))('uses the login of helm registry login', async () => {
    const server = await registry({ secure: true, login: 'user:hunter2' });
    const files = { ...released(server, { tag: '1.0.0' }), '.podgate.yaml': {} };
    expect((await scanned(files, fetch)).reasons).toMatch(/could not download/);
    await helm(folder(), 'registry', 'login', server.host, '--username=user', '--password=hunter2');
    await push(server, '1.0.0');
    expect((await scanned(files, fetch)).workloads).toEqual(['ops/agent']);
  });
});
