// Decides what admission knows of a request: its namespace, its account, and the policies that it may use.

import { type Cluster, policyEngineOf } from '../cluster/cluster.ts';
import type { Definition } from '../cluster/definitions.ts';
import { type Namespace, UNKNOWN_NAMESPACE } from '../cluster/namespace.ts';
import type { Conflict, Grant, View } from '../cluster/view.ts';
import { type Identity, type PolicyEngine, serviceAccountIdentity } from '../kube/rbac.ts';
import { type NamespacePolicy, namespacePolicy } from './psa/policy.ts';
import { syncedLevel } from './scc/label-sync.ts';

/** Who asks for a pod, and where. */
export interface Requester {
  namespace: string;
  account: string;
  /** Undefined for whoever applies the object. */
  creator: Identity | undefined;
}

/** Everything outside a pod that decides its verdict. */
export interface AdmissionContext {
  cluster: Cluster;
  view: View;
  request: Requester;
  creator: Identity;
  definition: Definition<'namespace'> | undefined;
  namespace: Namespace;
  psa: NamespacePolicy;
  automount: boolean;
  /** The engine that runs before PSA, if any. */
  engine: PolicyEngine | undefined;
  usable: Map<string, Grant>;
  conflicts: Conflict[];
}

const PRIVILEGED_ON_OPENSHIFT = ['default', 'kube-system', 'kube-public'];

function namespaceOf(view: View, name: string, definition: Definition<'namespace'> | undefined): Namespace {
  if (!definition) return UNKNOWN_NAMESPACE;
  // Applying a Namespace leaves the ranges that OpenShift has given it.
  const live = view.state
    .named('namespace', definition.key)
    .find(({ definedIn, manifest }) => definedIn === 'snapshot' && manifest.name === name);
  const { content } = definition;
  return live && content.allocation.uids === undefined ? { ...content, allocation: live.content.allocation } : content;
}

/** From 4.14 OpenShift labels its three run-level namespaces privileged itself. */
function withPlatformLabels(cluster: Cluster, name: string): Cluster {
  if ((cluster.platform.openshift ?? 0) < 14 || !PRIVILEGED_ON_OPENSHIFT.includes(name)) return cluster;
  const enforce = cluster.psa.forced ? cluster.psa.defaults.enforce : undefined;
  return { ...cluster, psa: { ...cluster.psa, defaults: { enforce } } };
}

export function admissionContextOf(cluster: Cluster, view: View, request: Requester): AdmissionContext {
  const { namespace: name, account } = request;
  const conflicts = new Set<Conflict>();
  const definition = view.get('namespace', undefined, name, conflicts);
  const namespace = namespaceOf(view, name, definition);
  const creator = request.creator ?? cluster.creator;
  const engine = policyEngineOf(cluster);
  const synced = cluster.engines.includes('psa')
    ? syncedLevel(view, name, namespace, cluster.platform.openshift ?? 0)
    : undefined;
  const usable = engine
    ? view.usable(engine, [serviceAccountIdentity(name, account), creator], name, conflicts)
    : new Map<string, Grant>();
  const automount = !engine || (view.get('account', name, account)?.content.automount ?? true);
  const psa = namespacePolicy(withPlatformLabels(cluster, name), name, definition, synced);
  return {
    cluster,
    view,
    request,
    creator,
    definition,
    namespace,
    psa,
    automount,
    engine,
    usable,
    conflicts: [...conflicts],
  };
}
