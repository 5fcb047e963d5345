import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { chartRepository, released, serve } from '../host/download/servers.ts';
import { asText } from '../sources/gitops/support.ts';
import { folder } from '../support/repo.ts';
import { pullRequest, runAction } from './support/runner.ts';

/** GitHub's cache service, and the blob store that it hands out URLs of. */
async function cacheService() {
  const stored = new Map();
  const server = await serve(async (incoming, response) => {
    const body = Buffer.concat(await incoming.toArray());
    const name = new URL(incoming.url, server.url).pathname.split('/').at(-1);
    const urlOf = (key) => `${server.url}/account/caches/${key}`;
    const json = (value) => response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(value));
    if (incoming.method === 'PUT') {
      stored.set(name, body);
      return response.writeHead(201).end();
    }
    if (incoming.method !== 'POST') return response.end(stored.get(name));
    const { key, restore_keys: prefixes = [] } = JSON.parse(body);
    if (name !== 'GetCacheEntryDownloadURL') return json({ ok: true, signed_upload_url: urlOf(key), entry_id: '1' });
    const found = [...stored.keys()].find((one) => prefixes.some((prefix) => one.startsWith(prefix)));
    return json(found ? { ok: true, matched_key: found, signed_download_url: urlOf(found) } : { ok: false });
  });
  return Object.assign(server, { stored });
}

it('keeps downloads for the next runner, and no render', async () => {
  const [charts, service] = [await chartRepository(), await cacheService()];
  const { hub, event } = await pullRequest(asText(released(charts, '1.0.0')), { 'note.txt': '' });
  const home = folder();
  const env = {
    ACTIONS_CACHE_SERVICE_V2: 'true',
    ACTIONS_RESULTS_URL: service.url,
    ACTIONS_RUNTIME_TOKEN: 'made-up',
    // The toolkit takes any other server for GitHub Enterprise, which has an older service.
    GITHUB_SERVER_URL: 'http://hub.localhost',
    PODGATE_CACHE_DIR: home,
  };
  const run = (inputs) => runAction(hub, { name: 'workflow_dispatch', sha: event.sha }, inputs, undefined, env);
  expect([(await run({})).exit, service.requests]).toEqual([2, []]);
  expect((await run({ fetch: 'true' })).exit).toBe(0);
  const [archive] = service.stored.values();
  const listing = `${execFileSync('tar', ['-tPf', join(folder({ archive }), 'archive')])}`;
  expect(listing.trim().split('\n')).toEqual([
    expect.stringMatching(/public-downloads\/$/),
    expect.stringMatching(/public-downloads\/\w{64}$/),
  ]);
  rmSync(home, { recursive: true });
  const { length } = charts.requests;
  expect([(await run({ fetch: 'true' })).exit, charts.requests.length, service.stored.size]).toEqual([0, length, 1]);
});
