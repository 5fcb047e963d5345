// Decides each audited namespace's next step, and which namespaces come first.

import { groupBy, unique } from '../base/collections.ts';
import { LEVELS, strictness } from '../cluster/levels.ts';
import type { NamespaceAudit, Report } from './report.ts';

/** In the order of urgency. */
const STEPS = ['fix', 'tighten', 'waived', 'see', 'harden', 'none'] as const;

export interface NamespaceRow extends NamespaceAudit {
  step: (typeof STEPS)[number];
  /** podgate's own words, then the first of the names that they concern, then how many more there are. */
  next: { words: string; name?: string | undefined; more?: number };
}

function nextStep(audit: NamespaceAudit, open: string[]): Pick<NamespaceRow, 'step' | 'next'> {
  const { enforced, strictest, refused, unseen, blockedBy } = audit;
  if (open.length > 0) return { step: 'fix', next: { words: 'Fix', name: open[0], more: open.length - 1 } };
  if (refused > 0) return { step: 'waived', next: { words: 'Review what is waived or not deployed' } };
  if (strictness(strictest) > strictness(enforced)) return { step: 'tighten', next: { words: `Enforce ${strictest}` } };
  if (unseen.count > 0) return { step: 'see', next: { words: 'Check what is unseen' } };
  const stricter = LEVELS[strictness(enforced) + 1];
  if (!stricter || blockedBy.count === 0) return { step: 'none', next: { words: 'None' } };
  const name = blockedBy.workloads[0]?.replace(/\/[^/]*\//, '/');
  return { step: 'harden', next: { words: `For ${stricter}, harden`, name, more: blockedBy.count - 1 } };
}

export function namespaceRows({ audit, findings }: Pick<Report, 'audit' | 'findings'>): NamespaceRow[] {
  const errors = groupBy(
    findings.filter(({ status, severity }) => status !== 'waived' && severity === 'error'),
    ({ cluster, workload }) => `${cluster}\0${workload?.namespace}`,
  );
  return (audit?.namespaces ?? [])
    .map((one) => {
      const own = errors.get(`${one.cluster}\0${one.name}`) ?? [];
      return { ...one, ...nextStep(one, unique(own.map(({ workload }) => `${workload?.kind}/${workload?.name}`))) };
    })
    .sort((a, b) => STEPS.indexOf(a.step) - STEPS.indexOf(b.step) || b.refused - a.refused);
}

export function describeStep(
  { next: { words, name, more } }: NamespaceRow,
  quote = (text: string): string => text,
): string {
  return [words, name !== undefined && quote(name), more && `and ${more} more`].filter(Boolean).join(' ');
}
