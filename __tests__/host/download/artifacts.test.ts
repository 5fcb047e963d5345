import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeEach, describe, expect, it } from 'vitest';
import {
  application,
  asText,
  chart,
  deployment,
  fluxKustomization,
  helmRelease,
  scanned,
  source,
} from '../../sources/gitops/support.ts';
import { has } from '../../support/programs.ts';
import { commit, folder, git, repository } from '../../support/repo.ts';
import { allowing, gitServer, isolate, registry, serve } from './servers.ts';

beforeEach(isolate);

const fetching = { fetch: true };

function push({ host }, tag, files, ...flags) {
  const args = [
    'push',
    'artifact',
    `oci://${host}/team/web:${tag}`,
    `--path=${folder(asText(files))}`,
    '--source=a',
    '--revision=b',
  ];
  return promisify(execFile)('flux', [...args, '--insecure-registry', ...flags]);
}

const synced = ({ host }, ref) => ({
  ...allowing(host),
  'sync.yaml': [
    source('OCIRepository', 'web', { url: `oci://${host}/team/web`, ref }),
    fluxKustomization('web', {
      path: './deploy',
      targetNamespace: 'ops',
      sourceRef: { kind: 'OCIRepository', name: 'web' },
    }),
  ],
});

describe.skipIf(!has('docker-registry') || !has('flux'))('an OCI artifact', () => {
  it('is chosen by tag, range and filter, and is the tag latest by default', async () => {
    const server = await registry();
    const tags = { latest: 'latest', '1.0.0': 'one', '1.1.0-rc.1': 'rc', '1.2.0-beta.1': 'beta' };
    for (const [tag, name] of Object.entries(tags))
      await push(server, tag, { 'deploy/web.yaml': deployment(name, { hostPID: true }) });
    const before = server.requests.length;
    expect((await scanned(synced(server))).report.unchecked).toMatchObject([{ code: 'needs-fetch' }]);
    expect(server.requests).toHaveLength(before);
    const refs = {
      latest: undefined,
      one: { semver: '1.x' },
      beta: { semver: '>=1.0.0-0' },
      rc: { semver: '>=1.0.0-0', semverFilter: '-rc\\.' },
    };
    for (const [name, ref] of Object.entries(refs))
      expect(await scanned(synced(server, ref), fetching)).toMatchObject({
        workloads: [`ops/${name} refused`],
        errors: ['sync.yaml: path: ./deploy'],
      });
    expect((await scanned(synced(server, { tag: 'absent' }), fetching)).reasons).toMatch(/answered 404/);
  });

  it("is an Application's whole source, and a chart at the tag latest", async () => {
    const server = await registry();
    const url = `oci://${server.host}/team/web`;
    await push(server, 'v1', { 'deploy/web.yaml': deployment('plain') });
    await push(server, 'latest', chart('agent', { values: { hostPID: true } }));
    const files = {
      ...allowing(server.host),
      'plain.yaml': application('plain', { repoURL: url, targetRevision: 'v1', path: 'deploy' }),
      'chart.yaml': application('argo', { repoURL: url, targetRevision: 'latest', path: '.', chart: 'ignored' }),
      'flux.yaml': [
        source('OCIRepository', 'web', { url }),
        helmRelease({ chartRef: { kind: 'OCIRepository', name: 'web' } }),
      ],
    };
    expect(await scanned(files, fetching)).toMatchObject({
      unchecked: [],
      workloads: ['ops/agent refused', 'ops/argo refused', 'ops/plain'],
    });
  });

  it("is read with a token, for which docker's stored login is given", async () => {
    const inner = await registry();
    await push(inner, 'latest', { 'deploy/web.yaml': deployment('web') });
    const server = await serve(async ({ url, headers }, response) => {
      if (url.startsWith('/token'))
        response.writeHead(headers.authorization === `Basic ${btoa('me:pw')}` ? 200 : 401).end('{"token": "t"}');
      else if (headers.authorization !== 'Bearer t')
        response.writeHead(401, { 'www-authenticate': `Bearer realm="${server.url}/token",service="s"` }).end();
      else
        response.end(
          Buffer.from(await (await fetch(inner.url + url, { headers: { accept: headers.accept } })).arrayBuffer()),
        );
    });
    expect((await scanned(synced(server), fetching)).reasons).toMatch(
      /answered 401; \S+ needs a login: run helm registry login/,
    );
    writeFileSync(
      join(process.env.DOCKER_CONFIG, 'config.json'),
      JSON.stringify({ auths: { [server.host]: { auth: btoa('me:pw') } } }),
    );
    expect((await scanned(synced(server), fetching)).workloads).toEqual(['ops/web']);
  });
});

it('fetches a branch whose name looks like a range, and a short commit id', async () => {
  const root = repository(asText({ 'deploy/web.yaml': deployment('first') }));
  const first = git(root, 'rev-parse', '--short', 'HEAD');
  commit(root, asText({ 'deploy/web.yaml': deployment('second') }));
  for (const branch of ['release-1.x', '2.x']) git(root, 'branch', branch);
  const server = await gitServer(root);
  for (const [targetRevision, name] of [
    ['release-1.x', 'second'],
    ['2.x', 'second'],
    [first, 'first'],
  ]) {
    const files = {
      ...allowing(server.host),
      'app.yaml': application('web', { repoURL: server.repository, path: 'deploy', targetRevision }),
    };
    expect(await scanned(files, fetching)).toMatchObject({ unchecked: [], workloads: [`ops/${name}`] });
  }
});

it("fetches the helmfile that another lists, with its chart, and gives it the first one's values", async () => {
  const inner =
    'releases:\n  - name: web\n    namespace: ops\n    chart: ./charts/agent\n    values:\n      - hostPID: {{ .Values.pid }}\n';
  const server = await gitServer(repository(asText({ ...chart(), 'web.yaml.gotmpl': inner })));
  const helmfiles = [{ path: `git::${server.repository}@web.yaml.gotmpl?ref=main`, values: [{ pid: true }] }];
  expect(await scanned({ ...allowing(server.host), 'helmfile.yaml': { helmfiles } }, fetching)).toMatchObject({
    unchecked: [],
    errors: ['helmfile.yaml: - pid: true'],
  });
});
