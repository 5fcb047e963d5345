// Follows Strimzi 1.2: {Baseline,Restricted}PodSecurityProvider.java, and KafkaCluster, KafkaPool, KafkaConnectCluster and
// EntityOperator in cluster-operator/src/main/java/io/strimzi/operator/cluster/model/.

import { stringAt } from '../../base/json.ts';
import { type Addon, type Shown, variable } from '../addons/addon.ts';
import { ABSENT, built, type Draft, type Field, fieldIn } from '../fields/field.ts';
import { orElse } from '../fields/merge.ts';
import type { Workload } from '../pod-source.ts';
import { RESTRICTED } from './contexts.ts';
import { lookedUp, type Model, type PodDraft, type Resource } from './model.ts';

const GROUP = 'kafka.strimzi.io';
const PROVIDER = 'STRIMZI_POD_SECURITY_PROVIDER_CLASS';

function providerIn(container: Field): Shown {
  const provider = variable(container, PROVIDER);
  const builtIn = /^io\.strimzi\..*\.(Baseline|Restricted)PodSecurityProvider$/.exec(provider?.text ?? '')?.[1];
  return { provider: builtIn ? provider?.as(builtIn) : provider };
}

const addon: Addon = {
  name: 'strimzi',
  title: 'Strimzi',
  version: '1.2',
  home: { namespace: 'kafka', serviceAccount: 'strimzi-cluster-operator' },
  image: /strimzi\/operator[:@]/,
  settings: {
    provider: {
      type: ['baseline', 'restricted'],
      about: `Strimzi's ${PROVIDER}`,
      fallback: 'baseline',
      others: ['restricted'],
    },
  },
  container: providerIn,
  chart: {
    name: /^strimzi-kafka-operator$/,
    publisher: /strimzi/,
    read: (values) => providerIn(built({ env: values.at('extraEnvs') })),
  },
};

interface Parts {
  /** Gives one object of the `template`, by its key. */
  template(key: string): Field;
  account: string;
  /** Each container's name, with the key of its template. */
  containers: Record<string, string>;
  hasInit?: boolean;
  storage?: Field;
}

/** A context that is written replaces the provider's. */
function strimziPod({ template, account, containers, hasInit, storage }: Parts, { settings, around }: Resource): Draft {
  const provided = settings.get('provider').text === 'restricted' ? RESTRICTED : undefined;
  const container = (name: string, key: string): Draft =>
    template(key).with({ name, securityContext: orElse(template(key).at('securityContext'), provided) });
  const isPersistent = JSON.stringify(storage?.value ?? '').includes('persistent-claim');
  const pod = template('pod');
  return {
    metadata: pod.at('metadata'),
    spec: {
      ...pod.pick('hostUsers', 'volumes'),
      serviceAccountName: account,
      securityContext: orElse(
        pod.at('securityContext'),
        isPersistent && !around.openshift ? { fsGroup: 0 } : undefined,
      ),
      initContainers: [Boolean(hasInit) && container('kafka-init', 'initContainer')],
      containers: Object.entries(containers).map(([name, key]) => container(name, key)),
    },
  };
}

function hasRack(spec: Field): boolean {
  return spec.at('rack', 'topologyKey').isSet;
}

function nodePods(cluster: string, kafka: Field, pool: Workload | undefined, resource: Resource): PodDraft {
  const own = pool ? fieldIn(pool.manifest).at('spec') : ABSENT;
  const isBroker = !pool || own.at('roles').items.some(({ text }) => text === 'broker');
  const hasNodePort = kafka.at('listeners').items.some((one) => one.at('type').text === 'nodeport');
  const parts = {
    // A pool's object replaces the Kafka's whole, whatever it holds.
    template: (key: string) => orElse(own.at('template', key), kafka.at('template', key)),
    account: `${cluster}-kafka`,
    containers: { kafka: 'kafkaContainer' },
    hasInit: isBroker && (hasRack(kafka) || hasNodePort),
    storage: (pool ? own : kafka).at('storage'),
  };
  const name = pool?.manifest.name;
  return {
    pod: strimziPod(parts, resource),
    through: 'Pod',
    role: name && `pool "${name}"`,
    name: `${cluster}-${name ?? 'kafka'}`,
  };
}

