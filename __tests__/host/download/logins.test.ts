import { execFile } from 'node:child_process';
import { chmodSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { beforeEach, describe, expect, it, vi } from 'vitest';
import { renderEnvironment } from '../../../src/host/environment.ts';
import { application, asText, deployment, scanned } from '../../sources/gitops/support.ts';
import { folder, git, repository, write } from '../../support/repo.ts';
import {
  allowing,
  chartFiles,
  chartRepository,
  gitServer,
  isolate,
  registryFiles,
  released,
  serve,
  serveFiles,
} from './servers.ts';

beforeEach(isolate);

const fetch = { fetch: true };
const addRepository = ({ url }, ...flags) =>
  promisify(execFile)('helm', ['repo', 'add', 'team', url, '--username=user', '--password=0123', ...flags]);
const sharedEntries = (cache) =>
  readdirSync(cache, { recursive: true }).filter((path) => /^public-downloads./.test(path));

describe('a private git repository', () => {
  async function deployed(options) {
    const root = repository(asText({ 'deploy/web.yaml': deployment('web') }));
    git(root, 'tag', 'v1.0.0');
    const server = await gitServer(root, options);
    const own = { repoURL: server.repository, path: 'deploy', targetRevision: 'v1.0.0' };
    return { ...allowing(server.host), 'app.yaml': application('web', own) };
  }

  it('is read through a credential helper that takes a token from the environment', async () => {
    const files = await deployed({ login: 'x-access-token:made-up' });
    const cache = folder();
    expect((await scanned(files, fetch)).reasons).toMatch(/127.0.0.1 needs a login .* git credential helper/);
    vi.stubEnv('GH_TOKEN', 'made-up');
    vi.stubEnv('GIT_CONFIG_COUNT', '1');
    vi.stubEnv('GIT_CONFIG_KEY_0', 'credential.helper');
    vi.stubEnv('GIT_CONFIG_VALUE_0', '!f() { echo username=x-access-token; echo "password=$GH_TOKEN"; }; f');
    expect((await scanned(files, { ...fetch, cache })).workloads).toEqual(['ops/web']);
    expect(sharedEntries(cache)).toEqual([]);
    expect(renderEnvironment()).not.toHaveProperty('GH_TOKEN');
  });

  it('is unlike a public one, which may be kept where others can read it', async () => {
    const cache = folder();
    await scanned(await deployed(), { ...fetch, cache });
    expect(sharedEntries(cache)).toHaveLength(1);
  });
});

describe('a private chart repository', () => {
  it('says which command gives the login, and its charts are not shared', async () => {
    const server = await chartRepository({ login: 'user:0123' });
    const cache = folder();
    expect((await scanned(released(server, '1.0.0'), fetch)).reasons).toContain(
      `${server.host} needs a login: run helm repo add NAME ${server.url} --username`,
    );
    await addRepository(server);
    expect((await scanned(released(server, '1.0.0'), { ...fetch, cache })).workloads).toEqual(['ops/agent']);
    expect(sharedEntries(cache)).toEqual([]);
  });

  it.each([
    ['a redirect', [], false, false],
    ['a redirect, even with --pass-credentials', ['--pass-credentials'], false, false],
    ['its index', [], true, false],
    ['its index, with --pass-credentials', ['--pass-credentials'], true, true],
  ])('gives its login to the host of %s: %j %s %s', async (_, flags, isInIndex, expected) => {
    const logins = [];
    const store = await serve(({ url, headers }, response) => {
      logins.push(headers.authorization !== undefined);
      response.end(chartFiles()[url.slice(1)]);
    });
    const index = `${chartFiles()['index.yaml']}`.replaceAll('- agent-', isInIndex ? `- ${store.url}/agent-` : '$&');
    const server = await serve(
      ({ url }, response) =>
        url === '/index.yaml' ? response.end(index) : response.writeHead(302, { location: store.url + url }).end(),
      { login: 'user:0123' },
    );
    await addRepository(server, ...flags);
    const files = released(server, '1.0.0');
    expect((await scanned(files, fetch)).reasons).toContain(`to ${store.host}, which is not listed under fetch.hosts`);
    expect(store.connections).toBe(0);
    expect((await scanned({ ...files, ...allowing(server.host, store.host) }, fetch)).workloads).toEqual(['ops/agent']);
    expect(logins).toEqual([expected]);
  });
});

describe('a private registry', () => {
  const inRegistry = ({ host }) => released({ host, url: `oci://${host}/charts` }, '1.0.0');
  const files = () => registryFiles({ '1.0.0': chartFiles()['agent-1.0.0.tgz'] });

  function installHelper(user) {
    const script = `#!/bin/sh\nprintf '{"Username": "${user}", "Secret": "%s"}' "$AWS_SECRET_ACCESS_KEY"\n`;
    const bin = folder({ 'docker-credential-cloud': script });
    chmodSync(join(bin, 'docker-credential-cloud'), 0o755);
    vi.stubEnv('PATH', bin + delimiter + process.env.PATH);
    vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'made-up');
  }

  it('is read through a credential helper that needs the environment', async () => {
    const server = await serveFiles(files(), { login: 'AWS:made-up' });
    const cache = folder();
    expect((await scanned(inRegistry(server), fetch)).reasons).toContain(`run helm registry login ${server.host}`);
    write(process.env.DOCKER_CONFIG, { 'config.json': JSON.stringify({ credHelpers: { [server.host]: 'cloud' } }) });
    expect((await scanned(inRegistry(server), fetch)).reasons).toContain('docker-credential-cloud is not on PATH');
    installHelper('AWS');
    expect((await scanned(inRegistry(server), { ...fetch, cache })).workloads).toEqual(['ops/agent']);
    expect(sharedEntries(cache)).toEqual([]);
  });

  it('exchanges an identity token, and sends nothing along to its blob store', async () => {
    const logins = [];
    const store = await serve(({ url, headers }, response) => {
      logins.push(headers.authorization);
      response.end(files()[url.slice(1)]);
    });
    const server = await serve(async (incoming, response) => {
      const { url, headers } = incoming;
      const form = new URLSearchParams(`${Buffer.concat(await incoming.toArray())}`);
      if (url.startsWith('/token'))
        response.end(JSON.stringify({ access_token: form.get('refresh_token') === 'made-up' ? 'own' : 'anyone' }));
      else if (headers.authorization !== 'Bearer own')
        response.writeHead(401, { 'www-authenticate': `Bearer realm="${server.url}/token",service="s"` }).end();
      else if (url.includes('/blobs/')) response.writeHead(307, { location: store.url + url }).end();
      else response.end(files()[url.slice(1)]);
    });
    write(process.env.DOCKER_CONFIG, { 'config.json': JSON.stringify({ credsStore: 'cloud' }) });
    installHelper('<token>');
    const found = await scanned({ ...inRegistry(server), ...allowing(server.host, store.host) }, fetch);
    expect([found.workloads, logins]).toEqual([['ops/agent'], [undefined]]);
  });

  it('takes its login along a redirect on its own host, and no identity token to another', async () => {
    const other = await serveFiles({});
    const server = await serve(({ url, method, headers }, response) => {
      if (method === 'POST') response.writeHead(307, { location: other.url + url }).end();
      else if (url.startsWith('/token')) response.end(JSON.stringify({ token: headers.authorization && 'own' }));
      else if (headers.authorization !== 'Bearer own')
        response.writeHead(401, { 'www-authenticate': `Bearer realm="${server.url}/token"` }).end();
      else if (url.startsWith('/v2/')) response.writeHead(307, { location: `/store${url}` }).end();
      else response.end(files()[url.replace('/store/', '')]);
    });
    const deployed = { ...inRegistry(server), ...allowing(server.host, other.host) };
    write(process.env.DOCKER_CONFIG, { 'config.json': JSON.stringify({ credsStore: 'cloud' }) });
    installHelper('<token>');
    expect((await scanned(deployed, fetch)).reasons).toContain('it redirects a login to another host');
    expect(other.connections).toBe(0);
    installHelper('AWS');
    expect((await scanned(deployed, fetch)).workloads).toEqual(['ops/agent']);
  });
});
