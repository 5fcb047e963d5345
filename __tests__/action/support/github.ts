import { spawnSync } from 'node:child_process';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { git } from '../../support/repo.ts';
import { routes } from './routes.ts';

export const TOKEN = 'ghs_loopbackToken';
export const BOT = { login: 'github-actions[bot]', type: 'Bot' };
export const BASIC = `basic ${Buffer.from(`x-access-token:${TOKEN}`).toString('base64')}`;

/** A private repository: it wants exactly one Authorization header. */
function serveGit(hub, request, response, url, input) {
  if (request.headersDistinct.authorization?.join() !== BASIC) return response.writeHead(403).end();
  const env = {
    PATH: process.env.PATH,
    GIT_PROJECT_ROOT: hub.origin,
    GIT_HTTP_EXPORT_ALL: '1',
    GIT_PROTOCOL: request.headers['git-protocol'],
    PATH_INFO: url.pathname.replace('/acme/shop', ''),
    QUERY_STRING: url.search.slice(1),
    REQUEST_METHOD: request.method,
    CONTENT_TYPE: request.headers['content-type'],
    HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
  };
  const { stdout } = spawnSync('git', ['http-backend'], { env, input });
  const end = stdout.indexOf('\r\n\r\n');
  const headers = stdout.toString('utf8', 0, end).split('\r\n');
  response.writeHead(200, Object.fromEntries(headers.map((line) => line.split(': ')))).end(stdout.subarray(end + 4));
}

function paged(items, url) {
  const size = Math.min(Number(url.searchParams.get('per_page') ?? 30), 100);
  const page = Number(url.searchParams.get('page') ?? 1);
  url.searchParams.set('page', page + 1);
  const headers = items.length > page * size ? { link: `<${url}>; rel="next"` } : {};
  return { body: items.slice((page - 1) * size, page * size), headers };
}

function answer(hub, call, request, url, input) {
  if (request.headers.authorization !== `token ${TOKEN}`) return { status: 401, body: { message: 'Bad credentials' } };
  if (call === 'POST /api/graphql') return { body: { data: { viewer: { login: hub.viewer.login } } } };
  for (const [pattern, permission, handle] of routes) {
    const match = pattern.exec(call);
    if (!match) continue;
    if (request.method !== 'GET' && !hub.writable.includes(permission)) {
      return { status: 403, body: { message: 'Resource not accessible by integration' } };
    }
    try {
      const body = handle(hub, { id: match[1], query: url.searchParams, ...(input.length ? JSON.parse(input) : {}) });
      return Array.isArray(body) ? paged(body, url) : { status: request.method === 'POST' ? 201 : 200, body };
    } catch (error) {
      hub.rejected.push(`${call}: ${error.message}`);
      return { status: 422, body: { message: error.message } };
    }
  }
  return { status: 404, body: { message: 'Not Found' } };
}

/**
 * GitHub on loopback, at Enterprise Server's paths, with `origin` as acme/shop.
 * A fault is `{ call, times, applied }` and one of: `status` with `headers` and `message`; `hang`; `cut`.
 */
export async function startGitHub(origin, state = {}) {
  const hub = {
    origin,
    viewer: BOT,
    writable: ['pull-requests', 'issues', 'checks'],
    ...{ comments: [], issues: [], checkRuns: [], reviewComments: [], calls: [], rejected: [], faults: [] },
    ...state,
  };
  git(origin, 'config', 'uploadpack.allowAnySHA1InWant', 'true');
  const server = createServer(async (request, response) => {
    const [url, input] = [new URL(request.url, hub.url), await buffer(request)];
    if (!url.pathname.startsWith('/api/')) return serveGit(hub, request, response, url, input);
    const call = `${request.method} ${url.pathname.replace('/api/v3/repos/acme/shop', '')}`;
    hub.calls.push(call);
    const fault = hub.faults.find(({ call: pattern, times = 1 }) => times > 0 && pattern.test(call));
    if (fault) fault.times = (fault.times ?? 1) - 1;
    const real = !fault || fault.applied ? answer(hub, call, request, url, input) : undefined;
    if (fault?.hang) return;
    const { status = 200, headers, body = { message: fault?.message ?? 'Server Error' } } = fault ?? real;
    response.writeHead(status, { 'content-type': 'application/json', ...headers });
    if (fault?.cut) response.write('[', () => response.destroy());
    else response.end(JSON.stringify(body));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  hub.url = `http://127.0.0.1:${server.address().port}`;
  return hub;
}
