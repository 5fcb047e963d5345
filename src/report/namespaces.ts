// Decides each audited namespace's next step, and which namespaces come first.

import { groupBy, unique, uniqueBy } from '../base/collections.ts';
import { listed } from '../base/words.ts';
import { LEVELS, strictness } from '../cluster/levels.ts';
import { workloadId } from './groups.ts';
import { unitNames } from './reach.ts';
import type { Finding, Level, NamespaceAudit, Report, UpgradeAudit } from './report.ts';

/** In the order of urgency. */
const STEPS = ['fix', 'tighten', 'waived', 'harden', 'see', 'none'] as const;

export interface NamespaceRow extends NamespaceAudit {
  /** Such as `baseline in dev; restricted in prod`. */
  level: string;
  step: (typeof STEPS)[number];
  /** podgate's own words, then the first of the names that they concern, then how many more there are. */
  advice: { words: string; name?: string | undefined; more?: number };
}

function nextStep(audit: NamespaceAudit, open: string[]): Pick<NamespaceRow, 'step' | 'advice'> {
  const { enforced, strictest, passes = strictest, refused, unseen, blockedBy } = audit;
  if (open.length > 0) return { step: 'fix', advice: { words: 'Fix', name: open[0], more: open.length - 1 } };
  if (refused > 0) return { step: 'waived', advice: { words: 'Review what is waived or not deployed' } };
  if (strictness(passes) > strictness(enforced))
    return passes === strictest
      ? { step: 'tighten', advice: { words: `Enforce ${passes}` } }
      : {
          step: 'see',
          advice: {
            words: audit.workloads > 0 ? `What was checked passes ${passes}; check the rest first` : 'Check it first',
          },
        };
  const stricter = LEVELS[strictness(enforced) + 1];
  if (!stricter || blockedBy.count === 0)
    return { step: 'none', advice: { words: unseen.count > 0 ? 'None for what was checked' : 'None' } };
  const name = blockedBy.workloads[0]?.replace(/\/[^/]*\//, '/');
  return { step: 'harden', advice: { words: `For ${stricter}, harden`, name, more: blockedBy.count - 1 } };
}

export function namespaceRows(report: Pick<Report, 'audit' | 'findings' | 'units' | 'clusters'>): NamespaceRow[] {
  const { audit, findings } = report;
  const errors = groupBy(
    findings.filter(({ status, severity }) => status !== 'waived' && severity === 'error'),
    ({ cluster, workload }) => `${cluster}\0${workload?.namespace}`,
  );
  return (audit?.namespaces ?? [])
    .map((one) => {
      const own = errors.get(`${one.cluster}\0${one.name}`) ?? [];
      const level =
        one.levels?.map(({ level, units }) => `${level} in ${listed(unitNames(report, units), 2)}`).join('; ') ??
        one.enforced + (one.isAssumed ? ' (assumed)' : '');
      // Alone, "privileged" would read as if nothing could be refused there.
      const { engines = [] } = report.clusters.find(({ name }) => name === one.cluster) ?? {};
      return {
        ...one,
        ...one.distinct,
        level: level + (engines.includes('scc') ? ', with SCCs' : engines.includes('psp') ? ', with PSPs' : ''),
        ...nextStep(one, unique(own.map(({ workload }) => `${workload?.kind}/${workload?.name}`))),
      };
    })
    .sort((a, b) => STEPS.indexOf(a.step) - STEPS.indexOf(b.step) || b.refused - a.refused);
}

export function describeStep(
  { advice: { words, name, more } }: NamespaceRow,
  quote = (text: string): string => text,
): string {
  return [words, name !== undefined && quote(name), more && `and ${more} more`].filter(Boolean).join(' ');
}

/** What may go to any namespace is said once, and not in each row. */
export function unseenEverywhere(rows: readonly NamespaceRow[]): string[] {
  const [first, second] = rows;
  return second
    ? (first?.unseen.items ?? []).filter((item) => rows.every(({ unseen }) => unseen.items.includes(item)))
    : [];
}

/** A line that breaks a workload in several environments is one row. */
export function upgradeRows({ refused }: UpgradeAudit): UpgradeAudit['refused'] {
  return uniqueBy(refused, (one) => [workloadId(one), one.file, one.line, ...one.rules].join('\0'));
}

/** What keeps a namespace from a level, on the clusters where that level comes next. */
export interface Plan {
  name: string;
  level: Level;
  /** Empty when the report has one cluster only. */
  clusters: string[];
  findings: Finding[];
}

export function plansOf(report: Report): Plan[] {
  const each = namespaceRows(report).flatMap(({ name, cluster, next }) => (next ? { name, cluster, ...next } : []));
  return [...groupBy(each, ({ name, level }) => `${name}\0${level}`).values()].map((same) => ({
    name: same[0].name,
    level: same[0].level,
    clusters: report.clusters.length > 1 ? same.map(({ cluster }) => cluster) : [],
    findings: same.flatMap(({ findings }) => findings),
  }));
}
