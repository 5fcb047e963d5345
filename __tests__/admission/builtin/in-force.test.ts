import { expect, it } from 'vitest';
import { scan } from '../../../src/commands/scan.ts';
import { deployment, scanFiles, stream } from '../../support/objects.ts';
import { repository } from '../../support/repo.ts';

const WEB = deployment({ namespace: 'shop', container: 'resources: { limits: { cpu: 2 } }' });
const object = (kind, spec) => stream({ apiVersion: 'v1', kind, metadata: { name: 'max', namespace: 'shop' }, spec });
const range = (cpu) => object('LimitRange', { limits: [{ type: 'Container', max: { cpu } }] });
const quota = (cpu) => object('ResourceQuota', { hard: { 'limits.cpu': cpu } });
const outcomes = ({ findings }) => findings.map(({ severity, status, rule }) => `${status} ${severity} ${rule}`);

it.each([
  ['examples/bound.yaml', 'web.yaml', 'warning'],
  ['examples/bound.yaml', 'examples/web.yaml', 'error'],
  ['envs/test/bound.yaml', 'web.yaml', 'error'],
])('lets %s refuse %s as %s', async (bound, workload, severity) => {
  for (const text of [range(1), quota(1)])
    expect((await scanFiles({ [bound]: text, [workload]: WEB })).findings).toMatchObject([{ severity }]);
});

it('makes a refusal certain, and new, once a deployed kustomization lists the range', async () => {
  const release = stream({
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name: 'shop' },
    spec: { source: { repoURL: 'https://example.com/own', path: 'shop' }, destination: { namespace: 'shop' } },
  });
  const files = { 'app.yaml': release, 'shop/web.yaml': WEB, 'shop/range.yaml': range(1) };
  const before = { ...files, 'shop/kustomization.yaml': 'resources: [web.yaml]' };
  expect(outcomes(await scanFiles(before))).toEqual(['new warning kube/limitRange']);
  const cwd = repository(before, { 'shop/kustomization.yaml': 'resources: [web.yaml, range.yaml]' });
  expect(outcomes(await scan({ cwd, base: 'HEAD~1', fixes: false }))).toEqual(['new error kube/limitRange']);
});

it.each([
  ['raises a range', range(1), range(4), ['new warning policy/loosened']],
  ['removes a quota', quota(1), '', ['new warning policy/loosened']],
  ['raises a range that refused nothing', range(3), range(4), []],
])('judges a change that %s in the state', async (_, before, after, expected) => {
  const files = { '.podgate.yaml': 'state: [state.yaml]', 'state.yaml': before };
  const cwd = repository(files, { 'state.yaml': after, 'web.yaml': WEB });
  expect(outcomes(await scan({ cwd, base: 'HEAD~1', changedOnly: true, fixes: false }))).toEqual(expected);
});
