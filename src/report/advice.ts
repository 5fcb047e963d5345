// Decides the one thing that a reader is told to do about a diagnostic.

import { groupBy, minBy, uniqueBy } from '../base/collections.ts';
import { counted, plural } from '../base/words.ts';
import { ruleOf } from '../findings/rules.ts';
import { type Diagnostic, lackedSettings } from './diagnose.ts';
import { deploymentKey } from './groups.ts';
import { variantsOf } from './reach.ts';
import type { Finding, Fix, Report } from './report.ts';

/** Their messages name the correction, so the rule's remedy would only repeat them. */
const SELF_EXPLAINING = [
  'kube/invalid',
  'policy/loosened',
  'hint/misplaced-field',
  'hint/unused-value',
  'hint/namespace-label',
];

export interface Advice {
  /** One, unless the findings of one workload take several edits. */
  fixes: Fix[];
  /** Those of the same workload. */
  grants: Fix[];
  /** Set when the fixes leave other workloads or units to edits of their own. */
  caveat?: string;
  /** In words, for what no fix covers and no message says. */
  remedy?: string;
}

export function fixKey({ kind, summary, diff, manifest }: Fix): string {
  return diff ?? `${kind}\0${summary}\0${manifest}`;
}

/** A note that several fixes share stands under the first of them. */
export function withoutToldNote(fix: Fix, isNews: (text: string) => boolean): Fix {
  return fix.note && !isNews(fix.note) ? { ...fix, note: undefined } : fix;
}

function bestFixes(findings: readonly Finding[]): Fix[] {
  return uniqueBy(
    findings.flatMap(({ fixes }) => fixes.find(({ kind }) => kind !== 'grant') ?? []),
    fixKey,
  );
}

export function grantsOf(findings: readonly Finding[]): Fix[] {
  return uniqueBy(
    findings.flatMap(({ fixes }) => fixes.filter(({ kind }) => kind === 'grant')),
    fixKey,
  );
}

function remedyFor({ first, findings }: Diagnostic, fixed: readonly Finding[]): string | undefined {
  const covered = new Set(lackedSettings({ findings: fixed.filter((one) => bestFixes([one]).length > 0) }));
  const lacked = lackedSettings({ findings });
  const left = lacked.filter((setting) => !covered.has(setting));
  if (lacked.length > 1 && left.length > 0) return `Set ${left.join(', ')}`;
  const isSaid = first.allowed !== undefined || SELF_EXPLAINING.includes(first.rule) || bestFixes(fixed).length > 0;
  return isSaid ? undefined : ruleOf(first.rule)?.remedy;
}

export function adviceFor(diagnostic: Diagnostic, report: Pick<Report, 'units'>): Advice {
  const { first, findings } = diagnostic;
  const variants = variantsOf(report);
  const deployments = [...groupBy(findings, deploymentKey).values()].map((own) => ({
    own,
    fixes: bestFixes(own),
    isVariant: variants.has(own[0].unit),
  }));
  // An edit of the line that the reader is looking at, made for the chart's defaults, serves the most renders.
  const editsLine = ({ replacements = [] }: Fix): boolean => replacements.some(({ file }) => file === first.file);
  const lead = minBy(deployments, ({ fixes, isVariant }) =>
    fixes.length === 0 ? 4 : (isVariant ? 2 : 0) + (fixes.some(editsLine) ? 0 : 1),
  );
  const { own = [], fixes = [] } = lead ?? {};
  const shown = new Set(fixes.map(fixKey));
  const isElsewhere = (fix: Fix): boolean => fix.kind === 'edit' && !shown.has(fixKey(fix)) && !editsLine(fix);
  const apart = uniqueBy(
    deployments.flatMap((one) => (one.isVariant ? [] : one.fixes.filter(isElsewhere))),
    fixKey,
  ).length;
  return {
    fixes,
    grants: grantsOf(own),
    caveat:
      apart > 0
        ? `The others take ${counted(apart, 'edit')} of their own; \`podgate fix --all\` makes ${plural(apart, 'it', 'them')}.`
        : undefined,
    remedy: remedyFor(diagnostic, own),
  };
}
