// Writes what an audit adds to a page: namespaces, upgrades, waivers, and what changed since the last one.

import { groupBy, unique } from '../../base/collections.ts';
import { counted, listed, shortened } from '../../base/words.ts';
import { rootCauses } from '../causes.ts';
import { workloadId } from '../groups.ts';
import {
  describeStep,
  type NamespaceRow,
  namespaceRows,
  type Plan,
  plansOf,
  unseenEverywhere,
  upgradeRows,
} from '../namespaces.ts';
import type { Audit, QuotaAudit, Report, UpgradeAudit, WaiverAudit } from '../report.ts';
import { EntryWriter } from './entries.ts';
import { code, codeList, html, prose, row, sentence, tableHead } from './escape.ts';
import { counting, paragraphs, type Section } from './layout.ts';
import { type AuditChanges, firstOf, type MarkdownOptions, placeLink, type TrackedItem } from './options.ts';

const OPEN_NAMESPACES = 9;
/** So many namespaces with refusals keep a row of their own in a long table. */
const OPEN_REFUSING = 3;
const MAX_UNSEEN = 60;
const MARKS: Partial<Record<NamespaceRow['step'], string>> = { fix: '❌ ', tighten: '⬆️ ' };

/** Namespaces that stand alike, as one row. */
function summaryRow(same: [NamespaceRow, ...NamespaceRow[]]): NamespaceRow {
  const [first] = same;
  const sum = (count: (one: NamespaceRow) => number): number => same.reduce((total, one) => total + count(one), 0);
  const named = sum(({ advice }) => (advice.name === undefined ? 0 : 1 + (advice.more ?? 0)));
  const items = unique(same.flatMap(({ unseen }) => unseen.items));
  return {
    ...first,
    workloads: sum(({ workloads }) => workloads),
    refused: sum(({ refused }) => refused),
    // What may go to any namespace is in every row's list.
    unseen: { items, count: same.reduce((most, { unseen }) => Math.max(most, unseen.count), items.length) },
    advice: { ...first.advice, more: Math.max(0, named - 1) },
  };
}

/** A table that is too long for the screen shows with like namespaces in one row, and is whole in a fold. */
export function namespaceSections(report: Report, options: MarkdownOptions): Section[] {
  const all = namespaceRows(report);
  const everywhere = unseenEverywhere(all);
  const write = (same: [NamespaceRow, ...NamespaceRow[]]): string => {
    const one = summaryRow(same);
    const { cluster, level, refused, workloads, unseen, step } = one;
    const own = unseen.items.filter((item) => !everywhere.includes(item));
    const more = unseen.count - everywhere.length - 1;
    const names = codeList(
      same.map(({ name }) => name),
      1,
    );
    return row([
      report.clusters.length > 1 ? `${names} on ${code(cluster)}` : names,
      prose(level),
      `${refused > 0 ? `**${refused}**` : 0}&nbsp;of&nbsp;${workloads}`,
      own[0] ? prose(shortened(own[0], MAX_UNSEEN)) + (more > 0 ? `, and ${more} more` : '') : '–',
      (MARKS[step] ?? '') + describeStep(one, code),
    ]);
  };
  const lead = tableHead(['Namespace', 'Level', 'Refused', 'Not checked', 'Next step']);
  // The issue is where an audit is read, so its table is not cut to a few rows.
  const whole = { ...firstOf(all, { ...options, fullReport: undefined }, (one) => write([one])), lead };
  const caveat: Section = {
    items: everywhere.length > 0 ? [`Any of them may hold more pods, since ${prose(listed(everywhere))}.`] : [],
    label: () => 'What was not checked',
    open: 1,
  };
  if (all.length <= OPEN_NAMESPACES)
    return [{ ...whole, label: counting('namespace'), open: OPEN_NAMESPACES, main: true }, caveat];
  const worst = new Set(all.slice(0, OPEN_REFUSING).filter(({ step }) => step === 'fix'));
  const alike = groupBy(all, (one) => (worst.has(one) ? one : [one.cluster, one.level, one.advice.words].join('\0')));
  return [
    { items: [...alike.values()].map(write), lead, label: counting('row'), open: OPEN_NAMESPACES, main: true },
    caveat,
    { ...whole, label: (count) => `Each of the ${count} namespaces` },
  ];
}

