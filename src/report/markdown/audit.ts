import { counted } from '../../base/words.ts';
import { workloadId } from '../groups.ts';
import type { Audit, Level, NamespaceAudit, UpgradeAudit, WaiverAudit } from '../report.ts';
import { code, prose, row, sentence, tableHead } from './escape.ts';
import { codeList } from './findings.ts';
import type { Section } from './layout.ts';
import { type AuditChanges, type MarkdownOptions, placeLink, type TrackedItem } from './options.ts';

const LEVELS: Level[] = ['privileged', 'baseline', 'restricted'];

/** Positive when the namespace could be tightened, negative when its workloads do not pass. */
const slack = ({ enforced, strictest }: NamespaceAudit): number => LEVELS.indexOf(strictest) - LEVELS.indexOf(enforced);

function namespaceSection(namespaces: NamespaceAudit[]): Section {
  const severalClusters = namespaces.some(({ cluster }) => cluster !== namespaces[0]?.cluster);
  const urgency = (namespace: NamespaceAudit): number => [0, 2, 1][Math.sign(slack(namespace)) + 1] ?? 0;
  const items = namespaces
    .toSorted((a, b) => urgency(a) - urgency(b))
    .map((namespace) => {
      const { name, cluster, workloads, enforced, strictest, blockedBy } = namespace;
      const named = blockedBy.workloads.slice(0, 2);
      const more = blockedBy.count > named.length ? ` and ${blockedBy.count - named.length} more` : '';
      const passes =
        [`❌&nbsp;${strictest}`, strictest, `⬆️&nbsp;**${strictest}**`][Math.sign(slack(namespace)) + 1] ?? '';
      const where = severalClusters ? `${code(name)} on ${code(cluster)}` : code(name);
      return row([
        where,
        String(workloads),
        enforced,
        passes,
        codeList(named) + more || prose(namespace.unseen.items[0] ?? ''),
      ]);
    });
  const tighter = namespaces.filter((namespace) => slack(namespace) > 0).length;
  return {
    heading: `### Namespaces${tighter > 0 ? `\n\n⬆️ ${counted(tighter, 'namespace')} could enforce a stricter level today.` : ''}`,
    lead: tableHead(['Namespace', 'Workloads', 'Enforces', 'Would pass', 'Kept from the next level by']),
    items,
  };
}

function expiry({ daysLeft, expires }: WaiverAudit): string {
  if (daysLeft < 0) return `**expired** ${prose(expires)}`;
  return `${prose(expires)} (${daysLeft === 0 ? 'today' : `in ${counted(daysLeft, 'day')}`})`;
}

function waiverSection(waivers: WaiverAudit[], options: MarkdownOptions): Section {
  return {
    heading: '### Waivers near expiry',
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

function upgradeSection({ cluster, next, refused, unchecked }: UpgradeAudit, options: MarkdownOptions): Section {
  const items = [
    ...refused.map(
      (one) => `- ${code(workloadId(one))}, ${placeLink(one, options)}: would be refused for ${codeList(one.rules)}.`,
    ),
    ...unchecked.map((one) => `- ${placeLink(one, options)} could not be checked: ${sentence(one.reason)}`),
  ];
  return {
    heading: `### Upgrading ${code(cluster)} to ${code(next)}`,
    items: items.length > 0 ? items : ['Nothing that is admitted today would be refused.'],
  };
}

export function auditSections({ namespaces, waivers, upgrades }: Audit, options: MarkdownOptions): Section[] {
  return [
    ...upgrades.map((upgrade) => upgradeSection(upgrade, options)),
    waiverSection(waivers, options),
    namespaceSection(namespaces),
  ];
}

export function changeSections({ added, resolved, totals }: AuditChanges, options: MarkdownOptions): Section[] {
  const item = ({ label, place }: TrackedItem): string =>
    `${prose(label)}${place ? `, ${placeLink(place, options)}` : ''}`;
  const tally = totals
    ? `${totals.now} open items, where there were ${totals.before}: too many to compare one by one.`
    : added.length + resolved.length === 0
      ? 'nothing changed.'
      : `${added.length} new, ${resolved.length} resolved.`;
  const list = (name: string, mark: string, items: TrackedItem[]): Section => ({
    ...(items.length > 5 ? { fold: `${items.length} ${name}` } : {}),
    items: items.map((one) => `- ${mark} ${item(one)}`),
  });
  return [
    { items: [`**Since the last audit:** ${tally}`] },
    list('new', '**New:**', added),
    list(
      'resolved',
      'Resolved:',
      resolved.filter(({ label }) => label),
    ),
  ];
}
