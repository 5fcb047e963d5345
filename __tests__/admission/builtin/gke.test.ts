import { expect, it } from 'vitest';
import { judged, quota, told, web } from './support.ts';

const AUTOPILOT = { clusters: ['gke-autopilot@1.34'] };
const mounting = (path, readOnly) => ({
  pod: `volumes: [{ name: host, hostPath: { path: ${path} } }]`,
  container: `volumeMounts: [{ name: host, mountPath: /host, readOnly: ${readOnly} }]`,
});

it.each([
  [mounting('/var/log/pods', true), []],
  [mounting('/var/log', false), ['error no-write-mode-hostpath web']],
  [mounting('/var/logs', true), ['error no-write-mode-hostpath web']],
  [{ container: 'securityContext: { capabilities: { add: [SYS_PTRACE, NET_RAW] } }' }, []],
  [{ container: 'securityContext: { capabilities: { add: [CAP_CHOWN] } }' }, ['error default-linux-capabilities web']],
  [{ namespace: 'kube-system' }, ['error managed-namespaces-limitation web']],
])('Autopilot judges %j', async (options, expected) => {
  expect(told(await judged({ 'web.yaml': web(options) }, AUTOPILOT))).toEqual(expected);
  expect(told(await judged({ 'web.yaml': web(options) }, { clusters: ['gke'] }))).toEqual([]);
});

it('Autopilot fills in the resources that a quota demands', async () => {
  expect(told(await judged({ 'web.yaml': web(), 'q.yaml': quota({ cpu: 4 }) }, AUTOPILOT))).toEqual([]);
});

it.each(['gke', 'gke-autopilot'])('%s wants a quota for a critical class', async (cluster) => {
  const files = { 'web.yaml': web({ pod: 'priorityClassName: system-node-critical' }) };
  const scope = { scopeName: 'PriorityClass', operator: 'In', values: ['system-node-critical'] };
  const covering = quota({ pods: 9 }, { scopeSelector: { matchExpressions: [scope] } });
  const options = { clusters: [cluster] };
  expect((await judged({ ...files, 'q.yaml': quota({ pods: 9 }) }, options)).workloads[0].builtin.message).toBe(
    'insufficient quota to match these scopes: [{PriorityClass In [system-node-critical system-cluster-critical]}]',
  );
  expect(told(await judged({ ...files, 'q.yaml': covering }, options))).toEqual([]);
  expect(told(await judged(files))).toEqual([]);
});
