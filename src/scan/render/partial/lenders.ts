// Decides which of the units that were put off may hold something on which the judged pods' verdicts depend.

import { lazy } from '../../../base/collections.ts';
import { type Definition, GRANT_KINDS, NAMESPACE_KINDS, PSP_KINDS } from '../../../cluster/definitions.ts';
import { CONFIG_KINDS, type KindRegistry, kindsOf, makesPods, type RegisteredKind } from '../../../kube/kinds.ts';
import { typeOf } from '../../../kube/manifest.ts';
import type { RenderedUnit } from '../../../sources/rendered-unit.ts';
import { definitionsOf } from '../../admit/cluster.ts';
import type { Missed } from './deferral.ts';
import type { Outline } from './outline.ts';
import type { PolicyChange } from './touched.ts';

/** Subjects that stand for the accounts of every namespace, or for a controller that creates their pods. */
const WIDE_SUBJECT = /system:(?:authenticated|serviceaccounts(?!:)|masters)|kube-system|openshift-infra/;
const MAY_ALLOW_POLICY = /securitycontextconstraints|podsecuritypolic|["'\s[]\*["'\s\]]|aggregationRule/;

function isOf(kinds: readonly RegisteredKind[]): (one: RegisteredKind) => boolean {
  return (one) => kinds.some((other) => typeOf(other) === typeOf(one));
}

/** An operator may make its pods in any namespace. */
export function operatorKinds(kinds: KindRegistry): RegisteredKind[] {
  return kinds.all.filter(({ role, group }) => (role === 'workload' || role === 'bundle') && group.includes('.'));
}

/** Undefined when there is no telling. */
function namespacesOf(judged: readonly RenderedUnit[], kinds: KindRegistry): Set<string> | undefined {
  const homes = new Set<string>();
  for (const { output, namespace } of judged) {
    for (const object of output.objects) {
      const role = kinds.roleOf(object);
      if (role === 'workload' && object.group.includes('.')) return undefined;
      if (makesPods(role) || !role) homes.add(object.namespace ?? namespace);
    }
  }
  return homes;
}

/** The roles that the known bindings give to some account of those namespaces. */
function boundRoles(known: readonly RenderedUnit[], namespaces: ReadonlySet<string>): Set<string> {
  const concerns = ({ content: { subjects }, namespace }: Definition<'binding'>): boolean =>
    (namespace === undefined || namespaces.has(namespace)) &&
    subjects.some((subject) => {
      const home = /^user:system:serviceaccount:([^:]+):/.exec(subject)?.[1];
      return home === undefined || home === 'kube-system' || namespaces.has(home);
    });
  const definitions = definitionsOf(known);
  return new Set(definitions.flatMap((one) => (one.type === 'binding' && concerns(one) ? one.content.role.name : [])));
}

export interface Needs {
  judged: readonly RenderedUnit[];
  /** Every unit that has been rendered. */
  known: readonly RenderedUnit[];
  change: PolicyChange | undefined;
  missed: readonly Missed[];
  mayRunPsp: boolean;
}

export function lenderTest(
  { judged, known, change, missed, mayRunPsp }: Needs,
  kinds: KindRegistry,
): (unit: RenderedUnit, outline: Outline) => boolean {
  const inhabited = namespacesOf(judged, kinds);
  const namespaces = inhabited && new Set([...inhabited, ...(change?.namespaces ?? [])]);
  const matters = !namespaces || namespaces.size > 0 || change?.everywhere;
  const grants = kinds.all.filter(isOf(GRANT_KINDS));
  const clusterWide = kinds.all.filter(
    (one) => ['policy', 'setting'].includes(one.role) && !grants.includes(one) && (mayRunPsp || !isOf(PSP_KINDS)(one)),
  );
  const roles = lazy(() => boundRoles(known, namespaces ?? new Set()));
  const wanted = missed.filter(({ kind }) => CONFIG_KINDS.some((one) => one.kind === kind));
  return (unit, outline) => {
    const isHome = (names: ReadonlySet<string>): boolean => names.has(unit.namespace) || outline.mayLandIn(names);
    const suppliesValues = wanted.some(
      ({ kind, namespace, name }) =>
        outline.mayHold(kindsOf('reference', '', kind)) && isHome(new Set([namespace])) && outline.mayName(name),
    );
    if (suppliesValues || !matters) return suppliesValues;
    const grantsSome = (): boolean =>
      !namespaces ||
      change?.ofGrants ||
      isHome(namespaces) ||
      outline.mayHoldWith('ClusterRoleBinding', WIDE_SUBJECT) ||
      (outline.mayHoldWith('ClusterRole', MAY_ALLOW_POLICY) &&
        (outline.includes('aggregat') || [...roles()].some((name) => outline.mayName(name))));
    return (
      outline.mayHold(clusterWide) ||
      (outline.mayHold(NAMESPACE_KINDS) &&
        (!namespaces || namespaces.has(unit.namespace) || outline.mayDefine(namespaces))) ||
      (outline.mayHold(grants) && grantsSome())
    );
  };
}
