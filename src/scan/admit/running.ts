// Decides what the pods that `running` records add to a scan: those that no template of the repository stands for.

import type { ClusterAdmission } from '../../admission/cluster-admission.ts';
import { optInsOf } from '../../admission/injectors/injectors.ts';
import { isOfPolicy } from '../../admission/predicted.ts';
import { faultKey, isError } from '../../admission/uncertainty.ts';
import { unfilled } from '../../admission/unfill.ts';
import { flatMapAsync, groupBy, lazy, unique } from '../../base/collections.ts';
import { at } from '../../base/json.ts';
import { pinned } from '../../base/origin.ts';
import { listed } from '../../base/words.ts';
import { type Definition, keyOf, NO_OWNER } from '../../cluster/definitions.ts';
import type { ClusterState } from '../../cluster/state.ts';
import type { Loosening } from '../../findings/loosened/loosening.ts';
import type { PodReview } from '../../findings/review.ts';
import { strandingEdit } from '../../findings/triggers.ts';
import { groupOf } from '../../kube/manifest.ts';
import type { RenderedUnit } from '../../sources/rendered-unit.ts';
import { normalizePath } from '../../tree/paths.ts';
import { uncertainty } from '../../workloads/operators/model.ts';
import { idOf } from '../../workloads/pod-source.ts';
import { recordedPods } from '../../workloads/running/pods.ts';
import { controllerOf } from '../../workloads/templates.ts';
import { podsOf, requestsOf, reviewRequests } from '../pods.ts';
import type { Rendering } from '../render/render.ts';
import { ownSetting } from './cluster.ts';
import { containerNamesIn, copiesOf, runningRequest } from './copies.ts';
import { readNamed } from './named-files.ts';

/** A revision that has been admitted, as far as the next one's running pods depend on it. */
export interface Earlier extends Pick<Rendering, 'all'> {
  admission: ClusterAdmission;
  reviews: readonly PodReview[];
}

export function runningFiles({ target, discovery }: Rendering): string[] {
  return unique(ownSetting(discovery.revision.config.settings, target, 'running').value?.map(normalizePath) ?? []);
}

/** @param state the cluster as it was when they started, as nearly as that is known. */
export function runningDefinitions(
  rendering: Rendering,
  state: ClusterState,
  base: Earlier | undefined,
): Definition<'running'>[] {
  const view = state.viewFor(NO_OWNER);
  const before = groupBy(base?.reviews ?? [], ({ workload }) => idOf(workload));
  return runningFiles(rendering).flatMap((file) =>
    recordedPods(file, readNamed(rendering, file, 'running'), rendering.context.namespace, optInsOf).map(
      ({ manifest, namespace, content }, index) => {
        const earlier = content.owners.flatMap(({ kind, name }) => before.get(`${kind}/${namespace}/${name}`) ?? []);
        return {
          type: 'running',
          key: keyOf('running', namespace, `${file}/${index}`),
          namespace,
          content: {
            ...unfilled(content, namespace, view, rendering.target.platform),
            former: unique(earlier.flatMap(({ request }) => (request.isRunning ? [] : containerNamesIn(request.pod)))),
            wasOptedIn: unique(
              earlier.flatMap(({ verdict }) => verdict.injectors?.map(({ addon }) => addon.name) ?? []),
            ),
          },
          manifest,
          definedIn: 'snapshot',
          owner: undefined,
          fieldErrors: [],
        };
      },
    ),
  );
}

function objectsById(units: readonly RenderedUnit[]): Map<string, string> {
  const entries = units.flatMap(({ output, namespace }) =>
    output.objects
      .filter(({ group }) => group.includes('.'))
      .map(
        (manifest) =>
          [idOf({ manifest, namespace: manifest.namespace ?? namespace }), JSON.stringify(manifest.value)] as const,
      ),
  );
  return new Map(entries);
}

/** Judges the recorded pods that are left once the repository's own templates have taken theirs. */
export class RunningReviewer {
  private readonly before: Map<string, PodReview[]>;
  private readonly isEdited: (id: string) => boolean;
  /** The base's too, for a file that the change no longer names. */
  private readonly recordings: Map<string, RenderedUnit>;

  constructor(
    private readonly rendering: Rendering,
    private readonly admission: ClusterAdmission,
    base: Earlier | undefined,
  ) {
    this.before = groupBy(base?.reviews ?? [], ({ workload }) => idOf(workload));
    const units = [...(base?.all ?? []), ...rendering.all].filter(({ type }) => type === 'running');
    this.recordings = new Map(units.map((unit) => [unit.definition.id, unit]));
    const old = lazy(() => objectsById(base?.all ?? rendering.all));
    const current = lazy(() => objectsById(rendering.all));
    this.isEdited = (id) => old().get(id) !== current().get(id);
  }

