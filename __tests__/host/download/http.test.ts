import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { gzipSync } from 'node:zlib';
import { beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { LIMITS } from '../../../src/base/limits.ts';
import { fromRepository, helmRelease, scanned, source } from '../../sources/gitops/support.ts';
import { has } from '../../support/programs.ts';
import {
  allowing,
  chartFiles,
  chartRepository,
  isolate,
  registryFiles,
  released,
  serve,
  serveFiles,
} from './servers.ts';

beforeEach(isolate);

const fetch = { fetch: true };
const charts = () => ({ '1.0.0': chartFiles()['agent-1.0.0.tgz'], 'v1.1.0': chartFiles()['agent-1.1.0.tgz'] });

it('asks for an index once, compressed, whatever the number of charts', async () => {
  const server = await serve(({ url, headers }, response) => {
    const content = chartFiles()[url.slice(1)];
    // An archive is labelled as encoded too, as some servers do.
    response
      .writeHead(200, { 'content-encoding': 'gzip' })
      .end(headers['accept-encoding'] ? gzipSync(content) : content);
  });
  const files = { ...released(server, '1.0.0'), 'other.yaml': helmRelease(fromRepository('1.x'), 'other') };
  expect((await scanned(files, fetch)).workloads).toEqual(['ops/agent', 'ops/other refused']);
  expect(server.requests.sort()).toEqual(['/agent-1.0.0.tgz', '/agent-1.1.0.tgz', '/index.yaml']);
});

it.each([
  ['<html>Sign in</html>', 'lists no charts'],
  ['entries: [', 'not valid YAML'],
  ['entries: {}', 'chart was not found'],
])('says what is wrong with the index %s', async (index, reason) => {
  expect((await scanned(released(await serveFiles({ 'index.yaml': index }), '1.0.0'), fetch)).reasons).toContain(
    reason,
  );
});

it('follows an index that points into a registry', async () => {
  const files = registryFiles(charts());
  const server = await serveFiles(files);
  const urls = [`oci://${server.host}/charts/agent:1.0.0`];
  files['index.yaml'] = JSON.stringify({ entries: { agent: [{ version: '1.0.0', urls }] } });
  expect((await scanned(released(server, '1.x'), fetch)).workloads).toEqual(['ops/agent']);
});

it('tries again after 429, 5xx and a dropped connection', async () => {
  const failures = { '/index.yaml': [429, 503], '/agent-1.0.0.tgz': [0] };
  const server = await serve(({ url }, response) => {
    const status = failures[url].shift() ?? 200;
    if (status === 0) response.destroy();
    else response.writeHead(status, { 'retry-after': '0' }).end(chartFiles()[url.slice(1)]);
  });
  expect((await scanned(released(server, '1.0.0'), fetch)).workloads).toEqual(['ops/agent']);
  expect(server.requests).toHaveLength(5);
});

it.each(['3600', 'Fri, 01 Jan 2100 00:00:00 GMT'])('does not come back before Retry-After: %s', async (after) => {
  const server = await serve((_, response) => response.writeHead(429, { 'retry-after': after }).end());
  expect((await scanned(released(server, '1.0.0'), fetch)).reasons).toContain('answered 429');
  expect(server.requests).toHaveLength(1);
});

it('finds tags that start with v where the deployer does, and takes no bare number for a version', async () => {
  const { host } = await serveFiles(registryFiles({ ...charts(), 20240101: chartFiles()['agent-2.0.0.tgz'] }));
  const files = {
    ...released({ host, url: `oci://${host}/charts` }, '>=1.0.0'),
    'other.yaml': [
      source('OCIRepository', 'agent', { url: `oci://${host}/charts/agent`, ref: { semver: '>=1.0.0' } }),
      helmRelease({ chartRef: { kind: 'OCIRepository', name: 'agent' } }, 'other'),
    ],
  };
  const { workloads, report } = await scanned(files, fetch);
  expect(workloads).toEqual(['ops/agent', 'ops/other refused']);
  expect(report.findings.map(({ message }) => message)).toEqual([expect.stringContaining('hostPID')]);
});

it.skipIf(!has('openssl'))('reaches a registry through a proxy, and trusts only the given certificate', async () => {
  const server = await serveFiles(registryFiles(charts()), { secure: true });
  const tunnels = [];
  const proxy = createServer(async (client) => {
    tunnels.push(`${await once(client, 'data')}`.split(' ')[1]);
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    const onward = connect(Number(new URL(server.url).port), '127.0.0.1');
    for (const socket of [client, onward]) socket.on('error', () => undefined);
    client.pipe(onward).pipe(client);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  vi.stubEnv('HTTPS_PROXY', `http://127.0.0.1:${proxy.address().port}`);
  const files = released({ host: 'registry.test', url: 'oci://registry.test/charts' }, '1.0.0');
  expect((await scanned(files, { ...fetch, cache: false })).workloads).toEqual(['ops/agent']);
  expect(new Set(tunnels)).toEqual(new Set(['registry.test:443']));
  vi.stubEnv('SSL_CERT_FILE', undefined);
  expect((await scanned(files, { ...fetch, cache: false })).reasons).toContain('self-signed certificate');
});

it('follows a moved chart repository only to a listed host', async () => {
  const other = await chartRepository();
  const server = await serve(({ url }, response) => response.writeHead(301, { location: other.url + url }).end());
  const files = released(server, '1.0.0');
  expect((await scanned(files, fetch)).reasons).toContain(`it redirects to ${other.host}, which is not listed`);
  expect(other.connections).toBe(0);
  expect((await scanned({ ...files, ...allowing(server.host, other.host) }, fetch)).result).toBe('passed');
});

it('tries again when the connection drops in the middle of an archive', async () => {
  let isCut = false;
  const server = await serve(({ url }, response) => {
    const content = chartFiles()[url.slice(1)];
    if (isCut || url === '/index.yaml') return response.end(content);
    isCut = true;
    response.writeHead(200, { 'content-length': content.length }).write('x', () => response.destroy());
  });
  expect((await scanned(released(server, '1.0.0'), fetch)).workloads).toEqual(['ops/agent']);
});

it.each(['gzip', 'identity'])('stops reading an index past the size limit, encoded as %s', async (encoding) => {
  const large = Buffer.alloc(LIMITS.fileBytes + 1);
  const body = encoding === 'gzip' ? gzipSync(large, { level: 1 }) : large;
  const server = await serve((_, response) =>
    response.writeHead(200, { 'content-encoding': encoding, 'content-length': body.length }).end(body),
  );
  expect((await scanned(released(server, '1.0.0'), fetch)).reasons).toContain('over the file size limit of 128 MiB');
});

it('gives up on a loop of redirects, and on one that leaves http', async () => {
  for (const [location, reason] of [
    ['/index.yaml', 'Redirected 10 times'],
    ['file:///index.yaml', 'Unsupported protocol: file:'],
  ]) {
    const server = await serve((_, response) => response.writeHead(302, { location }).end());
    expect((await scanned(released(server, '1.0.0'), fetch)).reasons).toContain(reason);
  }
});

it('refuses a layer that does not have its digest', async () => {
  const files = registryFiles(charts());
  for (const path of Object.keys(files)) if (path.includes('/blobs/')) files[path] = chartFiles()['agent-2.0.0.tgz'];
  const { host } = await serveFiles(files);
  const found = await scanned(released({ host, url: `oci://${host}/charts` }, '1.0.0'), fetch);
  expect(found.reasons).toContain('does not have the digest');
});

it('sends plain http to the proxy, with the login for it', async () => {
  const proxy = await serve(({ url, headers }, response) => {
    const isAllowed = headers['proxy-authorization'] === `Basic ${btoa('me:pw')}`;
    response.writeHead(isAllowed ? 200 : 407).end(chartFiles()[url.replace('http://charts.test/', '')]);
  });
  vi.stubEnv('HTTP_PROXY', `http://me:pw@${proxy.host}`);
  const files = released({ host: 'charts.test', url: 'http://charts.test' }, '1.0.0');
  expect((await scanned(files, fetch)).workloads).toEqual(['ops/agent']);
});
