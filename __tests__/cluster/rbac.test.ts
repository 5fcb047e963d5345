import { describe, expect, it } from 'vitest';
import { binding, controller, judging, pod, psp, role } from '../admission/support.ts';

const group = (name) => ({ kind: 'Group', name });
const account = (name, namespace) => ({ kind: 'ServiceAccount', name, namespace });
const mayUse = async (objects, workload = pod()) =>
  (await judging('kubernetes@1.24', [psp('open'), ...objects])(workload)).admitted;
const aggregating = (selector) => ({ aggregationRule: { clusterRoleSelectors: [selector] } });

it.each([
  [{ resourceNames: ['open'] }, true],
  [{ apiGroups: ['extensions'] }, true],
  [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }, true],
  [{ resourceNames: ['*'] }, false],
  [{ resourceNames: ['other'] }, false],
  [{ verbs: ['get'] }, false],
  [{ apiGroups: [''] }, false],
  [{ resources: ['podsecuritypolicies/*'] }, false],
])('a rule with %j grants use: %s', async (rule, granted) => {
  expect(await mayUse([role('use', rule), binding('use')])).toBe(granted);
});

it.each([
  [account('default', 'team'), true, true],
  [{ kind: 'User', name: 'system:serviceaccount:team:default' }, true, true],
  [group('system:serviceaccounts:team'), true, true],
  [group('system:authenticated'), true, true],
  [group('system:serviceaccounts:kube-system'), false, true],
  [account('replicaset-controller', 'kube-system'), false, true],
  [account('deployment-controller', 'kube-system'), false, false],
  [account('default', 'other'), false, false],
  [group('*'), false, false],
])("subject %j reaches a bare pod: %s, a Deployment's: %s", async (subject, bare, controlled) => {
  const objects = [role('use'), binding('use', subject, null)];
  expect([await mayUse(objects), await mayUse(objects, controller('Deployment'))]).toEqual([bare, controlled]);
});

it("counts only the RoleBindings of the pod's namespace", async () => {
  expect(
    await Promise.all(
      ['team', 'other'].map((where) => mayUse([role('use'), binding('use', account('default', 'team'), where)])),
    ),
  ).toEqual([true, false]);
});

it('knows the built-in roles', async () => {
  expect(await Promise.all(['cluster-admin', 'admin', 'missing'].map((name) => mayUse([binding(name)])))).toEqual([
    true,
    false,
    false,
  ]);
});

describe('aggregation', () => {
  it('feeds edit into admin, and not into view', async () => {
    const source = role('use', {}, { labels: { 'rbac.authorization.k8s.io/aggregate-to-edit': 'true' } });
    expect(await Promise.all(['view', 'edit', 'admin'].map((name) => mayUse([source, binding(name)])))).toEqual([
      false,
      true,
      true,
    ]);
  });

  it('follows selectors through other roles, and through a cycle', async () => {
    const gathering = (name, tier, selector) =>
      role(name, {}, { labels: { tier }, rules: [], ...aggregating(selector) });
    const outer = gathering('outer', 'a', { matchExpressions: [{ key: 'tier', operator: 'In', values: ['b'] }] });
    const objects = [outer, gathering('inner', 'b', { matchLabels: { tier: 'a' } }), binding('outer')];
    expect([await mayUse(objects), await mayUse([...objects, role('use', {}, { labels: { tier: 'a' } })])]).toEqual([
      false,
      true,
    ]);
  });

  it("replaces a role's own rules, unless it gathers none", async () => {
    const objects = [role('own', {}, aggregating({ matchLabels: { tier: 'a' } })), binding('own')];
    const reader = role('reader', { verbs: ['get'] }, { labels: { tier: 'a' } });
    expect([await mayUse([...objects, reader]), await mayUse(objects)]).toEqual([false, true]);
  });
});

it('gives a binding that the API refuses no effect, even for its good subjects', async () => {
  const spoilt = { ...binding('use'), subjects: [account('default'), { kind: 'serviceaccount', name: 'other' }] };
  expect(await mayUse([role('use'), spoilt])).toBe(false);
});
