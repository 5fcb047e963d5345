// What an audit adds to the text form.

import { counted, listed } from '../../base/words.ts';
import { workloadId } from '../groups.ts';
import { featureTableLines } from '../markdown/features.ts';
import { describeStep, namespaceRows } from '../namespaces.ts';
import type { Report, UpgradeAudit } from '../report.ts';
import { plain, type Style, table } from './style.ts';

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

export function auditLines(report: Report, style: Style): string[] {
  const { waivers = [], upgrades = [], features = [], quotas = [] } = report.audit ?? {};
  const rows = namespaceRows(report).map((one) => [
    report.clusters.length > 1 ? `${one.name} (${one.cluster})` : one.name,
    one.enforced,
    `${one.refused} of ${one.workloads}`,
    `${one.unseen.count}`,
    describeStep(one) + (one.step === 'see' ? `: ${one.unseen.items[0]}` : ''),
  ]);
  const expiring = waivers.map(({ file, line, rule, workload, expires, daysLeft }) => [
    `${file}:${line}`,
    `${rule}${workload ? ` on ${workload}` : ''}`,
    daysLeft < 0 ? `expired on ${expires}` : `expires on ${expires}, in ${counted(daysLeft, 'day')}`,
  ]);
  const usage = quotas.map(({ cluster, namespace, name, resource, used, hard, percent }) => [
    report.clusters.length > 1 ? `${namespace} (${cluster})` : namespace,
    name,
    resource,
    `${used} of ${hard}${percent === undefined ? '' : ` (${percent}%)`}`,
  ]);
  return [
    ...(rows.length > 0
      ? [
          style.bold('Namespaces'),
          ...table([['namespace', 'level', 'refused', 'unseen', 'next step'], ...rows], '  '),
          '',
        ]
      : []),
    ...(usage.length > 0
      ? [style.bold('Quotas'), ...table([['namespace', 'quota', 'resource', 'used'], ...usage], '  '), '']
      : []),
    ...(expiring.length > 0 ? [style.bold('Waivers near expiry'), ...table(expiring, '  '), ''] : []),
    ...upgrades.flatMap((upgrade) => upgradeLines(upgrade, style)),
    ...features.flatMap((one) => [
      style.bold(plain(`Features of ${one.chart}`)),
      ...featureTableLines(one, report).flatMap((lines) => lines.split('\n').map(plain)),
      '',
    ]),
  ];
}
