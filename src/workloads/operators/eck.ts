// Follows ECK 3.5, in pkg/controller/: elasticsearch/{nodespec/podspec.go,securitycontext/}, kibana/{pod,securitycontext}.go,
// beat/common/pod.go, agent/pod.go and common/defaults/pod_template.go.

import { LIST_END } from '../../base/json.ts';
import { type Addon, configMap, isAtLeast, versionIn } from '../addons/addon.ts';
import { embedded } from '../fields/embedded.ts';
import { ABSENT, built, type Draft, type Field } from '../fields/field.ts';
import { merged, orElse } from '../fields/merge.ts';
import {
  CONFINED,
  DROP_ALL,
  NO_ESCALATION,
  NON_ROOT,
  ports,
  READ_ONLY,
  RUNTIME_DEFAULT,
  UNPRIVILEGED,
} from './contexts.ts';
import type { Model, PodDraft, Resource } from './model.ts';

const FLAG = 'set-default-security-context';

const addon: Addon = {
  name: 'eck',
  title: 'ECK',
  version: '3.5',
  previous: '3.3',
  image: /[/"' ]eck-operator(?:-ubi|-fips)*[:@]/,
  settings: { [FLAG]: { type: ['auto-detect', 'true', 'false'], about: `ECK's ${FLAG}`, fallback: 'auto-detect' } },
  objects: [
    {
      kind: configMap(/\beck\.yaml\b/),
      read: (object) =>
        object.at('data', 'eck.yaml').isSet ? embedded(object.at('data', 'eck.yaml'))?.pick(FLAG) : undefined,
    },
  ],
  chart: {
    name: /^eck-operator$/,
    publisher: /elastic/,
    read: (values) => ({ [FLAG]: values.at('config', 'setDefaultSecurityContext') }),
  },
};

/** What ECK adds to a template. Each context applies only where there is none. */
interface Defaults {
  container: string;
  ports?: number[];
  init?: string[];
  podContext?: Draft;
  context?: Draft;
  /** Init containers that come too late to be given the context. */
  lateInit?: Draft[];
  volumes?: Draft[];
}

function withDefaults(
  template: Field,
  { container, ports: own = [], init = [], podContext, context, lateInit = [], volumes = [] }: Defaults,
): Field {
  const spec = template.at('spec');
  const completed = (list: string, ours: Draft[]): Field[] =>
    merged(ours, spec.at(list)).items.map((one) =>
      one.with({ securityContext: orElse(one.at('securityContext'), context) }),
    );
  const [main = ABSENT, ...others] = completed('containers', [{ name: container, ports: ports(...own) }]);
  const place = spec.at('containers').items.findIndex((one) => one.at('name').text === container);
  return template.with({
    spec: spec.with({
      securityContext: orElse(spec.at('securityContext'), podContext),
      initContainers: [
        ...completed(
          'initContainers',
          init.map((name) => ({ name })),
        ),
        ...lateInit,
      ],
      // Its own container keeps the place that the template gives it, and else comes last.
      containers: others.toSpliced(place < 0 ? others.length : place, 0, main),
      volumes: [...spec.at('volumes').items, ...volumes],
    }),
  });
}

function isStack({ spec }: Resource, least: string): boolean {
  return isAtLeast(versionIn(`${spec.at('version').value}`) ?? least, least);
}

function setsDefaults({ settings, around }: Resource): boolean {
  const flag = settings.get(FLAG).text;
  return flag === 'true' || (flag === 'auto-detect' && !around.openshift);
}

function defaultPodContext({ settings }: Resource): Draft {
  return { fsGroup: 1000, ...(settings.since('3.4') && RUNTIME_DEFAULT) };
}

/** A node set with no claim gets one for its data. */
function hasDataVolume(nodeSet: Field): boolean {
  const claims = nodeSet.at('volumeClaimTemplates').items.map((one) => one.at('metadata', 'name').text);
  const name = 'elasticsearch-data';
  return (
    claims.length === 0 ||
    claims.includes(name) ||
    nodeSet.at('podTemplate', 'spec', 'volumes').named(name) !== undefined
  );
}

function elasticsearchPods(resource: Resource): PodDraft[] {
  const { name, spec, settings } = resource;
  const hardened = {
    ...NO_ESCALATION,
    ...UNPRIVILEGED,
    ...(isStack(resource, '8.0') && DROP_ALL),
    ...(isStack(resource, '8.8') && NON_ROOT),
  };
  const keystore = spec.at('secureSettings').items.length > 0 ? ['elastic-internal-init-keystore'] : [];
  const defaults = {
    container: 'elasticsearch',
    ports: [9200, 9300],
    init: ['elastic-internal-init-filesystem', ...keystore, 'elastic-internal-suspend'],
    podContext: isStack(resource, '8.0') && setsDefaults(resource) ? defaultPodContext(resource) : undefined,
  };
  return spec.at('nodeSets').items.map((nodeSet) => ({
    pod: withDefaults(nodeSet.at('podTemplate'), {
      ...defaults,
      context: settings.since('2.8') ? { ...hardened, readOnlyRootFilesystem: hasDataVolume(nodeSet) } : undefined,
    }),
    through: 'StatefulSet',
    role: `node set "${nodeSet.at('name').text}"`,
    name: `${name}-es-${nodeSet.at('name').text}`,
    anchor: nodeSet,
  }));
}

function kibanaPods(resource: Resource): PodDraft[] {
  const { name, spec, settings } = resource;
  const isHardened = settings.since('2.16') && setsDefaults(resource) && isStack(resource, '7.10');
  const keystore = 'elastic-internal-init-keystore';
  const init = spec.at('podTemplate', 'spec', 'initContainers');
  const needsKeystore = spec.at('secureSettings').items.length > 0 && !init.named(keystore);
  const pod = withDefaults(spec.at('podTemplate'), {
    container: 'kibana',
    ports: [5601],
    init: [settings.since('2.16') ? 'elastic-internal-init' : 'elastic-internal-init-config'],
    podContext: isHardened ? defaultPodContext(resource) : undefined,
    context: isHardened ? { ...CONFINED, ...UNPRIVILEGED, ...READ_ONLY, runAsUser: 1000, runAsGroup: 1000 } : undefined,
    // The second place keeps its new entry apart from the first init container's.
    lateInit: needsKeystore
      ? merged([{ name: '' }, { name: keystore, securityContext: UNPRIVILEGED }], init).items.slice(1, 2)
      : [],
  });
  return [{ pod, through: 'Deployment', name: `${name}-kb` }];
}

const FORMS = { daemonSet: 'DaemonSet', deployment: 'Deployment', statefulSet: 'StatefulSet' } as const;

/** A Beat or an Agent keeps its state on the node, unless the template has a volume of that name. */
function shipperPods(resource: Resource): PodDraft[] {
  const { kind, name, namespace, spec } = resource;
  const type = kind === 'Beat' ? (spec.at('type').text ?? 'beat') : 'agent';
  const volume = `${kind.toLowerCase()}-data`;
  const path =
    kind === 'Beat'
      ? `/var/lib/${namespace}/${name}/${type}-data`
      : `/var/lib/elastic-agent/${namespace}/${name}/state`;
  return Object.entries(FORMS).flatMap(([key, through]): PodDraft[] => {
    const form = spec.at(key);
    if (!form.isSet) return [];
    const volumes = form.at('podTemplate', 'spec', 'volumes');
    const isClaimed = form.at('volumeClaimTemplates').items.some((one) => one.at('metadata', 'name').text === volume);
    const { address } = volumes.at(LIST_END).route([]);
    const removal = address && { ...address, value: { name: volume, emptyDir: {} } };
    const isAdded = !volumes.named(volume) && !isClaimed && (kind === 'Beat' || isStack(resource, '7.15'));
    const own = built({ name: volume, hostPath: { path } }).noting(() => ({ removal }));
    const pod = withDefaults(form.at('podTemplate'), { container: type, volumes: [isAdded && own] });
    return [{ pod, through, name: kind === 'Beat' ? `${name}-beat-${type}` : `${name}-agent`, anchor: form }];
  });
}

/** ECK's defaults for these were not read, so only what is written counts. */
function templatePods(suffix: string, through: PodDraft['through']): Model['pods'] {
  return ({ name, spec }) => [{ pod: spec.at('podTemplate'), through, name: `${name}-${suffix}`, unseen: 'unwritten' }];
}

function eckModel(group: string, kind: string, pods: Model['pods']): Model {
  return { addon, group: `${group}.k8s.elastic.co`, kinds: [kind], pods };
}

export const ECK_MODELS: readonly Model[] = [
  eckModel('elasticsearch', 'Elasticsearch', elasticsearchPods),
  eckModel('kibana', 'Kibana', kibanaPods),
  eckModel('beat', 'Beat', shipperPods),
  eckModel('agent', 'Agent', shipperPods),
  eckModel('logstash', 'Logstash', templatePods('ls', 'StatefulSet')),
  eckModel('apm', 'ApmServer', templatePods('apm-server', 'Deployment')),
];
