import { minBy, unique } from '../base/collections.ts';
import { counted, listed, plural } from '../base/words.ts';
import type { Whereabouts } from '../report/explain/paste.ts';
import type { ClusterScan } from '../scan/admit.ts';
import { gate } from '../scan/gate.ts';
import { reportBody } from '../scan/report.ts';
import { withFindings } from '../scan/scan.ts';
import type { ScanInput } from '../scan/settings.ts';
import { idOf } from '../workloads/pod-source.ts';
import { differences } from './differences.ts';
import { matchWorkloads, narrowed } from './match.ts';
import { type Message, namedContainers } from './paste/message.ts';
import { replay } from './replay.ts';
import { whereElse } from './unseen.ts';

const MOST_GUESSES = 3;
const ELSEWHERE =
  'An operator or another repository may make it, or it may be deployed with other values (--values, --set).';

function notFound(message: Message, count: number): string {
  const containers = namedContainers(message);
  const name = message.pod ?? message.owner?.name;
  const clues = [
    name && `makes "${name}"`,
    containers.length > 0 && `has ${plural(containers.length, 'container')} ${listed(containers)}`,
  ];
  if (!clues.some(Boolean))
    return 'The text names no pod and no container. Paste the whole line to have its source found.';
  const searched =
    count > 0
      ? `none of its ${counted(count, 'workload')} ${clues.filter(Boolean).join(' or ')}`
      : 'it holds no workload';
  return `Not found in this repository: ${searched}. ${ELSEWHERE}`;
}

/** Finds a message's workload in the repository, and the lines of its causes. */
export async function whereaboutsOf(
  message: Message,
  input: ScanInput,
  scans: readonly ClusterScan[],
): Promise<Whereabouts> {
  const all = scans.flatMap(({ reviews }) => reviews);
  const { found, basis } = matchWorkloads(message, all);
  if (found.length === 0) {
    const count = new Set(all.map(({ workload }) => idOf(workload))).size;
    return { workloads: [], notes: [notFound(message, count), ...whereElse(scans)] };
  }
  const replays = found.map((review) => ({ review, ...replay(review.verdict, message) }));
  const least = minBy(replays, ({ distance }) => distance)?.distance;
  const closest = replays.filter(({ distance }) => distance === least);
  const best = narrowed(closest, ({ review }) => !review.unit.variant);
  const ids = unique(best.map(({ review }) => idOf(review.workload)));
  const shown = best.filter(({ review }) => ids.indexOf(idOf(review.workload)) < MOST_GUESSES);
  const narrowedScans = scans.map((scan) => ({
    ...scan,
    units: [],
    reviews: shown
      .filter(({ review }) => review.verdict.context.cluster === scan.admission.cluster)
      .map(({ review, violations }) => ({ ...review, verdict: { ...review.verdict, violations } })),
  }));
  const { located } = await withFindings(input, { head: narrowedScans, base: [] });
  const findings = [...located.findings.values()].filter(({ workload }) => workload);
  const waived = findings.some(({ status }) => status === 'waived');
  const notes = [
    ...(ids.length > MOST_GUESSES
      ? [`These match as well: ${listed(ids.slice(MOST_GUESSES))}. A PATH narrows the search.`]
      : []),
    ...shown.flatMap((one) => differences(one.review, one, message)),
    ...(waived ? ['A waiver keeps some of this from failing podgate scan. The cluster knows nothing of waivers.'] : []),
  ];
  const unwaived = findings.map((finding) => ({ ...finding, status: 'new' as const }));
  const report = gate(
    reportBody(narrowedScans, { paths: [], evident: undefined }, { findings: unwaived, unchecked: [], notes: [] }),
    'error',
    0,
  );
  const workloads = shown.map(({ review }) => ({
    id: idOf(review.workload),
    ...review.workload.manifest.origin.locate([]),
  }));
  return { workloads, basis, report, notes: unique(notes) };
}
