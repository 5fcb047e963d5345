// Writes what a reader needs only on request: grants, the server's words, assumptions, and what the change did not do.

import { groupBy, unique, uniqueBy } from '../../base/collections.ts';
import { counted, shortened } from '../../base/words.ts';
import { searchedNotes } from '../../findings/features.ts';
import { fixKey, grantsOf } from '../advice.ts';
import type { RootCause } from '../causes.ts';
import { HOW_TO_JUDGE } from '../coverage.ts';
import { allFindings, type Diagnostic, diagnose } from '../diagnose.ts';
import { clusterMatrix, deploymentKey, workloadId } from '../groups.ts';
import { reachFinder, sourceName, variantsOf } from '../reach.ts';
import type { Report, WorkloadReport } from '../report.ts';
import { MAX_NAMED, relatedNote, relatedOf, ruleTags, statement, whom } from './entries.ts';
import { code, codeList, fenced, prose, row, sentence, tableHead } from './escape.ts';
import { grantBlock, PROOF } from './fixes.ts';
import { counting, paragraphs, type Section } from './layout.ts';
import { firstOf, type MarkdownOptions, placeLink } from './options.ts';
import { oldCauses } from './small-print.ts';
import { uncheckedItems } from './unchecked.ts';

const MAX_MESSAGE = 3000;
const MAX_RELATED = 6;
const MAX_HIT = 50;
const FEW_MESSAGES = 2;
const AND = new Intl.ListFormat('en-GB');
const ENGINES: Record<string, string> = {
  builtin: "the API server's own rules",
  psa: 'Pod Security levels',
  psp: 'PodSecurityPolicies',
  scc: 'Security Context Constraints',
  vap: 'ValidatingAdmissionPolicies',
  kyverno: 'Kyverno policies',
};

/** One line, for findings that ask for no edit here. */
function briefItem(diagnostic: Diagnostic, report: Report, options: MarkdownOptions): string {
  const { first, findings } = diagnostic;
  const { waiver } = first;
  const subject = [placeLink(first, options), whom(reachFinder(report)(findings), first.file)]
    .filter(Boolean)
    .join(' · ');
  const excuse = waiver
    ? ` Waived${waiver.expires ? ` until ${prose(waiver.expires)}` : ''}: ${sentence(waiver.reason)}`
    : '';
  return `- ${subject}: ${statement(diagnostic)}${excuse} ${ruleTags(allFindings(diagnostic))}`;
}

export function briefSection(
  causes: RootCause[],
  label: Section['label'],
  report: Report,
  options: MarkdownOptions,
): Section {
  const write = ({ diagnostics }: RootCause): string =>
    diagnostics.map((one) => briefItem(one, report, options)).join('\n');
  return { ...firstOf(causes, options, write), label };
}

export function grantSection(causes: RootCause[], report: Report, options: MarkdownOptions): Section {
  const offers = causes.flatMap(({ findings }) =>
    findings.flatMap((finding) => grantsOf([finding]).map((grant) => ({ grant, finding }))),
  );
  const grants = [...groupBy(offers, ({ grant }) => fixKey(grant)).values()];
  const write = (same: (typeof grants)[number]): string => {
    const reach = reachFinder(report)(same.map(({ finding }) => finding));
    return grantBlock(same[0].grant, whom(reach, same[0].finding.file), options.limit !== undefined);
  };
  return {
    ...firstOf(grants, options, write),
    label: () => 'Or change the policy, and admit the pods as they are',
    spaced: true,
  };
}

function refusers({ psa, psp, scc }: WorkloadReport): string {
  const policy = (engine: string, closest?: string): string =>
    closest ? `every usable ${engine} (the closest is ${code(closest)})` : `${engine} admission`;
  const all = [
    psa?.allowed === false && `Pod Security ${code(psa.level)} (${prose(psa.reason.replace(/\.$/, ''))})`,
    psp?.allowed === false && policy('PSP', psp.closest),
    scc?.allowed === false && policy('SCC', scc.closest),
  ];
  return all.filter(Boolean).join(' and ');
}

/** For each workload and cluster one message, that of a chart's defaults if they are refused. */
function serverMessages(
  causes: RootCause[],
  report: Report,
  options: MarkdownOptions,
): Pick<Section, 'items' | 'total'> {
  const hit = new Set(causes.flatMap(({ findings }) => findings.map(deploymentKey)));
  const variants = variantsOf(report);
  const messagesOf = ({ psa, psp, scc }: WorkloadReport): string =>
    [psp, scc, psa].flatMap((one) => one?.message ?? []).join('\n');
  const refused = report.workloads
    .filter(
      (workload) => !workload.admitted && messagesOf(workload) && hit.has(deploymentKey({ ...workload, workload })),
    )
    .sort((a, b) => Number(variants.has(a.unit)) - Number(variants.has(b.unit)));
  const alike = groupBy(
    uniqueBy(refused, (one) => workloadId(one) + one.cluster),
    (one) => refusers(one) + messagesOf(one),
  );
  const write = (same: [WorkloadReport, ...WorkloadReport[]]): string =>
    paragraphs([
      `${codeList(unique(same.map(workloadId)))}, refused by ${refusers(same[0])}:`,
      fenced('text', shortened(messagesOf(same[0]), MAX_MESSAGE)),
    ]);
  const { items, total } = firstOf([...alike.values()], options, write);
  return { items: options.long ? items : items.slice(0, FEW_MESSAGES), total };
}

