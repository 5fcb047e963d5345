import { execFileSync, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { asText, chart, fromRepository, helmRelease, source, yaml } from '../../sources/gitops/support.ts';
import { folder } from '../../support/repo.ts';

/** Keeps the user's own logins, proxies and cache out of a test. */
export function isolate() {
  const home = folder();
  for (const name of [
    'HOME',
    'XDG_CONFIG_HOME',
    'XDG_CACHE_HOME',
    'HELM_CONFIG_HOME',
    'DOCKER_CONFIG',
    'PODGATE_CACHE_DIR',
  ])
    vi.stubEnv(name, home);
  for (const name of ['HELM_REPOSITORY_CONFIG', 'HELM_REGISTRY_CONFIG']) vi.stubEnv(name, undefined);
  for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) vi.stubEnv(name, undefined);
  onTestFinished(() => vi.unstubAllEnvs());
}

export const allowing = (...hosts) => ({ '.podgate.yaml': { fetch: { hosts } } });

/** A certificate for loopback that helm and git trust for the rest of the test. */
function trustedCertificate() {
  const cwd = folder();
  const subject = ['-subj', '/CN=test', '-addext', 'subjectAltName=IP:127.0.0.1,DNS:registry.test'];
  const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes', '-keyout', 'key'];
  execFileSync('openssl', ['req', '-x509', ...key, ...subject, '-out', 'cert'], { cwd, stdio: 'pipe' });
  for (const name of ['SSL_CERT_FILE', 'GIT_SSL_CAINFO']) vi.stubEnv(name, join(cwd, 'cert'));
  return { key: readFileSync(join(cwd, 'key')), cert: readFileSync(join(cwd, 'cert')) };
}

/** A server on loopback that counts its connections and lists its requests. */
export async function serve(handle, { secure = false, login = undefined } = {}) {
  const seen = { connections: 0, requests: [] };
  const answer = (incoming, response) => {
    seen.requests.push(incoming.url);
    if (!login || incoming.headers.authorization === `Basic ${btoa(login)}`) handle(incoming, response);
    else response.writeHead(401, { 'www-authenticate': 'Basic realm="test"' }).end();
  };
  const server = secure ? createSecureServer(trustedCertificate(), answer) : createServer(answer);
  server.on('connection', () => seen.connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  const host = `127.0.0.1:${server.address().port}`;
  return Object.assign(seen, { host, url: `${secure ? 'https' : 'http'}://${host}` });
}

export function serveFiles(files, options = undefined) {
  return serve((incoming, response) => {
    const content = files[incoming.url.slice(1).replace(/\?.*/, '')];
    response.writeHead(content === undefined ? 404 : 200).end(content);
  }, options);
}

let packaged = null;

/** A chart repository's files. Version 1.0.0 passes; 1.1.0 has a default that fails; 2.0.0 has a line that does. */
export function chartFiles() {
  if (packaged) return packaged;
  const cwd = folder(
    asText({
      ...chart('a'),
      ...chart('b', { version: '1.1.0', values: { hostPID: true } }),
      ...chart('c', { version: '2.0.0', pod: '      hostNetwork: true\n' }),
    }),
  );
  execFileSync('helm', ['package', 'a', 'b', 'c', '--destination=out'], { cwd });
  execFileSync('helm', ['repo', 'index', 'out'], { cwd });
  packaged = Object.fromEntries(
    readdirSync(join(cwd, 'out')).map((name) => [name, readFileSync(join(cwd, 'out', name))]),
  );
  return packaged;
}

export const chartRepository = (options = undefined) => serveFiles(chartFiles(), options);

/** docker-registry, behind a loopback port whose requests can be counted. */
export async function registry(options = undefined) {
  const cwd = folder();
  const socketPath = join(cwd, 's');
  const settings = {
    version: 0.1,
    storage: { inmemory: {} },
    http: { net: 'unix', addr: socketPath, relativeurls: true },
  };
  const child = spawn('docker-registry', ['serve', join(folder({ config: yaml(settings) }), 'config')]);
  onTestFinished(() => child.kill());
  child.stdout.resume();
  await new Promise((resolve, reject) => {
    child.stderr.on('data', (data) => `${data}`.includes('listening on') && resolve());
    child.on('exit', () => reject(new Error('docker-registry ended')));
  });
  return serve((incoming, response) => {
    const { method, url: path, headers } = incoming;
    const passed = request({ socketPath, method, path, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(passed.on('error', () => response.destroy()));
  }, options);
}

/** Serves a repository at `/team/app.git` with git's own http-backend. */
export async function gitServer(root, options = undefined) {
  const server = await serve((incoming, response) => {
    const { pathname, search } = new URL(incoming.url, 'http://unused');
    if (!pathname.includes('.git/'))
      return response.writeHead(301, { location: incoming.url.replace('/app/', '/app.git/') }).end();
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: root,
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_PROTOCOL: incoming.headers['git-protocol'],
      PATH_INFO: pathname.replace('/team/app.git', '/.git'),
      QUERY_STRING: search.slice(1),
      REQUEST_METHOD: incoming.method,
      CONTENT_TYPE: incoming.headers['content-type'],
    };
    const backend = spawn('git', ['http-backend'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
    incoming.pipe(backend.stdin.on('error', () => undefined));
    backend.stdout.toArray().then((parts) => {
      const printed = Buffer.concat(parts);
      const end = printed.indexOf('\r\n\r\n');
      const lines = printed.toString('utf8', 0, end).split('\r\n');
      const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
      response.writeHead(Number.parseInt(Status, 10), headers).end(printed.subarray(end + 4));
    });
  }, options);
  return Object.assign(server, { repository: `${server.url}/team/app.git` });
}

/** A Flux release of the chart `agent` from a server. */
export const released = ({ url, host }, version, spec = {}) => ({
  ...allowing(host),
  'source.yaml': source('HelmRepository', 'charts', { url }),
  'release.yaml': helmRelease({ ...fromRepository(version), ...spec }),
});

/** What a registry serves for `charts/agent`, given each tag's archive. */
export function registryFiles(archives) {
  const entries = Object.entries(archives).flatMap(([tag, archive]) => {
    const digest = `sha256:${createHash('sha256').update(archive).digest('hex')}`;
    const layers = [{ mediaType: 'application/vnd.cncf.helm.chart.content.v1.tar+gzip', digest }];
    return [
      [`manifests/${tag}`, JSON.stringify({ schemaVersion: 2, layers })],
      [`blobs/${digest}`, archive],
    ];
  });
  entries.push(['tags/list', JSON.stringify({ tags: Object.keys(archives) })]);
  return Object.fromEntries(entries.map(([path, content]) => [`v2/charts/agent/${path}`, content]));
}
