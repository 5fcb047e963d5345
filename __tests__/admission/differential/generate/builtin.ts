import { seeded } from './random.ts';
import { KINDS, templateIn, workload } from './workloads.ts';

// Accounts, classes, limit ranges and quotas, with workloads that come close to their bounds.

const AMOUNTS = {
  cpu: ['50m', 0.1, '100m', '0.25', '333m', '500m', '0.5005', 1, '1000m', '1.5', 2, '3'],
  memory: ['64Mi', '100M', '128Mi', '129e6', 268435456, '0.5Gi', '1000Mi', '1G', '1024Mi', '1.1Gi', '2Gi', '4Gi'],
  'ephemeral-storage': ['1Mi', '10M', '100Mi', '200M', '500Mi', '1G', '1Gi', '1500Mi', '2Gi', '3G', '4Gi', '5G'],
};
const GPU = 'example.com/gpu';
const QUOTAS = {
  ...{ cpu: ['1', '2500m', 8], 'requests.cpu': ['1', 4], 'limits.cpu': [2, '6'] },
  ...{ memory: ['1Gi', '5G'], 'requests.memory': ['2Gi', '3000M'], 'limits.memory': ['3Gi', '8Gi'] },
  ...{
    pods: [0, 5, 5, 5],
    'count/pods': [9],
    'requests.ephemeral-storage': ['2Gi'],
    'limits.ephemeral-storage': ['3G'],
  },
  [`requests.${GPU}`]: [1, 2],
};
const COMPUTE = Object.keys(QUOTAS).slice(0, 7);

const object = (apiVersion, kind, metadata, fields) =>
  JSON.parse(JSON.stringify({ apiVersion, kind, metadata, ...fields }));

function rangeItem(random, type, hasDefaults) {
  const item = { type };
  for (const resource of random.some(['cpu', 'memory', 'cpu', 'memory', 'ephemeral-storage'], 2)) {
    const put = (field, share, value) => {
      if (random.chance(share)) item[field] = { ...item[field], [resource]: value };
    };
    const amount = (min, max) => AMOUNTS[resource][random.between(min, max)];
    put('min', 0.35, amount(0, 2));
    put('max', 0.45, amount(9, 11));
    put('maxLimitRequestRatio', 0.2, random.pick([2, '2.5', 4, '1100m']));
    put('defaultRequest', hasDefaults ? 0.6 : 0, amount(3, 4));
    put('default', hasDefaults ? 0.7 : 0, amount(5, 8));
  }
  return item;
}

function quota(random, namespace, classes) {
  const byClass = (operator, values) => ({
    scopeSelector: { matchExpressions: [{ scopeName: 'PriorityClass', operator, values }] },
  });
  const scope = random.pick([
    ...[{}, {}, {}, {}],
    ...['Terminating', 'NotTerminating', 'BestEffort', 'NotBestEffort', 'CrossNamespacePodAffinity'].map((one) => ({
      scopes: [one],
    })),
    ...[byClass('In', random.some(classes, 2)), byClass('NotIn', random.some(classes, 2))],
    ...[byClass('Exists'), byClass('DoesNotExist')],
  ]);
  const isScoped = Object.keys(scope).length > 0;
  const keys = scope.scopes?.[0] === 'BestEffort' ? ['pods'] : random.some(isScoped ? COMPUTE : Object.keys(QUOTAS), 3);
  const hard = Object.fromEntries(keys.map((key) => [key, random.pick(QUOTAS[key])]));
  return object('v1', 'ResourceQuota', { name: 'budget', namespace }, { spec: { hard, ...scope } });
}

function resources(random, share, names = Object.keys(AMOUNTS)) {
  const [requests, limits] = [{}, {}];
  for (const resource of names.filter((one) => random.chance(one === 'ephemeral-storage' ? 0.15 : share))) {
    const low = random.between(0, 7);
    requests[resource] = random.maybe(0.85, random.chance(0.03) ? 0 : AMOUNTS[resource][low]);
    limits[resource] = random.maybe(share, AMOUNTS[resource][Math.min(11, low + random.between(1, 5))]);
  }
  return { requests, limits };
}

