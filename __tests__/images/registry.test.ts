import { createHash } from 'node:crypto';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, it, vi } from 'vitest';
import { findOnPath } from '../../scripts/tools/path.mjs';
import { isolate, registry } from '../host/download/servers.ts';
import { deployment, problems, scanFiles, stream } from '../support/objects.ts';
import { has } from '../support/programs.ts';
import { folder, write } from '../support/repo.ts';

beforeEach(isolate);

const OCI = 'application/vnd.oci.image';
const digestOf = (text) => `sha256:${createHash('sha256').update(text).digest('hex')}`;

async function put(server, path, mediaType, value) {
  const body = JSON.stringify(value);
  const url = new URL(path.replace('%', digestOf(body)), server.url);
  const { status } = await fetch(url, { method: 'PUT', body, headers: { 'content-type': mediaType, ...server.login } });
  expect(status).toBe(201);
  return { mediaType, digest: digestOf(body), size: body.length };
}

async function push(server, tag, User) {
  const { headers } = await fetch(`${server.url}/v2/app/blobs/uploads/`, { method: 'POST', headers: server.login });
  const content = { architecture: 'amd64', os: 'linux', config: { User }, rootfs: { type: 'layers', diff_ids: [] } };
  const config = await put(
    server,
    `${headers.get('location').replaceAll('%3D', '=')}&digest=%`,
    `${OCI}.config.v1+json`,
    content,
  );
  const mediaType = `${OCI}.manifest.v1+json`;
  return put(server, `/v2/app/manifests/${tag}`, mediaType, { schemaVersion: 2, mediaType, config, layers: [] });
}

const running = ({ host }, tags, context = 'runAsNonRoot: true') => ({
  '.podgate.yaml': `fetch: { hosts: ["${host}"] }`,
  'app.yaml': stream(
    ...tags.map((tag, index) =>
      deployment({ name: `w${index}`, container: `securityContext: { ${context} }` }).replace(
        'example.com/app:1',
        `${host}/app${tag}`,
      ),
    ),
  ),
});

function onlyGitOnPath() {
  const bin = folder();
  symlinkSync(findOnPath('git'), join(bin, 'git'));
  vi.stubEnv('PATH', bin);
}

describe.skipIf(!has('docker-registry'))('with --images', () => {
  it('tells which images the kubelet refuses, with no program but git', async () => {
    const server = await registry();
    const [root, numeric] = [await push(server, 'root'), await push(server, 'numeric', '1000:app')];
    await push(server, 'named', 'app:1000');
    const mediaType = `${OCI}.index.v1+json`;
    const manifests = [
      { ...numeric, platform: { os: 'windows', architecture: 'amd64' } },
      { ...root, platform: { os: 'linux', architecture: 'arm64' } },
    ];
    await put(server, '/v2/app/manifests/multi', mediaType, { schemaVersion: 2, mediaType, manifests });
    onlyGitOnPath();
    const report = await scanFiles(running(server, [':root', ':numeric', ':named', ':multi']), { images: true });
    expect(
      report.findings.map(
        ({ workload, severity, message }) => `${workload.name} ${severity} ${/its image [^;]*/.exec(message)}`,
      ),
    ).toEqual([
      'w0 error its image runs as root',
      'w2 error its image names its user "app"',
      'w3 error its image runs as root',
    ]);
    expect(report.summary).toMatchObject({ result: 'failed', refused: 0, unchecked: 0 });
  });

  it('asks for a digest once, follows a tag that moves, and asks nothing that it need not', async () => {
    const server = await registry();
    const { digest } = await push(server, '1', 'app');
    const options = { images: true, cache: folder() };
    const requests = async (files, more) => {
      const before = server.connections;
      const { findings } = await scanFiles(files, { ...options, ...more });
      return [findings.length, server.connections > before];
    };
    expect(await requests(running(server, [':1']), { images: false })).toEqual([0, false]);
    expect(await requests(running(server, [':1'], 'runAsNonRoot: true, runAsUser: 5'))).toEqual([0, false]);
    expect(await requests(running(server, [':1']))).toEqual([1, true]);
    expect(await requests(running(server, [`:1@${digest}`]))).toEqual([1, false]);
    await push(server, '1', '5');
    expect(await requests(running(server, [':1']))).toEqual([0, true]);
  });

  it("uses the user's login, and reports each lookup that fails", async () => {
    const server = await registry({ login: 'me:made-up' });
    server.login = { authorization: `Basic ${btoa('me:made-up')}` };
    await push(server, '1', '5');
    const reasons = async (files) => problems(await scanFiles(files, { images: true, cache: false }));
    expect(await reasons(running(server, [':1']))).toEqual([
      expect.stringMatching(/^app.yaml:14: could not read image .*needs a login/),
    ]);
    write(process.env.DOCKER_CONFIG, {
      'config.json': JSON.stringify({ auths: { [server.host]: { auth: btoa('me:made-up') } } }),
    });
    expect(await reasons(running(server, [':1', ':gone']))).toEqual([
      expect.stringMatching(/app:gone: .*manifest unknown/),
    ]);
    const listing = (hosts) => ({ ...running(server, [':1']), '.podgate.yaml': `fetch: { hosts: [${hosts}] }` });
    expect(await reasons(listing('other.example'))).toEqual([expect.stringContaining('not listed under fetch.hosts')]);
    expect(await reasons(listing(''))).toEqual([expect.stringContaining('http is allowed only for hosts listed')]);
  });

  it('judges an image that is not pushed yet by its Dockerfile and its base', async () => {
    const server = await registry();
    await push(server, 'base', 'app');
    const files = running(server, [':next']);
    files['compose.yaml'] =
      `services: { a: { image: "${server.host}/app:next", build: . }, b: { image: "${server.host}/app:base" } }`;
    const report = await scanFiles({ ...files, Dockerfile: `FROM ${server.host}/app:base` }, { images: true });
    expect(report).toMatchObject({
      summary: { result: 'passed' },
      findings: [{ rule: 'kubelet/runAsNonRoot', severity: 'warning' }],
      unchecked: [{ severity: 'warning', code: 'download-failed' }],
    });
  });
});
