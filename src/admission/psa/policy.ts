// Decides a namespace's levels, and whether a pod is exempt.

import type { Cluster } from '../../cluster/cluster.ts';
import { addressOf, type Definition } from '../../cluster/definitions.ts';
import { type Level, type Mode, PSA_PREFIX, strictness } from '../../cluster/levels.ts';
import { labelPath } from '../../cluster/namespace.ts';
import { ENFORCING_OPENSHIFT } from '../../cluster/openshift.ts';
import type { Cause } from '../violation.ts';
import type { Standard } from './evaluate.ts';

/** The standard that one mode applies in a namespace, and why. */
export interface ModePolicy extends Standard {
  setBy: 'label' | 'label-syncer' | 'default';
  /** The level is a default that podgate only assumes. */
  isAssumed?: boolean;
  reason: string;
  causes: Cause[];
}

export type NamespacePolicy = Record<Mode, ModePolicy>;

const VERBS: Record<Mode, string> = { enforce: 'enforces', warn: 'warns at', audit: 'audits at' };

/** What OpenShift's label syncer writes, given the level that the namespace's SCCs come to. */
function syncedStandard({ platform, psa }: Cluster, mode: Mode, synced: Level | undefined): Standard | undefined {
  const release = platform.openshift ?? 0;
  if (!synced || (mode === 'enforce' && (release < ENFORCING_OPENSHIFT || psa.forced))) return undefined;
  return { level: synced, version: release >= 17 ? 'latest' : 'v1.24' };
}

function modePolicy(
  cluster: Cluster,
  name: string,
  namespace: Definition<'namespace'> | undefined,
  mode: Mode,
  synced: Level | undefined,
): ModePolicy {
  const { except } = cluster.psa;
  const { defaults, source, address, isAssumed } = except?.namespaces.includes(name) ? except.config : cluster.psa;
  const labels = namespace?.content.psa ?? {};
  const planned = mode === 'enforce' ? cluster.psa.planned?.get(name) : undefined;
  const version = labels[`${mode}-version`] ?? defaults[`${mode}-version`] ?? 'latest';
  if (planned) return { level: planned, version, setBy: 'label', reason: 'the next level', causes: [] };
  const overwrites = (cluster.platform.openshift ?? 0) <= 13 || namespace?.content.labelSync === 'true';
  const written = labels[mode] && !overwrites ? undefined : syncedStandard(cluster, mode, synced);
  if (written)
    return {
      ...written,
      setBy: 'label-syncer',
      reason: "set by OpenShift's label syncer from the SCCs usable in the namespace",
      causes: [],
    };
  const level = labels[mode] ?? defaults[mode] ?? 'privileged';
  const causes = [mode, `${mode}-version` as const].flatMap((key): Cause[] => {
    const label = labels[key] && addressOf(namespace, labelPath(PSA_PREFIX + key));
    const note = key === mode ? `namespace "${name}" ${VERBS[mode]} ${level}` : `the policy version is ${version}`;
    return label && (key === mode || version !== 'latest') ? [{ address: label, note }] : [];
  });
  if (labels[mode])
    return { level, version, setBy: 'label', reason: `the ${mode} label of namespace "${name}"`, causes };
  const unlabelled = addressOf(namespace, ['metadata', 'labels']);
  if (address && mode === 'enforce') causes.push({ address, note: `the cluster enforces ${level} by default` });
  if (unlabelled && mode === 'enforce')
    causes.push({ address: unlabelled, note: `namespace "${name}" has no enforce label` });
  return {
    level,
    version,
    setBy: 'default',
    isAssumed,
    reason: `${source}, as namespace "${name}" ${namespace ? `has no ${mode} label` : 'is not in the scan'}`,
    causes,
  };
}

/** Each of the six settings falls back to the cluster's default on its own. */
export function namespacePolicy(
  cluster: Cluster,
  name: string,
  namespace: Definition<'namespace'> | undefined,
  synced?: Level,
): NamespacePolicy {
  const policyOf = (mode: Mode): ModePolicy => modePolicy(cluster, name, namespace, mode, synced);
  const enforce = policyOf('enforce');
  const warn = policyOf('warn');
  const labels = namespace?.content.psa ?? {};
  const follows =
    cluster.platform.server.minor >= 26 &&
    !labels.warn &&
    !synced &&
    strictness(labels.enforce) > strictness(warn.level);
  const version = labels['warn-version'] ?? enforce.version;
  return { enforce, warn: follows ? { ...enforce, version } : warn, audit: policyOf('audit') };
}

/** Why a pod skips all three modes, if it does. */
export function exemption(
  { psa }: Cluster,
  namespace: string,
  creator: string,
  runtimeClass: string | undefined,
): string | undefined {
  const { namespaces, usernames, runtimeClasses } = psa.exemptions;
  if (namespaces.includes(namespace)) return `namespace "${namespace}" is exempt`;
  if (creator && usernames.includes(creator)) return `the pod's creator, ${creator}, is exempt`;
  return runtimeClass && runtimeClasses.includes(runtimeClass)
    ? `runtime class "${runtimeClass}" is exempt`
    : undefined;
}