function sized(random, name, namespaces, { priorities, runtimes }) {
  const one = workload(random, name, { namespaces, mistakes: 0 });
  const share = random.pick([0, 0.6, 1, 1]);
  const container = (called) => ({ name: called, image: 'app:1', resources: resources(random, share) });
  const containers = random.some(['web', 'app', 'proxy'], 3).map(container);
  if (random.chance(0.1)) containers[0].resources.limits[GPU] = random.between(1, 3);
  const term = { topologyKey: 'zone', ...random.pick([{}, { namespaces: ['other'] }, { namespaceSelector: {} }]) };
  const template = one.kind === 'Pod' ? one : templateIn(one);
  template.metadata.annotations = {};
  template.spec = {
    restartPolicy: template.spec.restartPolicy,
    containers,
    initContainers: random.maybe(
      0.4,
      random
        .some(['setup', 'mesh', 'migrate'], 3)
        .map((called) => ({ ...container(called), restartPolicy: random.maybe(0.4, 'Always') })),
    ),
    resources: random.maybe(0.06, resources(random, 0.8, ['cpu', 'memory'])),
    hostPID: random.maybe(0.05, true),
    [random.pick(['serviceAccountName', 'serviceAccount'])]: random.maybe(
      0.2,
      random.pick(['app', 'app', 'default', 'ap']),
    ),
    priorityClassName: random.maybe(0.3, random.pick([...priorities, ...priorities, 'system-node-critical', 'absent'])),
    priority: random.maybe(0.03, random.pick([0, 100])),
    preemptionPolicy: random.maybe(0.03, random.pick(['Never', 'PreemptLowerPriority'])),
    runtimeClassName: random.maybe(0.2, random.pick([...runtimes, ...runtimes, 'absent'])),
    overhead: random.maybe(0.03, { cpu: random.pick(['0.25', '1']), memory: '120Mi' }),
    nodeSelector: one.kind === 'DaemonSet' ? undefined : random.maybe(0.2, { pool: random.pick(['sandbox', 'main']) }),
    activeDeadlineSeconds: /Job|^Pod$/.test(one.kind) ? random.maybe(0.5, 60) : undefined,
    affinity: random.maybe(0.15, { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } }),
  };
  if (KINDS[one.kind].controller) delete one.spec.volumeClaimTemplates;
  return JSON.parse(JSON.stringify(one));
}

/** The server takes several ranges or quotas in no fixed order, so a namespace has at most one of each. */
export function builtinRound(seed, round, size = 250) {
  const random = seeded(seed * 10_007 + round);
  const namespaces = random.times(25, 25, (index) => `sized-${round}-${index}`);
  const [priorities, runtimes] = [
    ['low', 'high', 'patient'],
    ['plain', 'heavy', 'pinned'],
  ];
  const priority = (name, value, more) => object('scheduling.k8s.io/v1', 'PriorityClass', { name }, { value, ...more });
  const runtime = (name, more) => object('node.k8s.io/v1', 'RuntimeClass', { name }, { handler: name, ...more });
  const state = [
    priority('low', 100, { globalDefault: round % 2 === 0 }),
    priority('high', 1000),
    priority('patient', 10, { preemptionPolicy: 'Never' }),
    runtime('plain'),
    runtime('heavy', { overhead: { podFixed: { cpu: '250m', memory: '120Mi' } } }),
    runtime('pinned', { scheduling: { nodeSelector: { pool: 'sandbox' } } }),
    ...namespaces.flatMap((namespace) => {
      const items = [
        random.maybe(0.8, rangeItem(random, 'Container', true)),
        random.maybe(0.4, rangeItem(random, 'Pod')),
      ];
      const labels = { 'pod-security.kubernetes.io/enforce': 'baseline' };
      return [
        object('v1', 'Namespace', { name: namespace, labels }),
        object('v1', 'ServiceAccount', { name: 'app', namespace }),
        random.maybe(
          0.6,
          object('v1', 'LimitRange', { name: 'sizes', namespace }, { spec: { limits: items.filter(Boolean) } }),
        ),
        random.maybe(0.65, quota(random, namespace, priorities)),
      ].filter(Boolean);
    }),
  ];
  const workloads = random.times(size, size, (index) =>
    sized(random, `w-${round}-${index}`, namespaces, { priorities, runtimes }),
  );
  return { state, workloads };
}

/** Deployments that together may exceed the quota of a namespace each. */
export function crowdedRound(seed, round, size = 12) {
  const random = seeded(seed * 10_007 + round);
  const made = random.times(size, size, (index) => {
    const name = `crowded-${round}-${index}`;
    const hard = { 'requests.cpu': random.pick(['1', '2500m']), 'limits.memory': random.pick(['2Gi', '5G']), pods: 5 };
    const pick = (resource) => AMOUNTS[resource][random.between(0, 7)];
    const asked = { requests: { cpu: pick('cpu') }, limits: { memory: pick('memory') } };
    const labels = { workload: name };
    const template = {
      metadata: { labels },
      spec: { containers: [{ name: 'app', image: 'app:1', resources: asked }] },
    };
    const spec = { replicas: random.between(2, 7), selector: { matchLabels: labels }, template };
    return [
      object('v1', 'Namespace', { name }),
      object('v1', 'ResourceQuota', { name: 'budget', namespace: name }, { spec: { hard } }),
      object('apps/v1', 'Deployment', { name, namespace: name }, { spec }),
    ];
  });
  return { state: made.flatMap((three) => three.slice(0, 2)), workloads: made.map((three) => three[2]) };
}
