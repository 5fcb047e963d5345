import { beforeEach, describe, expect, it } from 'vitest';
import { parseRemoteBase } from '../../../src/sources/kustomize/remote.ts';
import {
  application,
  asText,
  chart,
  deployment,
  fluxKustomization,
  helmRelease,
  podPatch,
  scanned,
  source,
  yaml,
} from '../../sources/gitops/support.ts';
import { has } from '../../support/programs.ts';
import { commit, git, repository } from '../../support/repo.ts';
import { allowing, gitServer, isolate, serve, serveFiles } from './servers.ts';

beforeEach(isolate);

const fetch = { fetch: true };

/** Tag v1.0.0 passes; v1.1.0, at the head of main, does not. */
async function upstream(options = undefined) {
  const root = repository(
    asText({
      ...chart(),
      'base/kustomization.yaml': { resources: ['web.yaml'] },
      'base/web.yaml': deployment('web', {}, 'shop'),
    }),
  );
  git(root, 'tag', '-a', '-m', 'first', 'v1.0.0');
  const first = git(root, 'rev-parse', 'HEAD');
  commit(root, asText({ 'base/web.yaml': deployment('web', { hostPID: true }, 'shop') }));
  git(root, 'tag', 'v1.1.0');
  return Object.assign(await gitServer(root, options), { first });
}

const overlay = ({ host }, target, rest = {}) => ({
  ...allowing(host),
  'app/kustomization.yaml': { resources: [target], ...rest },
});

describe('a remote Kustomize base', () => {
  it('is taken at its ref, and blamed on the line that names it', async () => {
    const server = await upstream();
    const at = (ref) => scanned(overlay(server, `${server.repository}//base?ref=${ref}`), fetch);
    for (const ref of ['v1.0.0', server.first]) expect((await at(ref)).workloads).toEqual(['shop/web']);
    expect((await at('main')).errors).toEqual([`app/kustomization.yaml: - ${server.repository}//base?ref=main`]);
    expect((await at('v9.0.0')).reasons).toMatch(/could not download .* at v9.0.0: .*v9.0.0/);
  });

  it('is fixed by a patch, and kept in the cache when pinned', async () => {
    const server = await upstream();
    const files = overlay(server, `${server.repository}//base?ref=v1.1.0`);
    expect((await scanned(files, { ...fetch, fixes: true })).fixes[0]?.diff).toMatch(/^\+patches:/m);
    const { connections } = server;
    const patched = overlay(server, `${server.repository}//base?ref=v1.1.0`, { patches: [podPatch('hostPID', false)] });
    expect([(await scanned(patched, fetch)).workloads, server.connections]).toEqual([['shop/web'], connections]);
  });

  it.skipIf(!has('openssl'))('needs no list of hosts over https', async () => {
    const server = await upstream({ secure: true });
    const files = { ...overlay(server, `${server.repository}//base?ref=v1.0.0`), '.podgate.yaml': {} };
    expect((await scanned(files, fetch)).workloads).toEqual(['shop/web']);
  });

  it.each([
    [
      'github.com/team/app/deploy/base?ref=v1',
      { url: 'https://github.com/team/app', ref: 'v1', folder: 'deploy/base' },
    ],
    ['git@example.com:team/app.git//base', { url: 'git@example.com:team/app.git', folder: 'base' }],
    [
      'git::https://example.com/a/b/app.git/base?version=v2',
      { url: 'https://example.com/a/b/app.git', ref: 'v2', folder: 'base' },
    ],
    ['https://github.com/team/app/releases/download/v1/install.yaml', undefined],
    ['https://example.com/files/install.yaml/raw?ref=main', undefined],
  ])('reads %s', (target, expected) => {
    expect(parseRemoteBase(target)).toEqual(expected);
  });
});

