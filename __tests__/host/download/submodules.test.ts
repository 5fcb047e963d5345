import { beforeEach, expect, it } from 'vitest';
import { submoduleUrl } from '../../../src/host/download/submodules.ts';
import { application, asText, deployment, fluxKustomization, scanned, source } from '../../sources/gitops/support.ts';
import { git, repository } from '../../support/repo.ts';
import { allowing, gitServer, isolate } from './servers.ts';

beforeEach(isolate);

const fetch = { fetch: true };

/** A repository whose folder deploy/common is a submodule with a pod that is refused. */
async function withSubmodule() {
  const common = repository(asText({ 'agent.yaml': deployment('agent', { hostPID: true }, 'ops') }));
  const inner = await gitServer(common);
  const root = repository({
    ...asText({ 'deploy/web.yaml': deployment('web', {}, 'ops'), 'other/job.yaml': deployment('job', {}, 'ops') }),
    '.gitmodules': `[submodule "a.b"]\n\tpath = deploy/common\n\turl = ${inner.repository}\n`,
  });
  git(root, 'update-index', '--add', '--cacheinfo', `160000,${git(common, 'rev-parse', 'HEAD')},deploy/common`);
  git(root, 'commit', '-m', 'Add a submodule');
  return { inner, outer: await gitServer(root) };
}

it('gives Argo CD the submodules, and leaves unchecked only what reads one that cannot be had', async () => {
  const { inner, outer } = await withSubmodule();
  const from = (path) => application(path, { repoURL: outer.repository, path, directory: { recurse: true } });
  const files = { 'deploy.yaml': from('deploy'), 'other.yaml': from('other') };
  const partly = await scanned({ ...files, ...allowing(outer.host) }, fetch);
  expect(partly).toMatchObject({ result: 'unchecked', workloads: ['ops/job'] });
  expect(partly.reasons).toMatch(new RegExp(`deploy/common is a submodule: .*${inner.host} is not listed`));
  expect((await scanned({ ...files, ...allowing(outer.host, inner.host) }, fetch)).workloads).toEqual([
    'ops/agent refused',
    'ops/job',
    'ops/web',
  ]);
});

it.each([
  [true, ['ops/agent refused', 'ops/web']],
  [undefined, ['ops/web']],
])('follows recurseSubmodules: %s under Flux', async (recurseSubmodules, workloads) => {
  const { inner, outer } = await withSubmodule();
  const files = {
    ...allowing(outer.host, inner.host),
    'source.yaml': source('GitRepository', 'flux-system', { url: outer.repository, recurseSubmodules }),
    'apps.yaml': fluxKustomization('apps', { path: './deploy' }),
  };
  expect(await scanned(files, fetch)).toMatchObject({ unchecked: [], workloads });
});

it.each([
  ['../lib.git', 'https://example.com/team/app.git/', 'https://example.com/team/lib.git'],
  ['../../other/lib', 'git@example.com:team/app.git', 'git@example.com:other/lib'],
  ['./lib', 'ssh://git@example.com:22/app', 'ssh://git@example.com:22/app/lib'],
])('finds %s from %s', (written, outer, expected) => {
  expect(submoduleUrl(written, outer)).toBe(expected);
});
