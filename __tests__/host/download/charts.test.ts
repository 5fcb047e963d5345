import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { beforeEach, describe, expect, it } from 'vitest';
import { application, compared, fromRepository, helmRelease, scanned, URL_HERE } from '../../sources/gitops/support.ts';
import { has } from '../../support/programs.ts';
import { allowing, chartRepository, isolate, released, serve } from './servers.ts';

beforeEach(isolate);

const fetch = { fetch: true };
const umbrella = ({ url, host }, version, dependency = {}) => ({
  ...allowing(host),
  'stack/Chart.yaml': {
    apiVersion: 'v2',
    name: 'stack',
    version: '0.1.0',
    dependencies: [{ name: 'agent', version, repository: url, ...dependency }],
  },
});
const lock = ({ url }, version) => ({
  'stack/Chart.lock': { dependencies: [{ name: 'agent', version, repository: url }] },
});
const archives = ({ requests }) => requests.filter((path) => path.endsWith('.tgz'));

describe("a chart's dependency", () => {
  it.each([
    ['1.x', undefined, '1.1.0'],
    ['1.x', '1.0.0', '1.0.0'],
    ['2.x', '1.0.0', '2.0.0'],
  ])('at %s, locked to %s, is fetched at %s', async (range, locked, version) => {
    const server = await chartRepository();
    const found = await scanned({ ...umbrella(server, range), ...(locked && lock(server, locked)) }, fetch);
    expect(archives(server)).toEqual([`/agent-${version}.tgz`]);
    expect(found.errors).toEqual(version === '1.0.0' ? [] : [`stack/Chart.yaml: version: ${range}`]);
  });

  it("is blamed on the parent's value", async () => {
    const found = await scanned(
      { ...umbrella(await chartRepository(), '1.0.0'), 'stack/values.yaml': { agent: { hostPID: true } } },
      fetch,
    );
    expect(found.errors).toEqual(['stack/values.yaml: hostPID: true']);
  });

  it('is fetched only for the search of switches when the values switch it off', async () => {
    const server = await chartRepository();
    const files = {
      ...umbrella(server, '1.0.0', { condition: 'agent.enabled' }),
      'stack/values.yaml': { agent: { enabled: false } },
    };
    expect([(await scanned(files, { ...fetch, variants: false })).result, server.connections]).toEqual(['passed', 0]);
    expect([(await scanned(files, fetch)).result, server.connections > 0]).toEqual(['passed', true]);
  });

  it('is fetched at each version that an alias asks for', async () => {
    const server = await chartRepository();
    const files = umbrella(server, '1.0.0', { alias: 'old' });
    files['stack/Chart.yaml'].dependencies.push({
      name: 'agent',
      alias: 'new',
      version: '1.1.0',
      repository: server.url,
    });
    expect((await scanned(files, fetch)).errors).toEqual(['stack/Chart.yaml: version: 1.1.0']);
  });
});

