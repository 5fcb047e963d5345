// With --server: sends each pod to its cluster as a dry run, and lets the answer take the place of the prediction.

import { isDeepStrictEqual } from 'node:util';
import { groupBy, remember, unique } from '../base/collections.ts';
import { placeOf } from '../base/origin.ts';
import { listed } from '../base/words.ts';
import type { Settings } from '../config/settings.ts';
import type { PodReview } from '../findings/review.ts';
import { ApiServer } from '../host/api-server.ts';
import type { Unchecked } from '../report/report.ts';
import type { Answer } from '../server/answer.ts';
import { answerOf } from '../server/answer.ts';
import { podToSend } from '../server/pod.ts';
import { withoutOwnUsage } from '../server/quota.ts';
import { Repository, whyNotSent, whyUnmerged } from '../server/unmerged.ts';
import { admittedByServer, notConfirmed, refusedByServer } from '../server/verdict.ts';
import { idOf } from '../workloads/pod-source.ts';
import type { ClusterScan } from './admit/admit.ts';

export interface Confirmed {
  head: readonly ClusterScan[];
  base: readonly ClusterScan[];
  unchecked: Unchecked[];
  notes: string[];
}

function keyOf({ workload, request }: PodReview): string {
  return `${idOf(workload)}\0${request.role}`;
}

/** Confirms the pods of one cluster. */
class Confirmation {
  /** The base's pods whose verdict the server has given. */
  readonly ofBase = new Map<PodReview, PodReview>();
  /** The pods that got no verdict, each with the cause. */
  readonly failed: { review: PodReview; cause: string }[] = [];
  private readonly earlier: Map<string, PodReview[]>;
  private readonly repository: Repository;

  constructor(
    head: ClusterScan,
    private readonly base: ClusterScan | undefined,
    private readonly server: ApiServer | undefined,
    private readonly changedOnly: boolean,
  ) {
    this.earlier = groupBy(
      (base?.reviews ?? []).filter((review) => !whyNotSent(review)),
      keyOf,
    );
    this.repository = new Repository(head.all, base?.all, (object) => head.discovery.kinds.roleOf(object) === 'policy');
  }

  private async ask(review: PodReview): Promise<Answer> {
    const { server } = this;
    if (!server)
      return {
        outcome: 'unchecked',
        cause: 'several clusters are judged, and this one has no context under clusters in .podgate.yaml',
      };
    const reply = await server.dryRun(review.workload.namespace, podToSend(review), review.request.creator?.user);
    return withoutOwnUsage(answerOf(reply), review, server);
  }

  /** Tells whether the server refuses the base's pod too. */
  private async confirmBase(old: PodReview): Promise<boolean> {
    const answer = await this.ask(old);
    if (answer.outcome === 'admitted') this.ofBase.set(old, admittedByServer(old));
    if (answer.outcome !== 'refused' || this.repository.whyRefusalMayEnd(answer, old)) return false;
    this.ofBase.set(old, refusedByServer(old, answer.message));
    return true;
  }

  async confirm(review: PodReview): Promise<PodReview> {
    const namesakes = this.earlier.get(keyOf(review));
    const old = namesakes?.find(({ unit }) => unit.id === review.unit.id) ?? namesakes?.[0];
    const isUnchanged = this.changedOnly && old && isDeepStrictEqual(podToSend(old), podToSend(review));
    const reason =
      whyNotSent(review) ??
      (this.base && (await whyUnmerged(review, this.base))) ??
      (isUnchanged ? 'this change leaves its pod as it was' : undefined);
    if (reason) return notConfirmed(review, reason);
    const answer = await this.ask(review);
    if (answer.outcome === 'unchecked') {
      this.failed.push({ review, cause: answer.cause });
      return notConfirmed(review, answer.cause);
    }
    const mayEnd = answer.outcome === 'refused' && this.repository.whyRefusalMayEnd(answer, review);
    if (mayEnd) return notConfirmed(review, mayEnd);
    const hasRefusal = answer.outcome === 'refused' || old?.verdict.admitted === false;
    const wasRefused = old !== undefined && hasRefusal && (await this.confirmBase(old));
    return answer.outcome === 'admitted'
      ? admittedByServer(review)
      : refusedByServer(review, answer.message, wasRefused);
  }
}

function namesOf(reviews: readonly PodReview[]): string {
  return listed(unique(reviews.map(({ workload }) => idOf(workload))), 5);
}

/** Where the server and the prediction differ, and which pods it was not asked about. */
function notesOn(reviews: readonly PodReview[], failed: ReadonlySet<PodReview['workload']>): string[] {
  const noteOf = ({ verdict, workload }: PodReview): string | undefined => {
    const { confirmed, allowed, disagrees, reason } = verdict.results.server ?? {};
    if (!confirmed) return failed.has(workload) ? undefined : `The cluster did not confirm %s: ${reason}.`;
    if (!disagrees) return undefined;
    return allowed
      ? 'The cluster admits %s, which podgate alone would refuse. podgate snapshot records what the repository lacks.'
      : 'The cluster refuses %s, which podgate alone would admit.';
  };
  return [...groupBy(reviews, noteOf)].flatMap(([note, own]) => note?.replace('%s', () => namesOf(own)) ?? []);
}

export async function confirm(
  { head, base }: Pick<Confirmed, 'head' | 'base'>,
  settings: Pick<Settings, 'server' | 'changedOnly' | 'timeoutSeconds' | 'unchecked' | 'onProgress'>,
): Promise<Readonly<Confirmed>> {
  if (!settings.server) return { head, base, unchecked: [], notes: [] };
  const result = { head: [...head], base: [...base], unchecked: [] as Unchecked[], notes: [] as string[] };
  const servers = new Map<string | undefined, ApiServer>();
  const isOnlyCluster = head.filter(({ target }) => !target.isProposed).length === 1;
  for (const [index, scan] of head.entries()) {
    const { target, reviews } = scan;
    const { context } = target.settings;
    // A change must not choose where its pods are sent.
    if (target.isProposed) {
      result.head[index] = {
        ...scan,
        reviews: reviews.map((one) => notConfirmed(one, 'only this change names the cluster')),
      };
      continue;
    }
    const server =
      context || isOnlyCluster
        ? remember(servers, context, () => new ApiServer(context, settings.timeoutSeconds))
        : undefined;
    const before = base[index];
    const confirmation = new Confirmation(scan, before, server, settings.changedOnly);
    let done = 0;
    const confirmed = await Promise.all(
      reviews.map((review) =>
        confirmation
          .confirm(review)
          .finally(() => settings.onProgress?.({ stage: 'confirming', done: ++done, total: reviews.length })),
      ),
    );
    result.head[index] = { ...scan, reviews: confirmed };
    if (before)
      result.base[index] = { ...before, reviews: before.reviews.map((one) => confirmation.ofBase.get(one) ?? one) };
    const failed = confirmation.failed.toSorted((a, b) => reviews.indexOf(a.review) - reviews.indexOf(b.review));
    result.notes.push(...notesOn(confirmed, new Set(failed.map(({ review }) => review.workload))));
    for (const [cause, own] of groupBy(failed, ({ cause }) => cause)) {
      const { unit } = own[0].review;
      const reason = `cluster ${target.name} gave no verdict on ${namesOf(own.map(({ review }) => review))}: ${cause}`;
      result.unchecked.push({
        ...placeOf(unit.place()),
        reason,
        unit: unit.id,
        status: 'new',
        severity: settings.unchecked,
        code: 'server',
      });
    }
  }
  return Object.freeze(result);
}