  private async reviewsOf(copies: [Definition<'running'>, ...Definition<'running'>[]]): Promise<PodReview[]> {
    const [{ content, manifest, namespace = '' }] = copies;
    const { kind, name, apiVersion } = content.owners.at(-1) ?? content.owners[0];
    const origin = pinned(() => manifest.origin.locate([]));
    const workload = { manifest: { ...manifest, origin, kind, name, group: groupOf(apiVersion) }, namespace };
    const earlier = this.before.get(idOf(workload)) ?? [];
    // The change takes the workload out of the repository, and its pods with it.
    if (earlier.some(({ request }) => !request.isRunning)) return [];
    const wasAdmitted =
      earlier.length > 0 && earlier.every(({ verdict }) => verdict.admitted && !verdict.violations.some(isOfPolicy));
    const { cluster, state } = this.admission;
    // That it runs shows the assumed level to be the wrong one, or to have come later.
    const isUnlabelled = !cluster.psa.forced && !state.viewFor(NO_OWNER).get('namespace', undefined, namespace);
    const requests = copies.map((copy) => {
      const { policy, owners } = copy.content;
      const isOfController = controllerOf(owners[0].kind, groupOf(owners[0].apiVersion)) !== undefined;
      const edited = owners.find((owner) => this.isEdited(`${owner.kind}/${namespace}/${owner.name}`));
      return runningRequest(copy, [
        ...(edited
          ? [uncertainty(`what its operator makes of ${edited.kind} ${edited.name}, which this change edits`)]
          : []),
        ...(isUnlabelled
          ? [uncertainty(`the labels of namespace "${namespace}", which the scan does not hold`, 'level')]
          : []),
        // It runs although nothing in the scan admits it, so its creator has a grant of its own.
        ...(policy && !isOfController && !wasAdmitted
          ? [uncertainty('the grants of whoever creates the pod', 'grants')]
          : []),
      ]);
    });
    const reviews = await reviewRequests(
      workload,
      this.recordings.get(content.file) as RenderedUnit,
      requests,
      this.admission,
    );
    return reviews.map((review) => {
      const counterpart = review.verdict.admitted ? undefined : earlier.find(({ verdict }) => verdict.admitted);
      return counterpart ? Object.freeze({ ...review, strandedBy: strandingEdit(counterpart, review) }) : review;
    });
  }

  /** One workload for each topmost owner. */
  review(copies: readonly Definition<'running'>[]): Promise<PodReview[]> {
    const byOwner = groupBy(
      copies,
      ({ namespace, content: { owners } }) => `${owners.at(-1)?.kind}/${namespace}/${owners.at(-1)?.name}`,
    );
    return flatMapAsync(byOwner.values(), (own) => this.reviewsOf(own));
  }

  /** The recorded pods that no workload of the repository makes, within PATH or beyond it. */
  unclaimed(state: ClusterState): Definition<'running'>[] {
    const { all, discovery } = this.rendering;
    const deployed = podsOf(
      all.filter(({ variant }) => !variant),
      discovery.podSources,
    );
    const claimed = new Set(
      deployed.flatMap((pod) => {
        const requests = requestsOf(pod, this.admission);
        // A Rollout may borrow the template of a Deployment.
        const borrows = at(pod.workload.manifest.value, 'spec', 'workloadRef') !== undefined;
        return requests.length > 0 || borrows ? copiesOf(pod.workload, requests, state) : [];
      }),
    );
    return state.all('running').filter((copy) => !claimed.has(copy));
  }
}

/** Under a PATH, a recorded pod is judged if its file, or any Namespace, policy or grant that bears on it, is in scope. */
export function inScopeOf({ all, units }: Rendering, state: ClusterState): (copy: Definition<'running'>) => boolean {
  const ids = new Set(units.map(({ id }) => id));
  const unasked = new Set(all.filter(({ id }) => !ids.has(id)).map(({ definition }) => definition.id));
  const bearing = state.definitions.filter(
    ({ type, owner }) => type !== 'object' && type !== 'account' && ids.has(owner?.id ?? ''),
  );
  const namespaces = new Set(
    bearing.map(({ type, namespace, manifest }) => (type === 'namespace' ? manifest.name : namespace)),
  );
  return ({ content, namespace }) =>
    !unasked.has(content.file) || namespaces.has(namespace) || namespaces.has(undefined);
}

/** The refusals that the base's records would show under the head's policy, and that the head's records do not. */
export async function hiddenRefusals(
  reviewer: RunningReviewer,
  base: Earlier,
  rendering: Rendering,
  reviews: readonly PodReview[],
  isInScope: (copy: Definition<'running'>) => boolean,
): Promise<Loosening[]> {
  const faultsOf = ({ workload, verdict }: PodReview): string[] =>
    verdict.violations.filter(isError).map((one) => `${idOf(workload)}\0${faultKey(one)}`);
  const shown = new Set(reviews.flatMap(faultsOf));
  const recorded = await reviewer.review(reviewer.unclaimed(base.admission.state).filter(isInScope));
  const hidden = recorded.filter((review) => faultsOf(review).some((fault) => !shown.has(fault)));
  const named = runningFiles(rendering);
  // A file that is no longer named is an edit of the configuration, and reported as that.
  return [...groupBy(hidden, ({ unit }) => unit.id)].flatMap(([file, own]) => {
    const ids = unique(own.map(({ workload }) => idOf(workload)));
    const at = { origin: pinned(() => ({ file, line: 1, related: [] })), path: [] };
    return named.includes(file)
      ? { what: `edits ${file}, which hides the refusal of ${listed(ids)}`, at, unit: file }
      : [];
  });
}