describe('a remote file', () => {
  const files = { 'web.yaml': yaml(deployment('web', { hostPID: true })) };

  it('is blamed on the line that names it, and unchecked when it is missing', async () => {
    const server = await serveFiles(files);
    expect((await scanned(overlay(server, `${server.url}/web.yaml`), fetch)).errors).toEqual([
      `app/kustomization.yaml: - ${server.url}/web.yaml`,
    ]);
    expect((await scanned(overlay(server, `${server.url}/none.yaml`), fetch)).reasons).toContain(
      'the server answered 404',
    );
  });

  it('follows a redirect only to a listed host', async () => {
    const other = await serveFiles(files);
    const server = await serve((_, response) => response.writeHead(302, { location: `${other.url}/web.yaml` }).end());
    const own = overlay(server, `${server.url}/web.yaml`);
    expect([(await scanned(own, fetch)).result, other.connections]).toEqual(['unchecked', 0]);
    expect((await scanned({ ...own, ...allowing(server.host, other.host) }, fetch)).result).toBe('failed');
  });
});

describe('another git source', () => {
  const deployed = ({ host, repository: url }, ref) => ({
    ...allowing(host),
    'source.yaml': source('GitRepository', 'flux-system', { url, ref }),
    'apps.yaml': fluxKustomization('apps', { path: './base' }),
  });

  it("is taken at a GitRepository's tag, commit, branch or range", async () => {
    const server = await upstream();
    const refs = [
      { tag: 'v1.0.0' },
      { branch: 'main', commit: server.first },
      { semver: '~1.0' },
      { branch: 'main' },
      { semver: '1.x' },
    ];
    const scans = [];
    for (const ref of refs) scans.push(await scanned(deployed(server, ref), fetch));
    expect(scans.map(({ result }) => result)).toEqual(['passed', 'passed', 'passed', 'failed', 'failed']);
    expect(scans[3].errors).toEqual(['apps.yaml: path: ./base']);
  });

  it('gives a chart to a HelmRelease and to an Application', async () => {
    const server = await upstream();
    const found = await scanned(
      {
        ...deployed(server, { tag: 'v1.0.0' }),
        'release.yaml': helmRelease({ values: { hostPID: true } }),
        'app.yaml': application('argo', { repoURL: server.repository, targetRevision: 'HEAD', path: 'charts/agent' }),
      },
      fetch,
    );
    expect(found).toMatchObject({
      workloads: ['ops/agent refused', 'ops/argo', 'shop/web'],
      errors: ['release.yaml: hostPID: true'],
    });
  });

  it('is followed through a redirect only to a listed host', async () => {
    const other = await upstream();
    const server = await serve(({ url }, response) => response.writeHead(302, { location: other.url + url }).end());
    const files = overlay(server, `${server.url}/team/app.git//base?ref=main`);
    expect((await scanned(files, fetch)).reasons).toContain(`it redirects to ${other.host}, which is not listed`);
    expect(other.connections).toBe(0);
    expect((await scanned({ ...files, ...allowing(server.host, other.host) }, fetch)).result).toBe('failed');
  });

  it('is asked again when the server is busy', async () => {
    const other = await upstream();
    const statuses = [429, 503];
    const server = await serve(({ url }, response) =>
      response.writeHead(statuses.shift() ?? 302, { location: other.url + url }).end(),
    );
    const files = overlay(server, `${server.url}/team/app.git//base?ref=v1.0.0`);
    expect((await scanned({ ...files, ...allowing(server.host, other.host) }, fetch)).workloads).toEqual(['shop/web']);
  });

  it('is asked for again with .git when the server redirects there', async () => {
    const server = await upstream();
    expect((await scanned(overlay(server, `${server.url}/team/app//base?ref=v1.0.0`), fetch)).workloads).toEqual([
      'shop/web',
    ]);
  });

  it('is not contacted without --fetch, nor is a base or a file', async () => {
    const server = await upstream();
    const found = await scanned({
      ...deployed(server, { tag: 'v1.0.0' }),
      'a/kustomization.yaml': { resources: [`${server.repository}//base?ref=v1.0.0`] },
      'b/kustomization.yaml': { resources: [`${server.url}/web.yaml`] },
    });
    expect(found.report.unchecked.map(({ file }) => file)).toEqual([
      'a/kustomization.yaml',
      'apps.yaml',
      'b/kustomization.yaml',
    ]);
    expect(server.connections).toBe(0);
  });
});

it.each(['/web.yaml', '/team/app.git//base'])('gives up on %s at the time limit', async (path) => {
  const server = await serve(() => undefined);
  const found = await scanned(overlay(server, server.url + path), { ...fetch, timeoutSeconds: 0.5 });
  expect(found.reasons).toContain('time limit of 0.5 s');
});
