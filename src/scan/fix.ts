// Decides which fixes each refused pod is offered.

import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import { groupBy } from '../base/collections.ts';
import { messageOf } from '../base/errors.ts';
import type { Settings } from '../config/settings.ts';
import type { PendingFinding } from '../findings/pending.ts';
import type { PodReview } from '../findings/review.ts';
import { WhatIf } from '../findings/what-if.ts';
import { editOffers, type Offer } from '../fixes/edits.ts';
import { grantOffers } from '../fixes/grants.ts';
import type { Sandbox } from '../fixes/trial.ts';
import type { Tree } from '../tree/tree.ts';
import { idOf } from '../workloads/pod-source.ts';
import type { ClusterScan } from './admit.ts';
import type { LocatedFindings } from './locate.ts';
import { sandboxOf } from './sandbox.ts';

type Refusal = [review: PodReview, errors: PendingFinding[]];

/** The new errors of each refused pod; those of real units first, then those of charts' variants. */
export function refusalsOf({ findings }: LocatedFindings): Refusal[] {
  const errors = [...findings].flatMap(([pending, { status, severity }]) =>
    status === 'new' && severity === 'error' ? pending : [],
  );
  return [...groupBy(errors, ({ review }) => review)]
    .flatMap(([review, own]): Refusal[] => (review ? [[review, own]] : []))
    .sort(([a], [b]) => Number(a.unit.variant) - Number(b.unit.variant));
}

/** @param scans the clusters on which grants are tried too. */
export async function findOffers(
  sandbox: Sandbox,
  refusals: readonly Refusal[],
  scans: readonly ClusterScan[],
  onProgress: Settings['onProgress'],
): Promise<{ offers: Offer[]; notes: string[] }> {
  const whatIfs = new Map(scans.map((scan) => [scan.admission.cluster.name, new WhatIf(scan)]));
  const notes: string[] = [];
  let done = 0;
  const offersOf = async ([review, errors]: Refusal): Promise<Offer[]> => {
    const whatIf = whatIfs.get(review.verdict.context.cluster.name);
    try {
      return [
        ...(await editOffers(sandbox, review, errors)),
        ...(whatIf ? await grantOffers(sandbox, whatIf, review, errors) : []),
      ];
    } catch (error) {
      // The verdict stands without its fixes.
      notes.push(`podgate could not look for a fix for ${idOf(review.workload)}: ${messageOf(error)}`);
      return [];
    } finally {
      onProgress?.({ stage: 'fixing', done: ++done, total: refusals.length });
    }
  };
  return { offers: (await pLimit(availableParallelism()).map(refusals, offersOf)).flat(), notes };
}

/** The findings again, those of the first refused pods with their fixes. */
export async function withFixes(
  located: LocatedFindings,
  tree: Tree,
  scans: readonly ClusterScan[],
  settings: Pick<Settings, 'fixes' | 'isExcluded' | 'onProgress'>,
): Promise<Readonly<LocatedFindings>> {
  const refusals = refusalsOf(located);
  const most = settings.fixes;
  const { offers, notes } = await findOffers(
    sandboxOf(tree, scans, settings),
    refusals.slice(0, most),
    scans,
    settings.onProgress,
  );
  const findings = new Map(located.findings);
  for (const { fix, findings: cleared } of offers) {
    for (const pending of cleared) {
      const finding = findings.get(pending);
      if (finding) findings.set(pending, { ...finding, fixes: [...finding.fixes, fix] });
    }
  }
  if (refusals.length > most)
    notes.push(
      `Fixes were sought for the first ${most} of ${refusals.length} refused workloads; fixes in .podgate.yaml raises that.`,
    );
  return Object.freeze({ findings, notes: [...located.notes, ...notes] });
}
