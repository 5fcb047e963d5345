import { CLAIM, MISTAKES, TRAITS } from './traits.ts';

/** Every built-in kind that holds a pod, and the account that creates it. */
export const KINDS = {
  Pod: { apiVersion: 'v1' },
  PodTemplate: { apiVersion: 'v1' },
  ReplicationController: { apiVersion: 'v1', controller: 'replication-controller' },
  ReplicaSet: { apiVersion: 'apps/v1', controller: 'replicaset-controller' },
  Deployment: { apiVersion: 'apps/v1', controller: 'replicaset-controller' },
  StatefulSet: { apiVersion: 'apps/v1', controller: 'statefulset-controller' },
  DaemonSet: { apiVersion: 'apps/v1', controller: 'daemon-set-controller' },
  Job: { apiVersion: 'batch/v1', controller: 'job-controller' },
  CronJob: { apiVersion: 'batch/v1', controller: 'job-controller' },
};

export function templateIn({ template, spec }) {
  return template ?? spec.template ?? spec.jobTemplate.spec.template;
}

const STARTS = {
  plain: () => undefined,
  windows: (spec) => Object.assign(spec, { os: { name: 'windows' }, securityContext: { runAsNonRoot: true } }),
  hardened(spec, containers, random) {
    for (const { securityContext } of containers) {
      Object.assign(securityContext, { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } });
    }
    for (const shared of [{ runAsNonRoot: true }, { seccompProfile: { type: 'RuntimeDefault' } }]) {
      for (const { securityContext } of random.chance(0.6) ? [spec] : containers)
        Object.assign(securityContext, shared);
    }
  },
};

function podTemplate(random, name, { hardened, mistakes }) {
  const named = (names) => names.map((one) => ({ name: one, image: 'app:1', securityContext: {} }));
  const spec = {
    securityContext: {},
    initContainers: random.maybe(0.3, named(random.some(['setup', 'migrate'], 2))),
    containers: named(random.some(['web', 'app', 'proxy'], 3)),
  };
  const [annotations, containers] = [{}, [...(spec.initContainers ?? []), ...spec.containers]];
  STARTS[random.chance(0.06) ? 'windows' : random.chance(hardened) ? 'hardened' : 'plain'](spec, containers, random);
  const traits = random.times(0, random.pick([1, 2, 4, 8]), () => random.pick(TRAITS));
  for (const trait of [...traits, ...(random.chance(mistakes) ? [random.pick(MISTAKES)] : [])]) {
    const container = random.pick(containers);
    const [own, whole] = [container.securityContext, spec.securityContext];
    trait({ random, spec, annotations, containers, container, own, whole, either: random.pick([own, whole]) });
  }
  for (const holder of [spec, ...containers]) {
    if (Object.keys(holder.securityContext).length === 0 && random.chance(0.8)) delete holder.securityContext;
  }
  return { metadata: { labels: { workload: name }, annotations }, spec };
}

function fieldsOf(kind, template, random) {
  const selector = { matchLabels: template.metadata.labels };
  const job = { template: { ...template, spec: { ...template.spec, restartPolicy: 'Never' } } };
  const claims = random.some(['data', 'volume-9', 'volume-8'], 2).map((name) => ({ metadata: { name }, spec: CLAIM }));
  return (
    {
      Pod: template,
      PodTemplate: { template },
      ReplicationController: { spec: { template } },
      StatefulSet: {
        spec: { selector, template, serviceName: 'app', volumeClaimTemplates: random.maybe(0.6, claims) },
      },
      Job: { spec: job },
      CronJob: { spec: { schedule: '0 0 * * *', jobTemplate: { spec: job } } },
    }[kind] ?? { spec: { selector, template } }
  );
}

/** `hardened` and `mistakes` are shares: of pods that start out restricted, and of those given a mistake. */
export function workload(random, name, { namespaces, accounts = [undefined], hardened = 0.6, mistakes = 0.12 }) {
  const [kind, template] = [random.pick(Object.keys(KINDS)), podTemplate(random, name, { hardened, mistakes })];
  template.spec[random.chance(0.9) ? 'serviceAccountName' : 'serviceAccount'] = random.pick(accounts);
  const { metadata, ...fields } = fieldsOf(kind, template, random);
  const namespace = random.pick(namespaces);
  const object = { apiVersion: KINDS[kind].apiVersion, kind, metadata: { ...metadata, name, namespace }, ...fields };
  return JSON.parse(JSON.stringify(object));
}
