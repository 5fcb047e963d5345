import { counted, listed } from '../../base/words.ts';
import { workloadId } from '../groups.ts';
import type { Audit, NamespaceAudit, UpgradeAudit } from '../report.ts';
import { plain, type Style, table } from './style.ts';

function heldBack({ blockedBy: { count, workloads }, unseen }: NamespaceAudit): string {
  if (count === 0 && unseen.count > 0)
    return `${unseen.items[0]}${unseen.count > 1 ? `, and ${unseen.count - 1} more` : ''}`;
  const names = workloads.slice(0, 2).map((id) => id.replace(/\/[^/]*\//, '/'));
  return count > names.length ? `${names.join(', ')} and ${count - names.length} more` : names.join(', ');
}

function upgradeLines({ cluster, next, refused, unchecked }: UpgradeAudit, style: Style): string[] {
  const outcome =
    refused.length > 0 ? `would refuse ${counted(refused.length, 'more workload')}` : 'would refuse nothing more';
  return [
    style.bold(plain(`Upgrading ${cluster} to ${next} ${outcome}`)),
    ...table(
      refused.map((one) => [workloadId(one), `${one.file}:${one.line}`, listed(one.rules)]),
      '  ',
    ),
    ...unchecked.map(({ file, line, reason }) => plain(`  ${file}:${line}: could not be checked then: ${reason}`)),
    '',
  ];
}

export function auditLines({ namespaces, waivers, upgrades }: Audit, showsClusters: boolean, style: Style): string[] {
  const rows = namespaces.map((one) => [
    showsClusters ? `${one.name} (${one.cluster})` : one.name,
    `${one.workloads}`,
    one.enforced,
    one.strictest,
    heldBack(one),
  ]);
  const expiring = waivers.map(({ file, line, rule, workload, expires, daysLeft }) => [
    `${file}:${line}`,
    `${rule}${workload ? ` on ${workload}` : ''}`,
    daysLeft < 0 ? `expired on ${expires}` : `expires on ${expires}, in ${counted(daysLeft, 'day')}`,
  ]);
  return [
    ...(rows.length > 0
      ? [
          style.bold('Namespaces'),
          ...table([['namespace', 'workloads', 'enforces', 'would pass', 'held back by'], ...rows], '  '),
          '',
        ]
      : []),
    ...(expiring.length > 0 ? [style.bold('Waivers near expiry'), ...table(expiring, '  '), ''] : []),
    ...upgrades.flatMap((upgrade) => upgradeLines(upgrade, style)),
  ];
}
