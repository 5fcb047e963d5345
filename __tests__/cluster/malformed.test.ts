import { expect, it } from 'vitest';
import { formatPath } from '../../src/base/json.ts';
import { binding, definition, judging, namespace, pod, psp, role, scc } from '../admission/support.ts';

const SECCOMP = 'seccomp.security.alpha.kubernetes.io/allowedProfileNames';
const APPARMOR = 'apparmor.security.beta.kubernetes.io/allowedProfileNames';
const faultsOf = (object) => definition(object).fieldErrors.map(({ path }) => formatPath(path));

it.each([
  [{ seLinux: null }, 'seLinux.rule'],
  [{ runAsUser: { rule: 'MayRunAs' } }, 'runAsUser.rule'],
  [{ runAsGroup: { rule: 'MustRunAs' } }, 'runAsGroup'],
  [{ fsGroup: { rule: 'MustRunAs', ranges: [{ min: 2, max: 1 }] } }, 'fsGroup'],
  [{ privileged: 'true' }, 'privileged'],
  [{ allowedProcMountTypes: 'Default' }, 'allowedProcMountTypes'],
  [{ volumes: ['secret', 'cephfs'] }, 'volumes[1]'],
  [{ allowedCapabilities: ['*'], requiredDropCapabilities: ['ALL'] }, 'requiredDropCapabilities'],
  [{ defaultAllowPrivilegeEscalation: true, allowPrivilegeEscalation: false }, 'defaultAllowPrivilegeEscalation'],
  [{ allowedUnsafeSysctls: ['net.core.*'], forbiddenSysctls: ['net.*'] }, 'allowedUnsafeSysctls'],
  [{ allowedUnsafeSysctls: ['net/core/*'] }, 'allowedUnsafeSysctls[0]'],
  [{ forbiddenSysctls: ['net.*.x'] }, 'forbiddenSysctls[0]'],
  [{ forbiddenSysctls: ['*', 'net.*'] }, 'forbiddenSysctls[0]'],
  [{ allowedHostPaths: [{ pathPrefix: '/var/..' }] }, 'allowedHostPaths[0].pathPrefix'],
  [{ allowedFlexVolumes: [{}] }, 'allowedFlexVolumes[0]'],
  [{ allowedCSIDrivers: [{ name: 'not a name' }] }, 'allowedCSIDrivers[0]'],
  [{ runtimeClass: { allowedRuntimeClassNames: ['*', 'runc'] } }, 'runtimeClass.allowedRuntimeClassNames[0]'],
  [{ runtimeClass: { allowedRuntimeClassNames: ['runc', 'runc'] } }, 'runtimeClass.allowedRuntimeClassNames[1]'],
  [{ runtimeClass: { defaultRuntimeClassName: 'runc' } }, 'runtimeClass.defaultRuntimeClassName'],
])('the API refuses a PSP with %j', (spec, field) => {
  expect(faultsOf(psp('a', spec))).toEqual([`spec.${field}`]);
});

it.each([
  [SECCOMP, '*,docker/default,localhost/*', 0],
  [SECCOMP, 'runtime/default, unconfined', 1],
  [SECCOMP, 'runtime/default,', 1],
  [SECCOMP, 'localhost/../audit', 1],
  [APPARMOR, 'runtime/default,', 0],
  [APPARMOR, '*', 1],
])('%s: "%s" has %i faults', (key, value, count) => {
  expect(faultsOf(psp('a', {}, { [key]: value }))).toHaveLength(count);
});

it.each([
  [{ priority: -1 }, 'priority'],
  [{ runAsUser: { type: 'MayRunAs' } }, 'runAsUser.type'],
  [{ volumes: ['none', 'secret'] }, 'volumes'],
  [{ volumes: ['secret'], allowedFlexVolumes: [{ driver: 'a' }] }, 'allowedFlexVolumes'],
  [{ allowedCapabilities: ['KILL'], requiredDropCapabilities: ['KILL'] }, 'requiredDropCapabilities'],
])('the API refuses an SCC with %j', (fields, path) => {
  expect(faultsOf(scc('a', fields))).toEqual([path]);
});

it.each([
  [role('a', { apiGroups: undefined }), 'rules[0].apiGroups'],
  [binding('a', { kind: 'ServiceAccount', name: 'default' }, null), 'subjects[0].namespace'],
  [binding('a', { kind: 'ServiceAccount', name: '*' }), 'subjects[0].name'],
  [binding('a', { kind: 'ServiceAccount', name: 'a', apiGroup: 'rbac.authorization.k8s.io' }), 'subjects[0].apiGroup'],
  [{ ...binding('a', { kind: 'Group', name: 'a' }, null), roleRef: { kind: 'Role', name: 'a' } }, 'roleRef.kind'],
])('the API refuses %j', (object, path) => {
  expect(faultsOf(object)).toEqual([path]);
});

it('leaves a refused policy out of the cluster', async () => {
  expect(
    (await judging('openshift@4.16', [scc('a', { allowHostPID: true, priority: -1 })])(pod({ hostPID: true })))
      .admitted,
  ).toBe(false);
});

it.each([{ enforce: 'Restricted' }, { warn: '' }, { 'enforce-version': '1.25' }, { 'audit-version': 'v1.05' }])(
  'deploys nothing into a Namespace labelled %j',
  async (labels) => {
    expect((await judging('kubernetes@1.34', [namespace(labels)])(pod())).admitted).toBe(false);
  },
);

it('reads a bad label that a cluster already holds as the server does', () => {
  const { content } = definition(namespace({ enforce: 'typo', warn: 'typo', 'enforce-version': '1' }), 'snapshot');
  expect(content).toMatchObject({
    fieldErrors: [],
    psa: { enforce: 'restricted', warn: 'privileged', 'enforce-version': 'latest' },
  });
});
