import { counted } from '../../base/words.ts';
import { clusterMatrix, groupFindings } from '../groups.ts';
import type { Finding, Report } from '../report.ts';
import { code, row, sentence, tableHead } from './escape.ts';
import { briefItem, findingItems } from './findings.ts';
import type { Section } from './layout.ts';
import { type MarkdownOptions, placeLink } from './options.ts';
import { isLoosening } from './verdict.ts';

const OPEN_ROWS = 12;

export function matrixSection(report: Report): Section {
  if (report.clusters.length < 2) return { items: [] };
  const rows = clusterMatrix(report);
  const cell = (admitted: boolean | undefined): string =>
    admitted === undefined ? '–' : admitted ? '✅' : '❌ refused';
  const open = rows.length <= OPEN_ROWS && report.summary.refused > 0;
  return {
    ...(open ? { heading: '### By cluster' } : { fold: `${counted(rows.length, 'workload')} by cluster` }),
    lead: tableHead(['Workload', 'Unit', ...report.clusters.map(({ name }) => code(name))]),
    items: rows.map(({ workload, unit, admitted }) => row([code(workload), code(unit), ...admitted.map(cell)])),
  };
}

/** Findings that refuse nothing new. Warnings are unfolded only when they are why the check fails. */
export function quietSections({ findings, summary }: Report, options: MarkdownOptions): Section[] {
  const fresh = (wanted: Finding['severity']): Finding[] =>
    findings.filter((one) => one.status === 'new' && one.severity === wanted && !isLoosening(one));
  const brief = (chosen: Finding[], name: string): Section => ({
    fold: counted(chosen.length, name),
    items: groupFindings(chosen).map((group) => briefItem(group, options)),
  });
  const warnings = fresh('warning');
  const decisive = summary.result === 'failed' && summary.errors === 0;
  return [
    {
      ...(decisive ? { heading: '### Warnings' } : { fold: counted(warnings.length, 'warning') }),
      items: findingItems(warnings, options),
    },
    brief(fresh('notice'), 'notice'),
    brief(
      findings.filter(({ status }) => status === 'existing'),
      'existing finding',
    ),
    brief(
      findings.filter(({ status }) => status === 'waived'),
      'waived finding',
    ),
  ];
}

export function assumptionSection({ clusters, base, notJudged, skipped }: Report, options: MarkdownOptions): Section {
  return {
    fold: 'What was assumed and left out',
    items: [
      ...clusters.flatMap(({ name, profile, engines, assumptions }) => [
        `- ${code(name)}${name === profile ? '' : ` is ${code(profile)} and`} runs ${engines.map(code).join(', ')}.`,
        ...assumptions.map((assumption) => `  - ${sentence(assumption)}`),
      ]),
      ...(base ? [`- The gate's settings come from the ${base.policyFrom} commit.`] : []),
      ...notJudged.map(
        ({ kind, count }) => `- Not judged: ${count} × ${code(kind)}, whose pods cannot be seen offline.`,
      ),
      ...skipped.map((one) => `- Skipped ${placeLink(one, options)}: ${sentence(one.reason)}`),
    ],
  };
}
