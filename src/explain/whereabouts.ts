// Words where in the repository a pasted refusal comes from.

import type { Violation } from '../admission/violation.ts';
import { minBy, unique } from '../base/collections.ts';
import { placeOf } from '../base/origin.ts';
import { counted, listed, plural } from '../base/words.ts';
import type { PodReview } from '../findings/review.ts';
import type { Whereabouts } from '../report/explain/paste.ts';
import type { ClusterScan } from '../scan/admit/admit.ts';
import { gate } from '../scan/gate.ts';
import { reportBody } from '../scan/report/report.ts';
import { withFindings } from '../scan/scan.ts';
import type { ScanInput } from '../scan/settings/settings.ts';
import { idOf } from '../workloads/pod-source.ts';
import { differences } from './differences.ts';
import { type Clues, matchWorkloads, narrowed } from './match.ts';
import { type Message, namedContainers } from './paste/message.ts';
import { replay } from './replay.ts';
import { whereElse } from './unseen.ts';

const MAX_GUESSES = 3;
const ELSEWHERE =
  'An operator or another repository may make it, or it may be deployed with other values (--values, --set).';

export const BY_CAUSE = 'The text names no pod, so this is matched by its causes and their values.';

/** A workload that a message may be about, with what it shows of the message's causes. */
export interface Suspect {
  review: PodReview;
  violations: Violation[];
  notes: string[];
}

export function notFound(message: Clues, scans: readonly ClusterScan[]): Whereabouts {
  const count = new Set(scans.flatMap(({ reviews }) => reviews.map(({ workload }) => idOf(workload)))).size;
  const containers = namedContainers(message);
  const name = message.pod ?? message.owner?.name;
  const clues = [
    name && `makes "${name}"`,
    containers.length > 0 && `has ${plural(containers.length, 'container')} ${listed(containers)}`,
  ].filter(Boolean);
  const searched =
    count > 0
      ? `none of its ${counted(count, 'workload')} ${clues.join(' or ') || 'has these causes'}`
      : 'it holds no workload';
  const next =
    clues.length > 0
      ? ELSEWHERE
      : 'The text names no pod and no container; paste the whole line to have it found by name.';
  return { workloads: [], notes: [`Not found in this repository: ${searched}. ${next}`, ...whereElse(scans)] };
}

/** The lines of the first few suspects. */
export async function showSuspects(
  suspects: Suspect[],
  input: ScanInput,
  scans: readonly ClusterScan[],
): Promise<Whereabouts> {
  const best = narrowed(suspects, ({ review }) => !review.unit.variant);
  const ids = unique(best.map(({ review }) => idOf(review.workload)));
  const shown = best.filter(({ review }) => ids.slice(0, MAX_GUESSES).includes(idOf(review.workload)));
  const narrowedScans = scans.map((scan) => ({
    ...scan,
    units: [],
    reviews: shown
      .filter(({ review }) => review.verdict.context.cluster === scan.admission.cluster)
      .map(({ review, violations }) => ({ ...review, verdict: { ...review.verdict, violations, admitted: false } })),
  }));
  const { located } = await withFindings(input, { head: narrowedScans, base: [] });
  const findings = [...located.findings.values()].filter(({ workload }) => workload);
  const waived = findings.some(({ status }) => status === 'waived');
  const notes = [
    ...(ids.length > MAX_GUESSES
      ? [`These match as well: ${listed(ids.slice(MAX_GUESSES))}. A PATH narrows the search.`]
      : []),
    ...shown.flatMap((one) => one.notes),
    ...(waived ? ['A waiver keeps some of this from failing podgate scan. The cluster knows nothing of waivers.'] : []),
  ];
  const unwaived = findings.map((finding) => ({ ...finding, status: 'new' as const }));
  const body = reportBody(
    narrowedScans,
    { paths: [], evident: undefined },
    { findings: unwaived, unchecked: [], notes: [] },
  );
  const workloads = shown.map(({ review }) => ({
    id: idOf(review.workload),
    ...placeOf(review.workload.manifest.origin.locate([])),
  }));
  return { workloads, report: gate(body, 'error', 0), notes: unique(notes) };
}

/** Finds a message's workload in the repository, and the lines of its causes. */
export async function whereaboutsOf(
  message: Message,
  input: ScanInput,
  scans: readonly ClusterScan[],
): Promise<Whereabouts> {
  const all = scans.flatMap(({ reviews }) => reviews);
  const { found, basis } = matchWorkloads(message, all);
  const hasFields = message.complaints.some(({ rule }) => !/\/(?:unauthorized|namespace)$/.test(rule));
  const isByCause =
    found.length === 0 && hasFields && !message.pod && !message.owner && namedContainers(message).length === 0;
  const tried = await Promise.all(
    (isByCause ? all : found).map(async (review) => ({ review, ...(await replay(review.verdict, message)) })),
  );
  const replays = tried.filter(({ showsAll }) => showsAll || !isByCause);
  const least = minBy(replays, ({ distance }) => distance)?.distance;
  if (least === undefined) return notFound(message, scans);
  const closest = replays.filter(({ distance }) => distance === least);
  const suspects = narrowed(closest, ({ review }) => review.workload.namespace === message.namespace).map((one) => ({
    ...one,
    notes: differences(one.review, one, message),
  }));
  return { ...(await showSuspects(suspects, input, scans)), basis: isByCause ? BY_CAUSE : basis };
}