describe('a release of a remote chart', () => {
  it('is blamed on its own value, which a verified fix edits', async () => {
    const found = await scanned(released(await chartRepository(), '1.0.0', { values: { hostPID: true } }), {
      ...fetch,
      fixes: true,
    });
    expect(found.errors).toEqual(['release.yaml: hostPID: true']);
    expect(found.fixes[0]?.diff).toMatch(/^- +hostPID: true/m);
  });

  it.each([
    ['1.1.0', /^\+ +hostPID: false/m],
    ['2.0.0', /^\+ +postRenderers:/m],
  ])('is blamed on its version when the upgrade to %s brings the violation', async (version, diff) => {
    const server = await chartRepository();
    const found = await compared(released(server, '1.0.0'), released(server, version), { ...fetch, fixes: true });
    expect(found.errors).toEqual([`release.yaml: version: ${version}`]);
    expect(found.fixes[0]?.diff).toMatch(diff);
  });

  it('takes $values from this repository under Argo CD', async () => {
    const { url, host } = await chartRepository();
    const sources = [
      { repoURL: url, chart: 'agent', targetRevision: '1.1.0', helm: { valueFiles: ['$values/prod.yaml'] } },
      { repoURL: URL_HERE, ref: 'values' },
    ];
    const files = {
      ...allowing(host),
      'app.yaml': application('agent', undefined, { sources }),
      'prod.yaml': { pod: { hostIPC: true } },
    };
    const { errors, related } = await scanned(files, fetch);
    expect([...errors, ...related]).toEqual(
      expect.arrayContaining(['app.yaml: targetRevision: 1.1.0', 'prod.yaml: hostIPC: true']),
    );
  });

  it("is fetched for a kustomization's helmCharts", async () => {
    const { url, host } = await chartRepository();
    const helmCharts = [{ name: 'agent', repo: url, version: '1.0.0', valuesInline: { hostPID: true } }];
    const found = await scanned({ ...allowing(host), 'app/kustomization.yaml': { helmCharts } }, fetch);
    expect(found.errors).toEqual(['app/kustomization.yaml: hostPID: true']);
  });

  it('uses the login of helm repo add', async () => {
    const server = await chartRepository({ login: 'user:hunter2' });
    expect((await scanned(released(server, '1.0.0'), fetch)).reasons).toMatch(/could not download chart agent.*401/);
    await promisify(execFile)('helm', ['repo', 'add', 'team', server.url, '--username=user', '--password=hunter2']);
    expect((await scanned(released(server, '1.0.0'), fetch)).workloads).toEqual(['ops/agent']);
    expect((await scanned(umbrella(server, '1.0.0', { repository: '@team' }), fetch)).workloads).toEqual([
      'default/stack',
    ]);
  });

  it.each([
    ['1.0.0', 1],
    ['1.0.x', 2],
  ])('at %s is downloaded %i times in two scans of two releases', async (version, downloads) => {
    const server = await chartRepository();
    const files = { ...released(server, version), 'other.yaml': helmRelease(fromRepository(version), 'other') };
    for (const _ of [1, 2]) expect((await scanned(files, fetch)).workloads).toEqual(['ops/agent', 'ops/other']);
    expect(archives(server)).toHaveLength(downloads);
  });

  it('is unchecked, with the cause, when the version does not exist', async () => {
    const found = await scanned(released(await chartRepository(), '9.0.0'), fetch);
    expect(found).toMatchObject({ result: 'unchecked', unchecked: ['release.yaml: version: 9.0.0'] });
    expect(found.reasons).toMatch(/could not download chart agent 9.0.0 .*not found/);
  });

  it('is unchecked when the server never answers', async () => {
    const found = await scanned(released(await serve(() => undefined), '1.0.0'), { ...fetch, timeoutSeconds: 0.5 });
    expect(found.reasons).toContain('time limit of 0.5 s');
  });

  it("keeps a URL's password out of the report", async () => {
    const server = await chartRepository();
    const { report } = await scanned(
      released({ ...server, url: `http://user:hunter2@${server.host}/none` }, '1.0.0'),
      fetch,
    );
    expect(report.unchecked).toHaveLength(1);
    expect(JSON.stringify(report)).not.toContain('hunter2');
  });
});

describe('no connection is made', () => {
  it.each([
    ['without --fetch', {}, {}, /run with --fetch/],
    ['over http to a host that is not listed', { '.podgate.yaml': {} }, fetch, /http is allowed only for hosts listed/],
    ['to a host beyond the list', allowing('charts.example.com'), fetch, /not listed under fetch.hosts/],
    ['to another port than the one listed', allowing('127.0.0.1:1'), fetch, /not listed under fetch.hosts/],
  ])('%s', async (_, config, options, reason) => {
    const server = await chartRepository();
    const found = await scanned({ ...released(server, '1.0.0'), ...umbrella(server, '1.0.0'), ...config }, options);
    expect(found.report.unchecked.map((one) => one.reason)).toEqual([
      expect.stringMatching(reason),
      expect.stringMatching(reason),
    ]);
    expect(server.connections).toBe(0);
  });

  it('to a host that only the change lists', async () => {
    const server = await chartRepository();
    const found = await compared(allowing('charts.example.com'), released(server, '1.0.0'), fetch);
    expect([found.result, server.connections]).toEqual(['unchecked', 0]);
  });
});

// Go takes its trusted certificates from SSL_CERT_FILE only on Linux.
it.skipIf(process.platform !== 'linux' || !has('openssl'))('https needs no list of hosts', async () => {
  const files = { ...released(await chartRepository({ secure: true }), '1.0.0'), '.podgate.yaml': {} };
  expect((await scanned(files, fetch)).workloads).toEqual(['ops/agent']);
});
