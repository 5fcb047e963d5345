import { minBy, unique } from '../base/collections.ts';
import { counted, listed, plural } from '../base/words.ts';
import { idOf } from '../findings/draft.ts';
import type { Whereabouts } from '../report/explain/paste.ts';
import type { Survey } from '../scan/assess.ts';
import { findingsOf } from '../scan/findings.ts';
import type { Invocation } from '../scan/invocation.ts';
import { buildReport } from '../scan/report.ts';
import { differences } from './differences.ts';
import { matchWorkloads, narrowed } from './match.ts';
import { type Message, namedContainers } from './paste/message.ts';
import { replay } from './replay.ts';
import { blindSpots } from './survey.ts';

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
export function whereaboutsOf(message: Message, invocation: Invocation, surveys: Survey[]): Whereabouts {
  const all = surveys.flatMap(({ judged }) => judged);
  const { found, basis } = matchWorkloads(message, all);
  if (found.length === 0) {
    const count = new Set(all.map(({ workload }) => idOf(workload))).size;
    return { workloads: [], notes: [notFound(message, count), ...blindSpots(invocation, surveys)] };
  }
  const replays = found.map((judged) => ({ judged, ...replay(judged.ruling, message) }));
  const least = minBy(replays, ({ distance }) => distance)?.distance;
  const closest = replays.filter(({ distance }) => distance === least);
  const best = narrowed(closest, ({ judged }) => !judged.deployed.variant);
  const ids = unique(best.map(({ judged }) => idOf(judged.workload)));
  const shown = best.filter(({ judged }) => ids.indexOf(idOf(judged.workload)) < MOST_GUESSES);
  const narrowedSurveys = surveys.map((survey) => ({
    ...survey,
    units: [],
    judged: shown
      .filter(({ judged }) => judged.ruling.context.cluster === survey.judge.cluster)
      .map(({ judged, violations }) => ({ ...judged, ruling: { ...judged.ruling, violations } })),
  }));
  const findings = findingsOf(invocation, [], narrowedSurveys)
    .located.filter(({ draft }) => draft.judged)
    .map(({ finding }) => finding);
  const waived = findings.some(({ status }) => status === 'waived');
  const notes = [
    ...(ids.length > MOST_GUESSES
      ? [`These match as well: ${listed(ids.slice(MOST_GUESSES))}. A PATH narrows the search.`]
      : []),
    ...shown.flatMap((one) => differences(one.judged, one, message)),
    ...(waived ? ['A waiver keeps some of this from failing podgate scan. The cluster knows nothing of waivers.'] : []),
  ];
  const unwaived = findings.map((finding) => ({ ...finding, status: 'new' as const }));
  const report = buildReport(invocation, [], narrowedSurveys, unwaived, 0);
  const workloads = shown.map(({ judged }) => ({
    id: idOf(judged.workload),
    ...judged.workload.manifest.origin.locate([]),
  }));
  return { workloads, basis, report, notes: unique(notes) };
}
