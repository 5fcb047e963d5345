// Explains a refusal of a field's type or value, and finds the lines that have it.

import { INVALID } from '../admission/chain.ts';
import type { Violation } from '../admission/violation.ts';
import { ruleOf } from '../findings/rules.ts';
import type { MessageAccount } from '../report/explain/paste.ts';
import type { ClusterScan } from '../scan/admit/admit.ts';
import type { ScanInput } from '../scan/settings/settings.ts';
import { matchWorkloads, narrowed } from './match.ts';
import type { InvalidField } from './paste/invalid.ts';
import { BY_CAUSE, notFound, type Suspect, showSuspects } from './whereabouts.ts';

/** Messages write list items in several ways or leave them out, so only the names of fields are compared. */
function isAbout(field: string, { rule, path }: Violation): boolean {
  const named = field.replace(/\[[^\]]*\]/g, '').split('.');
  const own = path.slice(1).filter((key) => typeof key === 'string');
  return (
    rule === INVALID &&
    named.includes(own[0] ?? '') &&
    (own.includes(named.at(-1) ?? '') || own.every((key) => named.includes(key)))
  );
}

export async function explainInvalidField(
  invalid: InvalidField,
  input: ScanInput,
  scans: readonly ClusterScan[],
): Promise<MessageAccount> {
  const { field, owner, pod, namespace } = invalid;
  const all = scans.flatMap(({ reviews }) => reviews);
  const clues = { ...invalid, complaints: [] };
  const named = new Set(owner ? matchWorkloads(clues, all).found : []);
  const having = all.flatMap((review): Suspect[] => {
    const violations = review.verdict.violations.filter((one) => isAbout(field, one));
    return violations.length > 0 ? [{ review, violations, notes: [] }] : [];
  });
  const suspects = narrowed(having, ({ review }) => named.has(review));
  const basis = owner ? undefined : BY_CAUSE;
  const remedy = ruleOf(INVALID)?.remedy ?? '';
  const text = `${field} has a type or a value that the API does not take`;
  return {
    engine: 'api',
    outcome: 'refused',
    pod,
    namespace,
    label: 'Refused',
    isRefusal: true,
    headline: ['API validation', owner && `${owner.kind} "${owner.name}"`].filter(Boolean).join(', '),
    meaning: 'The object was not stored, and no policy has judged it yet.',
    causes: [{ rule: INVALID, text, remedy, values: [], containers: [], allowed: [], policies: [] }],
    otherPolicies: [],
    notes: [],
    whereabouts:
      suspects.length > 0 ? { ...(await showSuspects(suspects, input, scans)), basis } : notFound(clues, scans),
  };
}