/** What else a Kafka can run, by its key in the spec. */
const COMPANIONS: Record<string, { suffix: string; through: PodDraft['through']; containers: Record<string, string> }> =
  {
    zookeeper: { suffix: 'zookeeper', through: 'Pod', containers: { zookeeper: 'zookeeperContainer' } },
    cruiseControl: {
      suffix: 'cruise-control',
      through: 'Deployment',
      containers: { 'cruise-control': 'cruiseControlContainer' },
    },
    kafkaExporter: { suffix: 'kafka-exporter', through: 'Deployment', containers: { 'kafka-exporter': 'container' } },
    entityOperator: {
      suffix: 'entity-operator',
      through: 'Deployment',
      containers: { 'topic-operator': 'topicOperatorContainer', 'user-operator': 'userOperatorContainer' },
    },
  };

function clusterOfPool({ value }: Pick<Field, 'value'>): string | undefined {
  return stringAt(value, 'metadata', 'labels', 'strimzi.io/cluster');
}

function kafkaPods(resource: Resource): PodDraft[] {
  const { name, namespace, spec, around } = resource;
  const pools = around
    .all(`${GROUP}/KafkaNodePool`, namespace)
    .filter(({ manifest }) => clusterOfPool(manifest) === name);
  const companions = Object.entries(COMPANIONS).flatMap(([key, { suffix, through, containers }]): PodDraft[] => {
    const own = spec.at(key);
    const wanted = Object.entries(containers).filter(
      ([, template]) => key !== 'entityOperator' || own.at(template.replace('Container', '')).isSet,
    );
    if (!own.isSet || wanted.length === 0) return [];
    const account = `${name}-${suffix}`;
    const parts = {
      template: (part: string) => own.at('template', part),
      account,
      containers: Object.fromEntries(wanted),
      storage: own.at('storage'),
    };
    return [{ pod: strimziPod(parts, resource), through, role: key, name: account, anchor: own }];
  });
  return [
    ...(pools.length > 0 ? pools : [undefined]).map((pool) => nodePods(name, spec.at('kafka'), pool, resource)),
    ...companions,
  ];
}

/** A pool is judged with its Kafka, and alone only where the scan lacks that. */
function poolPods(resource: Resource): PodDraft[] {
  const { name, namespace, object, around } = resource;
  const cluster = clusterOfPool(object) ?? '';
  if (around.find(`${GROUP}/Kafka`, namespace, cluster)) return [];
  const pool = around.find(`${GROUP}/KafkaNodePool`, namespace, name);
  return [{ ...nodePods(cluster, ABSENT, pool, resource), role: undefined, unseen: 'unwritten' }];
}

const CLIENTS: Record<string, { suffix: string; through: PodDraft['through']; template: string }> = {
  KafkaConnect: { suffix: 'connect', through: 'Pod', template: 'connectContainer' },
  KafkaMirrorMaker2: { suffix: 'mirrormaker2', through: 'Pod', template: 'connectContainer' },
  KafkaBridge: { suffix: 'bridge', through: 'Deployment', template: 'bridgeContainer' },
};

function pods(resource: Resource): PodDraft[] {
  const { kind, spec } = resource;
  const client = CLIENTS[kind];
  if (!client) return kind === 'Kafka' ? kafkaPods(resource) : poolPods(resource);
  if (spec.at('build').isSet) resource.unpredictable();
  const name = `${resource.name}-${client.suffix}`;
  const parts = {
    template: (key: string) => spec.at('template', key),
    account: name,
    containers: { [name]: client.template },
    hasInit: hasRack(spec),
  };
  return [{ pod: strimziPod(parts, resource), through: client.through, name }];
}

export const strimziModel: Model = {
  addon,
  group: GROUP,
  kinds: ['Kafka', 'KafkaNodePool', ...Object.keys(CLIENTS)],
  reads: lookedUp(GROUP, 'Kafka', 'KafkaNodePool'),
  pods,
};
