import { groupBy, sortedUnique, unique } from '../../base/collections.ts';
import type { Place } from '../../base/origin.ts';
import { counted, shortened } from '../../base/words.ts';
import { workloadId } from '../groups.ts';
import type { Finding, Report, WorkloadName, WorkloadReport } from '../report.ts';
import { code, fenced, prose } from './escape.ts';
import { codeList, findingItems } from './findings.ts';
import { fixBlocks } from './fixes.ts';
import { fit, type Section } from './layout.ts';
import { type MarkdownOptions, whereTheRestIs } from './options.ts';
import { isRefusal } from './verdict.ts';

/** How many workloads stay unfolded. An audit has more to show below them. */
const OPEN = { scan: 10, audit: 3 };
const MOST_MESSAGE = 3000;
/** No workload takes more than this share of a page with a limit. */
const WORKLOAD_SHARE = 1 / 4;

function deploymentKey(workload: WorkloadName | undefined, { unit, cluster }: Finding | WorkloadReport): string {
  return [workload && workloadId(workload), unit, cluster].join('\0');
}

/** Workloads that are refused for the very same lines, as overlays of one base are, are told once. */
function sameStories(findings: Finding[]): Finding[][] {
  const deployments = groupBy(findings, (finding) => deploymentKey(finding.workload, finding)).values();
  const story = (own: Finding[]): string =>
    sortedUnique(own.map(({ file, line, rule, message }) => [file, line, rule, message].join('\0'))).join('\0');
  return [...groupBy(deployments, story).values()].map((same) => same.flat());
}

function refusers({ psa, psp, scc }: WorkloadReport): string[] {
  const policy = (engine: string, closest?: string): string =>
    closest ? `every usable ${engine} (the closest is ${code(closest)})` : `${engine} admission`;
  return [
    ...(psa?.allowed === false ? [`Pod Security ${code(psa.level)} (${prose(psa.reason.replace(/\.$/, ''))})`] : []),
    ...(psp?.allowed === false ? [policy('PSP', psp.closest)] : []),
    ...(scc?.allowed === false ? [policy('SCC', scc.closest)] : []),
  ];
}

function introduction(findings: Finding[], judged: WorkloadReport[], report: Report): string {
  const names = unique(findings.flatMap(({ workload }) => (workload ? workloadId(workload) : [])));
  const files = new Set(findings.map(({ file }) => file));
  const units = unique(findings.map(({ unit }) => unit)).filter((unit) => !files.has(unit));
  const by = unique(judged.flatMap(refusers)).slice(0, 2).join(' and ') || 'the API server';
  const on = report.clusters.length > 1 ? ` on ${codeList(unique(findings.map(({ cluster }) => cluster)))}` : '';
  return `### ❌ ${codeList(names)}\n\nRefused${on} by ${by}.${units.length > 0 ? ` From ${codeList(units)}.` : ''}`;
}

/** The unit, if it is the only one and holds every finding. */
function soleFolder(findings: Finding[]): string | undefined {
  const folder = findings[0]?.unit;
  const inside = ({ file }: Place): boolean => file.startsWith(`${folder}/`);
  return findings.every((one) => one.unit === folder && inside(one)) ? folder : undefined;
}

function serverMessages(judged: WorkloadReport[]): string[] {
  const messages = judged.flatMap(({ psa, psp, scc }) => [psa?.message, psp?.message, scc?.message]);
  return unique(messages.flatMap((message) => message || []))
    .slice(0, 3)
    .map((message) => fenced('text', shortened(message, MOST_MESSAGE)));
}

/** Each newly refused workload: why, on which lines, and what to change. */
export function refusalSections(report: Report, options: MarkdownOptions): Section[] {
  const verdicts = new Map(report.workloads.map((workload) => [deploymentKey(workload, workload), workload]));
  const budget = { limit: (options.limit ?? Infinity) * WORKLOAD_SHARE, rest: whereTheRestIs(options) };
  const shownDiffs = new Set<string>();
  const blocks = sameStories(report.findings.filter(isRefusal)).map((findings) => {
    const judged = unique(findings.flatMap((finding) => verdicts.get(deploymentKey(finding.workload, finding)) ?? []));
    const items = findingItems(findings, { ...options, within: soleFolder(findings) }, false);
    const parts: Section[] = [
      { heading: introduction(findings, judged, report), items },
      { items: fixBlocks(findings, shownDiffs, options.limit !== undefined), spaced: true },
      { fold: 'What the API server would say', items: serverMessages(judged), spaced: true },
    ];
    return fit(parts, budget);
  });
  const open = report.audit ? OPEN.audit : OPEN.scan;
  const later = blocks.slice(open);
  return [
    { items: blocks.slice(0, open), spaced: true, main: true },
    { fold: `<b>${counted(later.length, 'more refusal')}</b>`, items: later, spaced: true },
  ];
}