/** The server's words, and in the full report each entry's other lines and the workloads that it only counts. */
export function reasonSection(causes: RootCause[], report: Report, options: MarkdownOptions): Section {
  const told = causes
    .map((cause) => ({
      cause,
      related:
        cause.trigger || (causes.length > MAX_RELATED && !options.long)
          ? []
          : relatedOf(cause).folded.slice(0, MAX_RELATED),
    }))
    .map((one) => ({
      ...one,
      isCounted: one.cause.diagnostics.length === 1 && one.cause.reach.workloads.length > MAX_NAMED,
    }))
    .filter(({ related, isCounted }) => related.length > 0 || isCounted);
  const context = firstOf(told, options, ({ cause, related, isCounted }) =>
    paragraphs([
      `**${placeLink(cause.place, options)}**${isCounted ? ` hits ${codeList(cause.reach.workloads, MAX_HIT)}` : ''}`,
      related.map((one) => `- ${relatedNote(one, options)}`).join('\n'),
    ]),
  );
  const messages = serverMessages(causes, report, options);
  return {
    items: [...messages.items, ...context.items],
    total: (messages.total ?? 0) + told.length,
    label: () =>
      messages.total === 0
        ? 'Related lines'
        : `What the API server would say${told.length > 0 ? ', and related lines' : ''}`,
    spaced: true,
  };
}

export function matrixSection(report: Report, options: MarkdownOptions): Section {
  const cell = (admitted: boolean | undefined): string =>
    admitted === undefined ? '–' : admitted ? '✅' : '❌ refused';
  const rows = report.clusters.length > 1 ? clusterMatrix(report) : [];
  return {
    ...firstOf(rows, options, ({ workload, unit, admitted }) =>
      row([code(workload), code(sourceName(report, unit)), ...admitted.map(cell)]),
    ),
    label: (count) => `${counted(count, 'workload')} by cluster`,
    lead: tableHead(['Workload', 'From', ...report.clusters.map(({ name }) => code(name))]),
  };
}

export function assumptionSection(report: Report, options: MarkdownOptions): Section {
  const { clusters, base, notJudged, findings } = report;
  const hasProof = findings.some(
    ({ status, fixes }) => status === 'new' && fixes.some(({ kind, verified }) => kind === 'edit' && verified),
  );
  const isCommon = (text: string): boolean =>
    clusters.length > 1 && clusters.every(({ assumptions }) => assumptions.includes(text));
  const items = [
    ...clusters.flatMap(({ name, profile, engines, assumptions }) => [
      `- ${code(name)}${name === profile ? '' : ` is ${code(profile)} and`} is checked for ${AND.format(engines.map((one) => ENGINES[one] ?? code(one)))}.`,
      ...assumptions.filter((text) => !isCommon(text)).map((text) => `  - ${sentence(text)}`),
    ]),
    ...(clusters[0]?.assumptions ?? []).filter(isCommon).map((text) => `- ${sentence(text)}`),
    ...(base
      ? [
          `- Waivers and the other settings in \`.podgate.yaml\` are those of ${base.policyFrom === 'base' ? 'the base branch' : 'this change'}.`,
        ]
      : []),
    ...searchedNotes(report.features).map((text) => `- ${prose(text)}`),
    ...notJudged.map(({ kind, count }) => `- Not judged: ${count} × ${code(kind)}, whose pods an operator makes.`),
    ...(notJudged.length > 0 ? [`- ${HOW_TO_JUDGE}`] : []),
  ];
  return {
    ...firstOf(hasProof ? [`- ${PROOF}`, ...items] : items, options, (item) => item),
    label: () => 'What was assumed',
  };
}

/** The lists behind the counts of the small print. */
export function countedSections(report: Report, options: MarkdownOptions): Section[] {
  const { toFix, others } = oldCauses(report);
  const unchecked = report.unchecked.filter(({ status }) => status === 'existing');
  const waived = diagnose(report.findings.filter(({ status }) => status === 'waived'));
  const before =
    (label: Section['label']): Section['label'] =>
    (count) =>
      `From before this change: ${label(count, true)}`;
  return [
    briefSection(toFix, before(counting('thing to fix', 'things to fix')), report, options),
    { ...uncheckedItems(unchecked, options), label: before(counting('unchecked item')) },
    briefSection(others, before(counting('warning')), report, options),
    { ...firstOf(waived, options, (one) => briefItem(one, report, options)), label: () => 'What is waived' },
    {
      ...firstOf(report.skipped, options, (one) => `- ${placeLink(one, options)}: ${sentence(one.reason)}`),
      label: () => 'What was left out on purpose',
    },
  ];
}
