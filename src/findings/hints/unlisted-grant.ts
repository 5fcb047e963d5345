// Decides whether a pod is admitted only through a grant that lies beside its kustomization and is not listed in it.

import { ClusterAdmission } from '../../admission/cluster-admission.ts';
import { flatMapAsync, groupBy, remember } from '../../base/collections.ts';
import { addressOf, describeDefinition } from '../../cluster/definitions.ts';
import { ClusterState } from '../../cluster/state.ts';
import { KUSTOMIZATION_NAMES } from '../../sources/kustomize/fields.ts';
import { folderOf, nameOf } from '../../tree/paths.ts';
import type { PendingFinding } from '../pending.ts';
import type { ClusterReview } from '../review.ts';
import { supportsOf } from '../triggers.ts';
import { aboutWorkload } from '../verdicts.ts';

export function unlistedGrants({ admission, reviews }: ClusterReview): Promise<PendingFinding[]> {
  const { cluster, state } = admission;
  const loose = state.definitions.filter(
    ({ type, owner }) => type !== 'namespace' && type !== 'account' && owner?.file !== undefined,
  );
  const byFolder = groupBy(loose, ({ owner }) => folderOf(owner?.file ?? ''));
  const without = new Map<string, ClusterAdmission>();
  return flatMapAsync(byFolder.size > 0 ? reviews : [], async (review): Promise<PendingFinding[]> => {
    const { unit, verdict, request, workload } = review;
    if (!verdict.admitted || !verdict.context.engine || unit.type === 'manifest') return [];
    const kustomizations = [...unit.output.claims].filter((file) => KUSTOMIZATION_NAMES.includes(nameOf(file)));
    const unlisted = kustomizations.flatMap((file) => byFolder.get(folderOf(file)) ?? []);
    const needed = supportsOf(review).find((one) => unlisted.includes(one));
    const address = addressOf(needed, ['metadata', 'name']);
    if (!needed || !address) return [];
    const reduced = remember(
      without,
      unit.id,
      () => new ClusterAdmission(cluster, new ClusterState(state.definitions.filter((one) => !unlisted.includes(one)))),
    );
    if ((await reduced.verdictOn(request, workload, unit)).admitted) return [];
    const what = describeDefinition(needed);
    return [
      {
        ...aboutWorkload(review),
        rule: 'hint/unlisted-grant',
        severity: 'warning',
        value: needed.key,
        message: `the pod is admitted only through ${what}, and the kustomization beside ${needed.owner?.file} does not list that file`,
        at: { origin: workload.manifest.origin, path: ['metadata', 'name'] },
        related: [{ address, note: `${what} is not deployed with the pod` }],
      },
    ];
  });
}
