// Decides which fixes each refused pod is offered.

import { groupBy, unique } from '../../base/collections.ts';
import { messageOf, tolerant } from '../../base/errors.ts';
import type { Settings } from '../../config/settings.ts';
import { NEVER_STARTS } from '../../findings/kubelet.ts';
import { WhatIf } from '../../findings/what-if.ts';
import { grantOffers } from '../../fixes/grants.ts';
import { adviceOffers, editOffers, type Offer } from '../../fixes/offers.ts';
import { isFutile, type PlanOptions, planEdits, type Refusal } from '../../fixes/plan.ts';
import type { KnownImages } from '../../images/known.ts';
import type { Tree } from '../../tree/tree.ts';
import { idOf } from '../../workloads/pod-source.ts';
import type { ClusterScan } from '../admit/admit.ts';
import { type LocatedFindings, wantsFix } from '../locate/locate.ts';
import { sandboxOf } from './sandbox.ts';

/** The new errors of each refused pod; those of real units first, then those of charts' variants. */
export function refusalsOf({ findings }: LocatedFindings): Refusal[] {
  const errors = [...findings].filter((one) => wantsFix(one) && one[0].rule !== NEVER_STARTS);
  return [...groupBy(errors, ([{ review }]) => review)]
    .flatMap(([review, own]): Refusal[] => {
      if (!review) return [];
      const { unit, workload, request } = review;
      const places = own.map(([{ value }, { rule, container, file, line, related }]) => [
        rule,
        container,
        value,
        file,
        line,
        related,
      ]);
      const variantKey =
        unit.family && JSON.stringify([unit.family, own[0][0].cluster, idOf(workload), request.role, places]);
      return [{ review, errors: own.map(([pending]) => pending), variantKey }];
    })
    .sort((a, b) => Number(a.review.unit.variant) - Number(b.review.unit.variant));
}

/** Writing such a file back would change bytes that the edit does not mean to. */
export function encodingNotes({ findings }: LocatedFindings, tree: Tree): string[] {
  const files = unique([...findings].filter(wantsFix).map(([, { file }]) => file));
  return files.flatMap((file) =>
    tolerant(() => tree.read(file))?.isUtf8 === false
      ? `podgate edits only UTF-8; save ${file} as that to get a fix.`
      : [],
  );
}

/** Reports progress, and keeps a note of each pod on which podgate itself failed. */
export function planOptions(
  refusals: readonly Refusal[],
  onProgress: Settings['onProgress'],
  notes: string[],
): PlanOptions {
  const done = new Set();
  return {
    onDone(tasks) {
      for (const { review } of tasks) done.add(review);
      onProgress?.({ stage: 'fixing', done: done.size, total: refusals.length });
    },
    onError: ({ workload }, error) =>
      notes.push(`podgate could not look for a fix for ${idOf(workload)}: ${messageOf(error)}`),
  };
}

/** The findings again, those of the first refused pods with their fixes. */
export async function withFixes(
  located: LocatedFindings,
  tree: Tree,
  scans: readonly ClusterScan[],
  settings: Pick<Settings, 'fixes' | 'isExcluded' | 'onProgress'>,
  images?: KnownImages,
  { keepsPolicy = false } = {},
): Promise<Readonly<LocatedFindings>> {
  const all = refusalsOf(located);
  const most = settings.fixes;
  // Variants with the same errors count once.
  const distinct = unique(all.map((refusal) => refusal.variantKey ?? refusal));
  const chosen = new Set(distinct.slice(0, most));
  const refusals = all.filter((refusal) => chosen.has(refusal.variantKey ?? refusal));
  const notes = encodingNotes(located, tree);
  const options = planOptions(refusals, settings.onProgress, notes);
  const sandbox = sandboxOf(tree, scans, settings, images);
  const proof = await planEdits(sandbox, refusals, options);
  const whatIfs = new Map(scans.map((scan) => [scan.admission.cluster.name, new WhatIf(scan)]));
  // A chart's maintainer grants nothing on the clusters of its users.
  const deployed = refusals.filter(({ errors }) => errors.some(({ condition }) => !condition));
  const edits = editOffers(sandbox, proof.proven);
  const futile = new Set(proof.proven.filter(isFutile(proof)).flatMap(({ task }) => task.findings));
  const editsThat = (isLate: boolean): Offer[] =>
    edits.map(({ fix, findings }) => ({ fix, findings: findings.filter((one) => futile.has(one) === isLate) }));
  const offers = [
    ...editsThat(false),
    ...adviceOffers(proof.failed.filter(({ isVague }) => !isVague)),
    ...(await grantOffers(sandbox, whatIfs, deployed, options.onError, keepsPolicy)),
    ...editsThat(true),
    ...adviceOffers(proof.failed.filter(({ isVague }) => isVague)),
  ];
  const findings = new Map(located.findings);
  for (const { fix, findings: cleared } of offers) {
    for (const pending of cleared) {
      const finding = findings.get(pending);
      if (finding) findings.set(pending, { ...finding, fixes: [...finding.fixes, fix] });
    }
  }
  if (refusals.length < all.length)
    notes.push(
      `Fixes were sought for the first ${refusals.length} of ${all.length} refused workloads; fixes in .podgate.yaml raises that.`,
    );
  return Object.freeze({ findings, notes: [...located.notes, ...notes] });
}
