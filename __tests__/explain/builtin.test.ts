import { expect, it } from 'vitest';
import { explainPaste } from '../../src/explain/paste.ts';
import { quota, range, SHOP, web } from '../admission/builtin/support.ts';
import { quote } from '../support/objects.ts';
import { folder } from '../support/repo.ts';

const FILES = {
  ...SHOP,
  'range.yaml': range({ type: 'Container', max: { memory: '1Gi' } }),
  'quota.yaml': quota({ 'limits.cpu': 9 }),
  'web.yaml': web({
    pod: 'serviceAccountName: reader\npriorityClassName: urgent\nruntimeClassName: gvisor\nhostPID: true',
    resources: { limits: { memory: '2Gi' } },
  }),
};

const event = (said) =>
  `Warning  FailedCreate  replicaset/web-5d4f8c7b9  Error creating: pods "web-5d4f8c7b9-" is forbidden: ${said}`;
const explained = async (text, files = FILES) => (await explainPaste(text, { cwd: folder(files) })).messages;

it.each([
  [
    'error looking up service account shop/reader: serviceaccount "reader" not found',
    'kube/serviceAccount',
    'serviceAccountName: reader',
  ],
  ['no PriorityClass with name urgent was found', 'kube/priorityClass', 'priorityClassName: urgent'],
  ['pod rejected: RuntimeClass "gvisor" not found', 'kube/runtimeClass', 'runtimeClassName: gvisor'],
  [
    '[maximum memory usage per Container is 1Gi, but limit is 2Gi, maximum cpu usage per Pod is 1.  No limit is specified]',
    'kube/limitRange',
    'memory: 2Gi',
  ],
  ['failed quota: budget: must specify limits.cpu for: app', 'kube/resourceQuota', 'limits:'],
])('leads from %s to the line', async (said, rule, line) => {
  const [message, ...more] = await explained(`${event(said)}\n${event(said)}`);
  expect(more).toEqual([]);
  expect(message).toMatchObject({ engine: 'builtin', pod: 'web-5d4f8c7b9-', causes: [{ rule, text: said }] });
  expect(message.whereabouts.report.findings.map((one) => quote(FILES, one))).toEqual([`web.yaml: ${line}`]);
});

it('says that a quota is full of what the repository does not show', async () => {
  const said = 'exceeded quota: compute, requested: cpu=2, used: cpu=7, limited: cpu=8';
  const [{ whereabouts }] = await explained(event(said), { 'web.yaml': web() });
  expect(whereabouts).toMatchObject({
    workloads: [{ id: 'Deployment/shop/web' }],
    notes: [expect.stringContaining('describe quota')],
  });
});

it("takes Autopilot's words for the profile", async () => {
  const [{ whereabouts }] = await explained(
    'admission webhook "warden-validating.common-webhooks.networking.gke.io" denied the request: GKE Warden rejected the request because it violates one or more constraints.\nViolations details: {"[denied by autogke-disallow-hostnamespaces]":["enabling hostPID is not allowed in Autopilot."]}',
  );
  expect(whereabouts.report.findings.map((one) => quote(FILES, one))).toEqual(['web.yaml: hostPID: true']);
});
