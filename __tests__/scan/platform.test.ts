import { expect, it } from 'vitest';
import { scan } from '../../src/commands/scan.ts';
import { chart, deployment, scanFiles } from '../support/objects.ts';
import { podgate, repository } from '../support/repo.ts';

const ROUTE = 'apiVersion: route.openshift.io/v1\nkind: Route\nmetadata: { name: web }\n';
const WEB = { 'apps/web.yaml': deployment() };

it.each([
  ['openshift', { ...WEB, 'apps/route.yaml': ROUTE }],
  ['openshift', { 'openshift/web.yaml': deployment(), 'openshift/route.yaml': ROUTE }],
  ['openshift', { ...WEB, 'overlays/east/route.yaml': ROUTE, 'overlays/west/route.yaml': ROUTE }],
  ['talos', { ...WEB, 'talos/talconfig.yaml': 'talosVersion: v1.9.0\n' }],
  ['kubernetes', { ...WEB, 'overlays/east/route.yaml': ROUTE, 'overlays/west/web.yaml': deployment() }],
  ['kubernetes', { ...WEB, 'apps/route-openshift.yaml': ROUTE }],
  ['kubernetes', { ...WEB, 'examples/route.yaml': ROUTE, 'examples/talos/patch.yaml': 'machine: {}\n' }],
  ['kubernetes', { ...WEB, 'expose/route.yaml': ROUTE, 'expose/kustomization.yaml': 'kind: Component\n' }],
  ['kubernetes', { ...chart('app'), 'app/templates/route.yaml': ROUTE }],
  ['eks', { ...WEB, 'apps/route.yaml': ROUTE, '.podgate.yaml': 'cluster: eks' }],
])('takes %s for %j', async (profile, files) => {
  expect((await scanFiles(files)).clusters[0].profile.split('@')[0]).toBe(profile);
});

it('infers from the base, and says so first', async () => {
  const cwd = repository(WEB, { 'apps/route.yaml': ROUTE });
  expect((await scan({ cwd, base: 'HEAD~1' })).clusters[0].profile).toMatch(/^kubernetes/);
  expect((await podgate(cwd, ['scan'])).stdout).toMatch(/^Judging for openshift@\S+, since apps\/route.yaml holds/);
});
