// Finds what keeps each namespace from its next level, by judging its pods as if it enforced that level.

import { ClusterAdmission } from '../admission/cluster-admission.ts';
import { groupBy, unique } from '../base/collections.ts';
import type { Level } from '../cluster/levels.ts';
import type { PendingFinding } from '../findings/pending.ts';
import type { PodReview } from '../findings/review.ts';
import { verdictFindings } from '../findings/verdicts.ts';
import { Waivers } from '../findings/waivers.ts';
import type { Finding } from '../report/report.ts';
import type { ClusterScan } from '../scan/admit/admit.ts';
import { withFixes } from '../scan/fix/fix.ts';
import { type LocatedFindings, locateAll } from '../scan/locate/locate.ts';
import type { Scan } from '../scan/scan.ts';

/** Gives lines to findings that are not today's, and that no waiver or hint therefore concerns. */
export function locateAlone(findings: PendingFinding[], now: Date): Readonly<LocatedFindings> {
  return locateAll({ findings, existing: new Set() }, new Waivers([], now), { hints: () => [], upkeep: () => [] });
}

/** The errors of each namespace under its level, with their lines and edits. */
export async function blockers(
  { input, images }: Scan,
  scan: ClusterScan,
  reviews: readonly PodReview[],
  levels: ReadonlyMap<string, Level>,
): Promise<Map<string | undefined, Finding[]>> {
  const { settings, head } = input;
  const { cluster, state } = scan.admission;
  const exemptions = { ...cluster.psa.exemptions, namespaces: [] };
  const admission = new ClusterAdmission(
    {
      ...cluster,
      engines: unique([...cluster.engines, 'psa' as const]),
      psa: { ...cluster.psa, exemptions, planned: levels },
    },
    state,
  );
  const again = await Promise.all(
    reviews.map(async (one) => ({ ...one, ...(await admission.review(one.request, one.workload, one.unit)) })),
  );
  const findings = again.flatMap(verdictFindings).filter(({ rule }) => rule.startsWith('psa/'));
  const located = locateAlone(findings, settings.now);
  const planned = { ...scan, admission, reviews: again };
  // To allow the pod as it is would be to give up the level.
  const fixed =
    settings.fixes > 0
      ? await withFixes(located, head.tree, [planned], settings, images?.known, { keepsPolicy: true })
      : located;
  return groupBy(fixed.findings.values(), ({ workload }) => workload?.namespace);
}
