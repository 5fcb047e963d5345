import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { PSA_SERVER } from '../../../scripts/tools/catalog.mjs';
import { deployment, namespace, scanFiles, stream } from '../../support/objects.ts';
import { vapObjects } from '../../support/policies.ts';
import { has } from '../../support/programs.ts';
import { until } from '../differential/server/client.ts';
import { startControlPlane } from '../differential/server/control-plane.ts';

const POD = `hostNetwork: false
nodeSelector: {}
volumes: [{ name: a }, { name: b, secret: { secretName: b } }]`;
const CONTAINER = `args: []
env: [{ name: A, value: "" }]
ports: [{ containerPort: 80, hostPort: 0 }]
resources: { limits: { cpu: 0.5, memory: 1024Mi } }
readinessProbe: { httpGet: { port: 80 } }
volumeMounts: [{ name: a, mountPath: /a, readOnly: false }]`;
const APP = 'object.spec.containers[0]';
const missing = "object.metadata.labels['team'] == 'a'";

/** Each is tried as it is and negated, so that both outcomes are compared. */
const EXPRESSIONS = [
  'has(object.spec.hostNetwork) || has(object.spec.nodeSelector)',
  `has(${APP}.args) || has(${APP}.env[0].value) || has(${APP}.ports[0].hostPort) || has(${APP}.volumeMounts[0].readOnly)`,
  `${APP}.imagePullPolicy == 'IfNotPresent' && ${APP}.ports[0].protocol == 'TCP' && ${APP}.readinessProbe.periodSeconds == 10`,
  `${APP}.resources.requests.cpu == '500m' && ${APP}.resources.limits.memory == '1Gi'`,
  "object.spec.serviceAccountName == 'default' && object.spec.restartPolicy == 'Always' && size(object.spec.tolerations) == 2",
  `has(object.spec.volumes[0].emptyDir) && object.spec.volumes[1].secret.defaultMode == 420 && size(${APP}.volumeMounts) == 2`,
  'object.spec.volumes.exists(v, has(v.writtenAt))',
  `quantity(${APP}.resources.limits.memory).isGreaterThan(quantity('1G'))`,
  `${APP}.image.matches('(?i)^EXAMPLE[[:punct:]]') && ${APP}.image.find('[0-9]+') == '1'`,
  `${APP}.?securityContext.?runAsUser.orValue(7) == 7 && 'app' in object.metadata.labels`,
  "sets.contains(['app', 'b'], object.spec.containers.map(c, c.name)) && [1, 2].sum() == 3",
  "'%s:%d'.format(['a', 1]).replace(':', '-') == 'a-1'",
  "request.operation == 'CREATE' && oldObject == null && namespaceObject.metadata.name == request.namespace",
  `${APP}.ports[0].containerPort == 'http' || object.metadata.labels == {'app': 'x'}`,
  `${APP}.ports[0].containerPort > ${APP}.name`,
  missing,
];
const CASES = [
  ...EXPRESSIONS.flatMap((expression) => [[expression], [`!(${expression})`]]),
  [missing, { spec: { failurePolicy: 'Ignore' } }],
  ['true', { spec: { matchConditions: [{ name: 'a', expression: missing }] } }],
  [
    'false',
    {
      spec: {
        matchConditions: [
          { name: 'a', expression: missing },
          { name: 'b', expression: 'false' },
        ],
      },
    },
  ],
  ['false', { binding: { validationActions: ['Warn', 'Audit'] } }],
  ['', { spec: { validations: [{ expression: 'false', messageExpression: `'No ' + ${APP}.image` }] } }],
  ['', { spec: { validations: [{ expression: 'false', message: 'No.', messageExpression: 'string(object.a)' }] } }],
  ["object.spec.replicas != 1 || object.spec.strategy.rollingUpdate.maxSurge != '25%'", { on: 'deployments' }],
  ['has(object.spec.template.spec.containers[0].resources.requests)', { on: 'deployments' }],
].map(([expression, options = {}], index) => {
  const name = `case-${index}`;
  const matchResources = { namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': name } } };
  return {
    name,
    title: expression || JSON.stringify(options),
    workload: deployment({ namespace: name, pod: POD, container: CONTAINER }),
    policy: vapObjects(expression, { ...options, name, binding: { ...options.binding, matchResources } }),
  };
});

describe.skipIf(!has(`kube-apiserver-${PSA_SERVER}`))('as on a real server', () => {
  const run = {};

  async function refusalOf({ workload }) {
    const { api } = run.plane;
    const stored = await api.create(parse(workload), { dryRun: true });
    if (stored.status !== 201) return stored.body.message;
    const { metadata, spec } = stored.body.spec.template;
    const own = { ...metadata, name: 'web', namespace: stored.body.metadata.namespace };
    return (await api.create({ apiVersion: 'v1', kind: 'Pod', metadata: own, spec }, { dryRun: true })).body.message;
  }

  beforeAll(async () => {
    run.plane = await startControlPlane(PSA_SERVER, {});
    const { api } = run.plane;
    for (const { name, policy } of CASES) {
      await api.mustCreate(parse(namespace(name)));
      for (const object of policy) {
        const resource = `${object.kind.toLowerCase().replace(/y$/, 'ie')}s`;
        const { status, body } = await api.send('POST', `/apis/${object.apiVersion}/${resource}`, object);
        expect(status, body.message).toBe(201);
      }
    }
    for (const { name } of CASES)
      await until(name, () => api.exists(`/api/v1/namespaces/${name}/serviceaccounts/default`));
    await until('the last policy', () => refusalOf(CASES.at(-1)));
  }, 120_000);
  afterAll(() => run.plane?.stop());

  it.each(CASES)('$title', async (one) => {
    const files = { 'all.yaml': stream(namespace(one.name), ...one.policy, one.workload) };
    const { workloads, findings } = await scanFiles(files, { clusters: ['kubernetes@1.34'] });
    const [{ admitted, vap }] = workloads;
    const refusal = await refusalOf(one);
    expect(findings.filter(({ message }) => message.includes('not evaluated'))).toEqual([]);
    expect([admitted, vap.message]).toEqual([!refusal, refusal?.replace(/^.*? is forbidden: /, '')]);
  });
});
