// Decides which findings only repeat another one.

import { groupBy } from '../base/collections.ts';
import { identityInUnit, type PendingFinding } from './pending.ts';

/** The same fault of the same template, whatever release it was rendered for. */
function templateFault({ cluster, rule, severity, value, review, violation }: PendingFinding): string | undefined {
  const { template, kind } = review?.workload.manifest ?? {};
  return (
    template && [cluster, template, kind, rule, severity, value, violation?.path[1], violation?.path.at(-1)].join('\0')
  );
}

/**
 * Committed output of `helm template` is a copy of its chart. A fault that only the copy has still counts, and so does
 * one that a change brings into the copy alone.
 */
export function withoutCopies(
  findings: readonly PendingFinding[],
  existing: ReadonlySet<PendingFinding>,
): PendingFinding[] {
  const ofCharts = findings.filter(({ review }) => review?.unit.type === 'chart' || review?.unit.type === 'release');
  const told = groupBy(ofCharts, templateFault);
  return findings.filter((finding) => {
    const fault = finding.review?.unit.type === 'manifest' ? templateFault(finding) : undefined;
    return !fault || !told.get(fault)?.some((counterpart) => existing.has(finding) || !existing.has(counterpart));
  });
}

/** @param proposed the clusters that only the change's own settings have. They tell only what the others do not. */
export function withoutRepeatedClusters(
  findings: readonly PendingFinding[],
  proposed: ReadonlySet<string>,
  existing: ReadonlySet<PendingFinding>,
): PendingFinding[] {
  const keyOf = (finding: PendingFinding): string =>
    `${identityInUnit({ ...finding, cluster: '' })}\0${existing.has(finding)}`;
  const told = new Set(proposed.size > 0 ? findings.filter(({ cluster }) => !proposed.has(cluster)).map(keyOf) : []);
  return findings.filter((finding) => !proposed.has(finding.cluster) || !told.has(keyOf(finding)));
}
