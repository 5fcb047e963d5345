// Custom resources whose pods always need the node. Only that need is predicted; the rest of their pods is not judged.

import type { JsonObject } from '../../base/json.ts';
import { operatorNamed } from '../addons/addon.ts';
import type { Field } from '../fields/field.ts';
import { DROP_ALL, RESTRICTED, RESTRICTED_POD } from './contexts.ts';
import type { Model, PodDraft } from './model.ts';

interface NodeKind {
  group: string;
  kind: string;
  operator: [name: string, title: string];
  through: PodDraft['through'];
  container: string;
  isPrivileged?: boolean;
  hostPath?: string;
  hostNamespaces?: JsonObject;
  /** When it makes no such pod. */
  unless?(spec: Field): boolean;
}

const NODE_KINDS: readonly NodeKind[] = [
  {
    group: 'ceph.rook.io',
    kind: 'CephCluster',
    operator: ['rook', 'Rook'],
    through: 'Deployment',
    container: 'osd',
    isPrivileged: true,
    hostPath: '/var/lib/rook',
    unless: (spec) => spec.at('external', 'enable').value === true,
  },
  {
    group: 'upgrade.cattle.io',
    kind: 'Plan',
    operator: ['system-upgrade', 'the system-upgrade controller'],
    through: 'Job',
    container: 'upgrade',
    isPrivileged: true,
    hostPath: '/',
    hostNamespaces: { hostIPC: true, hostNetwork: true, hostPID: true },
  },
  {
    group: 'kubevirt.io',
    kind: 'KubeVirt',
    operator: ['kubevirt', 'KubeVirt'],
    through: 'DaemonSet',
    container: 'virt-handler',
    isPrivileged: true,
    hostPath: '/var/lib/kubelet',
    hostNamespaces: { hostPID: true },
  },
  {
    group: 'core.libopenstorage.org',
    kind: 'StorageCluster',
    operator: ['portworx', 'Portworx'],
    through: 'DaemonSet',
    container: 'portworx',
    hostPath: '/etc/pwx',
    hostNamespaces: { hostNetwork: true },
  },
  {
    group: 'datadoghq.com',
    kind: 'DatadogAgent',
    operator: ['datadog-operator', 'the Datadog operator'],
    through: 'DaemonSet',
    container: 'agent',
    hostPath: '/proc',
    unless: (spec) => spec.at('override', 'nodeAgent', 'disabled').value === true,
  },
  {
    group: 'nfd.kubernetes.io',
    kind: 'NodeFeatureDiscovery',
    operator: ['node-feature-discovery', 'Node Feature Discovery'],
    through: 'DaemonSet',
    container: 'nfd-worker',
    hostPath: '/sys',
  },
];

/** The pod has no fault but those that the table names. Operators bring their own PSPs and SCCs. */
function draftOf({ through, container, isPrivileged, hostPath, hostNamespaces }: NodeKind): PodDraft {
  const securityContext = isPrivileged ? { ...RESTRICTED_POD, ...DROP_ALL, privileged: true } : RESTRICTED;
  const volumes = hostPath ? [{ name: 'host', hostPath: { path: hostPath } }] : [];
  const spec = { ...hostNamespaces, containers: [{ name: container, securityContext }], volumes };
  return { pod: { spec }, through, unseen: 'policy' };
}

export const NODE_MODELS: readonly Model[] = NODE_KINDS.map((entry) => ({
  addon: operatorNamed(...entry.operator),
  group: entry.group,
  kinds: [entry.kind],
  pods({ spec, unpredictable }) {
    unpredictable();
    return entry.unless?.(spec) ? [] : [draftOf(entry)];
  },
}));
