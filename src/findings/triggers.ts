// Finds the label, policy or grant whose change refuses a pod that is as it was.

import type { Path } from '../base/json.ts';
import type { Address } from '../base/origin.ts';
import {
  addressOf,
  type Definition,
  type DefinitionType,
  describeDefinition,
  roleNamespaceOf,
} from '../cluster/definitions.ts';
import { PSA_PREFIX } from '../cluster/levels.ts';
import { gainedOptIns, labelPath } from '../cluster/namespace.ts';
import type { PodReview } from './review.ts';

/** An object that the base's verdict rested on, and that the change edits or removes. */
export interface Trigger {
  /** In the head if the object is still there, else in the base. */
  address: Address;
  note: string;
}

const DECISIVE_FIELDS: Partial<Record<DefinitionType, Path>> = {
  binding: ['subjects'],
  role: ['rules'],
  namespace: ['metadata', 'labels'],
};

/** The objects that a verdict rests on. */
export function supportsOf({ verdict: { context, results } }: PodReview): Definition[] {
  const { view, engine, usable, definition } = context;
  const policy = engine && results[engine]?.policy;
  const binding = policy ? usable.get(policy)?.binding : undefined;
  const role = binding && view.get('role', roleNamespaceOf(binding), binding.content.role.name);
  const supports: (Definition | undefined)[] = [
    definition,
    binding,
    role,
    engine && policy ? view.get(engine, undefined, policy) : undefined,
  ];
  return supports.filter((one) => one !== undefined);
}

/** Why a workload that the base admitted may be refused now, though it was not touched. */
export function triggersOf(before: PodReview, after: PodReview): Trigger[] {
  return supportsOf(before).flatMap((old): Trigger[] => {
    const current: Definition | undefined = after.verdict.context.view.get(old.type, old.namespace, old.manifest.name);
    if (JSON.stringify(current?.content) === JSON.stringify(old.content)) return [];
    const written = current && current.definedIn !== 'platform' ? current : old;
    const field = DECISIVE_FIELDS[old.type];
    const path = written === current && field ? field : ['metadata', 'name'];
    const note = `this change ${written === current ? 'edits' : 'removes'} ${describeDefinition(old)}, which admitted the pod`;
    return written.definedIn === 'platform' ? [] : [{ address: { origin: written.manifest.origin, path }, note }];
  });
}

/** The line of the head after which a pod that the base admitted is refused. A removal leaves none. */
export function strandingEdit(before: PodReview, after: PodReview): Address | undefined {
  const { definition, namespace, view } = after.verdict.context;
  const old = before.verdict.context.namespace;
  const label = (['enforce', 'enforce-version'] as const).find(
    (key) => namespace.psa[key] && namespace.psa[key] !== old.psa[key],
  );
  if (label && after.verdict.results.psa?.allowed === false)
    return addressOf(definition, labelPath(PSA_PREFIX + label));
  const [gained] = gainedOptIns(old, namespace);
  if (gained) return addressOf(definition, gained);
  const edited = supportsOf(before).flatMap((support) => {
    const current: Definition | undefined = view.get(support.type, support.namespace, support.manifest.name);
    return current &&
      current.type !== 'namespace' &&
      JSON.stringify(current.content) !== JSON.stringify(support.content)
      ? current
      : [];
  })[0];
  const causes = after.verdict.violations.flatMap((violation) => violation.causes ?? []);
  const exact = causes.flatMap((cause) =>
    'address' in cause && cause.address.origin === edited?.manifest.origin ? cause.address : [],
  );
  return exact[0] ?? addressOf(edited, (edited && DECISIVE_FIELDS[edited.type]) ?? ['metadata', 'name']);
}