/** For each namespace, the workloads that its next level would refuse, with their lines and edits. */
export function blockerSections(report: Report, options: MarkdownOptions): Section[] {
  const whole = { ...options, fullReport: undefined };
  const plans = plansOf(report);
  const write = ({ name, clusters, level, findings }: Plan): string => {
    const causes = rootCauses(findings, report);
    const writer = new EntryWriter(report, whole, causes.length > 1);
    const where = clusters.length > 0 ? `${code(name)} on ${codeList(clusters)}` : code(name);
    return paragraphs([`**Before ${where} can enforce ${level}**`, ...causes.map((cause) => writer.write(cause))]);
  };
  const label: Section['label'] = (count) => `What keeps ${counted(count, 'namespace')} from the next level`;
  return [{ ...firstOf(plans, whole, write), label, spaced: true }];
}

function expiry({ daysLeft, expires }: WaiverAudit): string {
  if (daysLeft < 0) return `**expired** ${prose(expires)}`;
  return `${prose(expires)} (${daysLeft === 0 ? 'today' : `in ${counted(daysLeft, 'day')}`})`;
}

function waiverSection(waivers: WaiverAudit[], options: MarkdownOptions): Section {
  return {
    heading: '**Waivers near expiry**',
    label: counting('waiver near expiry', 'waivers near expiry'),
    open: 3,
    lead: tableHead(['Expires', 'Rule', 'Workload', 'Reason', 'Line']),
    items: waivers.map((waiver) =>
      row([
        expiry(waiver),
        code(waiver.rule),
        waiver.workload ? code(waiver.workload) : 'any',
        prose(waiver.reason),
        placeLink(waiver, options),
      ]),
    ),
  };
}

function upgradeSection(upgrade: UpgradeAudit, options: MarkdownOptions): Section {
  const { cluster, next, unchecked } = upgrade;
  const items = [
    ...upgradeRows(upgrade).map(
      (one) =>
        `- ${placeLink(one, options)} · ${code(workloadId(one))}: ${sentence(one.message)} <sub>${codeList(one.rules)}</sub>`,
    ),
    ...unchecked.map((one) => `- ${placeLink(one, options)} could not be checked: ${sentence(one.reason)}`),
  ];
  return {
    heading: `**Upgrading ${code(cluster)} to ${code(next)}**`,
    label: (count, isAll) => `${isAll ? 'What' : `${count} more that`} the upgrade to ${html(next, 30)} would break`,
    open: 3,
    items: items.length > 0 ? items : ['Nothing that is admitted today would be refused.'],
  };
}

/** The fullest come first. */
function quotaSection(quotas: QuotaAudit[]): Section {
  const hasClusters = unique(quotas.map(({ cluster }) => cluster)).length > 1;
  return {
    heading: '**Quotas**',
    label: counting('quota limit'),
    open: 3,
    lead: tableHead(['Namespace', 'Quota', 'Resource', 'Used']),
    items: quotas
      .toSorted((a, b) => (b.percent ?? 0) - (a.percent ?? 0))
      .map(({ cluster, namespace, name, resource, used, hard, percent }) =>
        row([
          hasClusters ? `${code(namespace)} on ${code(cluster)}` : code(namespace),
          code(name),
          code(resource),
          `${used} of ${hard}${percent === undefined ? '' : ` (${percent}%)`}`,
        ]),
      ),
  };
}

export function auditSections({ waivers, upgrades, quotas = [] }: Audit, options: MarkdownOptions): Section[] {
  return [
    ...upgrades.map((upgrade) => upgradeSection(upgrade, options)),
    quotaSection(quotas),
    waiverSection(waivers, options),
  ];
}

/** @param open how many of the new and of the resolved items may show. */
export function changeSections(
  { added, resolved, totals }: AuditChanges,
  options: MarkdownOptions,
  open: number,
): Section[] {
  const item = ({ label, place }: TrackedItem): string =>
    `${prose(label)}${place ? `, ${placeLink(place, options)}` : ''}`;
  const tally = totals
    ? `${totals.now} open items, where there were ${totals.before}: too many to compare one by one.`
    : added.length + resolved.length === 0
      ? 'nothing changed.'
      : `${added.length} new, ${resolved.length} resolved.`;
  const list = (name: string, mark: string, items: TrackedItem[]): Section => ({
    label: counting(`${name} item`),
    open,
    items: items.map((one) => `- ${mark} ${item(one)}`),
  });
  return [
    { items: [`**Since the last audit:** ${tally}`], label: () => 'Since the last audit', open: 1 },
    list('new', '**New:**', added),
    list(
      'resolved',
      'Resolved:',
      resolved.filter(({ label }) => label),
    ),
  ];
}
