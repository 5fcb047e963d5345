// Follows CloudNativePG 1.30: pkg/specs/{pods,containers,jobs}.go and pkg/specs/pgbouncer/deployments.go.

import type { Addon } from '../addons/addon.ts';
import type { AddonSettings } from '../addons/settings.ts';
import { ABSENT, type Draft, type Field, fieldIn } from '../fields/field.ts';
import { jsonPatched } from '../fields/json-patch.ts';
import { merged, orElse } from '../fields/merge.ts';
import { CONFINED, NON_ROOT, READ_ONLY, RUNTIME_DEFAULT, UNPRIVILEGED } from './contexts.ts';
import { lookedUp, type Model, type PodDraft, type Resource, uncertainty } from './model.ts';

const GROUP = 'postgresql.cnpg.io';

const addon: Addon = {
  name: 'cloudnative-pg',
  title: 'CloudNativePG',
  version: '1.30',
  home: { namespace: 'cnpg-system', serviceAccount: 'cnpg-manager' },
  image: /[/"' ]cloudnative-pg[:@]/,
};

/** Each default applies where that one field is unset. */
function completed(written: Field, defaults: Record<string, Draft>): Field {
  return written.with(
    Object.fromEntries(Object.entries(defaults).map(([key, value]) => [key, orElse(written.at(key), value)])),
  );
}

function seccompOf(cluster: Field, settings: AddonSettings): Field {
  return orElse(cluster.at('seccompProfile'), settings.since('1.18') ? RUNTIME_DEFAULT.seccompProfile : undefined);
}

function containerContext(cluster: Field, settings: AddonSettings): Field {
  const defaults = {
    ...CONFINED,
    ...NON_ROOT,
    ...UNPRIVILEGED,
    ...READ_ONLY,
    seccompProfile: seccompOf(cluster, settings),
  };
  return completed(settings.since('1.28') ? cluster.at('securityContext') : ABSENT, defaults);
}

function podContext({ spec, settings }: Resource): Field {
  const group = orElse(spec.at('postgresGID'), 26);
  const kept = {
    runAsUser: orElse(spec.at('postgresUID'), 26),
    runAsGroup: group,
    seccompProfile: seccompOf(spec, settings),
  };
  const written = settings.since('1.28') ? spec.at('podSecurityContext') : ABSENT;
  return written.isSet ? completed(written, kept) : orElse(written, { ...kept, ...NON_ROOT, fsGroup: group });
}

function clusterPods(resource: Resource): PodDraft[] {
  const { name, object, spec, settings, around } = resource;
  const securityContext = containerContext(spec, settings);
  const podWith = (container: string): Draft => ({
    metadata: spec.at('inheritedMetadata'),
    spec: {
      serviceAccountName: orElse(spec.at('serviceAccountName'), name),
      securityContext: around.openshift ? undefined : podContext(resource),
      initContainers: [{ name: 'bootstrap-controller', securityContext }],
      containers: [{ name: container, securityContext }],
    },
  });
  const instance = jsonPatched(podWith('postgres'), object.at('metadata', 'annotations', 'cnpg.io/podPatch'));
  if (!instance || spec.at('plugins').items.length > 0) resource.unpredictable();
  const bootstrap = spec.at('bootstrap');
  const role = bootstrap.at('recovery').isSet
    ? 'full-recovery'
    : bootstrap.at('pg_basebackup').isSet
      ? 'pgbasebackup'
      : 'initdb';
  const uncertainties = [!instance && uncertainty('cnpg.io/podPatch, which podgate cannot follow')];
  const jobs = ['initdb', 'join', 'import', 'pgbasebackup', 'full-recovery', 'snapshot-recovery'];
  return [
    { pod: instance ?? podWith('postgres'), through: 'Pod', name, uncertainties },
    { pod: podWith(role), through: 'Job', role: `the ${role} Job`, name: jobs.map((job) => `${name}-*-${job}`) },
  ];
}

/** The operator overwrites the template's account, its pod context and the contexts of its own two containers. */
function poolerPods({ name, namespace, spec, settings, around }: Resource): PodDraft[] {
  const found = around.find(`${GROUP}/Cluster`, namespace, spec.at('cluster', 'name').text ?? '');
  const cluster = found ? fieldIn(found.manifest).at('spec') : ABSENT;
  const template = spec.at('template', 'spec');
  const overwritten = (list: string, own: string): Draft =>
    merged([{ name: own }], template.at(list)).items.map((item, index) =>
      index === 0 ? item.with({ securityContext: containerContext(cluster, settings) }) : item,
    );
  const context = {
    ...NON_ROOT,
    runAsUser: 998,
    runAsGroup: 996,
    fsGroup: 996,
    seccompProfile: seccompOf(cluster, settings),
  };
  const pod = spec.at('template').with({
    spec: template.with({
      serviceAccountName: orElse(spec.at('serviceAccountName'), name),
      securityContext: around.openshift ? undefined : context,
      initContainers: overwritten('initContainers', 'bootstrap-controller'),
      containers: overwritten('containers', 'pgbouncer'),
    }),
  });
  return [{ pod, through: 'Deployment', name }];
}

export const cloudNativePgModel: Model = {
  addon,
  group: GROUP,
  kinds: ['Cluster', 'Pooler'],
  reads: lookedUp(GROUP, 'Cluster'),
  pods: (resource) => (resource.kind === 'Pooler' ? poolerPods(resource) : clusterPods(resource)),
};
