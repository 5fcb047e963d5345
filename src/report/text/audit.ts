// What an audit adds to the text form.

import { unique } from '../../base/collections.ts';
import { counted, listed } from '../../base/words.ts';
import { diagnose } from '../diagnose.ts';
import { workloadId } from '../groups.ts';
import { featureTableLines } from '../markdown/features.ts';
import type { NamespaceRow } from '../namespaces.ts';
import { describeStep, namespaceRows, plansOf, upgradeRows } from '../namespaces.ts';
import type { Report, UpgradeAudit } from '../report.ts';
import type { LineReader } from './diagnostics.ts';
import { diagnosticLines } from './diagnostics.ts';
import { plain, type Style, table } from './style.ts';

function upgradeLines(upgrade: UpgradeAudit, style: Style): string[] {
  const { cluster, next, unchecked } = upgrade;
  const refused = upgradeRows(upgrade);
  const outcome =
    refused.length > 0
      ? `would refuse ${counted(unique(refused.map(workloadId)).length, 'more workload')}`
      : 'would refuse nothing more';
  return [
    style.bold(plain(`Upgrading ${cluster} to ${next} ${outcome}`)),
    ...refused.map((one) =>
      plain(`  ${one.file}:${one.line}: ${workloadId(one)}: ${one.message} [${listed(one.rules)}]`),
    ),
    ...unchecked.map(({ file, line, reason }) => plain(`  ${file}:${line}: could not be checked then: ${reason}`)),
    '',
  ];
}

export function auditLines(report: Report, readLine: LineReader, style: Style): string[] {
  const { waivers = [], upgrades = [], features = [], quotas = [] } = report.audit ?? {};
  const namespaces = namespaceRows(report);
  const nameOf = ({ name, cluster }: NamespaceRow): string =>
    report.clusters.length > 1 ? `${name} (${cluster})` : name;
  const unseen = unique(namespaces.flatMap((one) => one.unseen.items));
  const blockers = plansOf(report).flatMap(({ name, clusters, level, findings }) => [
    style.bold(plain(`What keeps ${name}${clusters.length > 0 ? ` (${listed(clusters)})` : ''} from ${level}`)),
    '',
    ...diagnosticLines(diagnose(findings), report, readLine, style, `blocks ${level}`),
  ]);
  const rows = namespaces.map((one) => [
    nameOf(one),
    one.level,
    `${one.refused} of ${one.workloads}`,
    `${one.unseen.count}`,
    describeStep(one),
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
    ...blockers,
    ...(rows.length > 0
      ? [
          style.bold('Namespaces'),
          ...table([['namespace', 'level', 'refused', 'not checked', 'next step'], ...rows], '  '),
          ...(unseen.length > 0 ? [plain(`  There may be more pods, since ${listed(unseen, 5)}.`)] : []),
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
