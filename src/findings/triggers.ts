import type { Path } from '../base/json.ts';
import type { Address } from '../base/origin.ts';
import { type Definition, type DefinitionType, describeDefinition, roleNamespaceOf } from '../cluster/definitions.ts';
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
