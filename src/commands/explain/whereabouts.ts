import { idOf, type Judged } from '../../findings/draft.ts';
import { containersOf } from '../../kube/pod.ts';
import type { Whereabouts } from '../../report/explain/paste.ts';
import { unique } from '../../yaml/collections.ts';
import { counted, listed, plural } from '../../yaml/words.ts';
import type { Survey } from '../pipeline/assess.ts';
import { findingsOf } from '../pipeline/findings.ts';
import { buildReport } from '../pipeline/report.ts';
import type { Session } from '../pipeline/session.ts';
import { matchWorkloads, narrowed } from './match.ts';
import { type Message, namedContainers } from './paste/message.ts';
import { baselineRule } from './paste/psa.ts';
import { type Replay, replay } from './replay.ts';
import { blindSpots } from './survey.ts';

const MOST_GUESSES = 3;
const ELSEWHERE =
  'An operator or another repository may make it, or it may be deployed with other values (--values, --set).';

type Replayed = Replay & { judged: Judged };

/** Why a scan of the repository would not have foreseen a refusal. */
function whyAdmitted({ ruling }: Judged, { engine, standard, outcome }: Message): string | undefined {
  if (outcome !== 'refused' || !ruling.admitted) return undefined;
  const { psa, [engine]: result } = ruling.results;
  const name = engine.toUpperCase();
  if (!result)
    return `podgate scan admits this workload, since it runs no ${name} on ${ruling.surroundings.cluster.name}.`;
  if (psa && standard) {
    if (psa.exempt) return `podgate scan admits this workload, since ${psa.reason}; on the cluster it is not.`;
    if (psa.level === `${standard.level}:${standard.version}`) return undefined;
    return `podgate scan admits this workload at ${psa.level} (${psa.reason}). Label the Namespace in the repository as it is on the cluster, or pass --level ${standard.level} where it has no label.`;
  }
  return 'policy' in result && result.policy
    ? `podgate admits this workload under ${name} "${result.policy}". On the cluster that policy or its grant may be missing or different, or the namespace another one; podgate snapshot records what is there.`
    : `podgate admits this workload, since ${result.reason}; --namespace names the one that it is deployed to.`;
}

/** Where podgate and the message part ways, and why that can be. */
function differences({ judged, violations, unmatched }: Replayed, message: Message): string[] {
  const own = containersOf(judged.ruling.template.pod).map(({ name }) => name);
  const strangers = namedContainers(message).filter((name) => !own.includes(name));
  const told = message.complaints.map(({ rule }) => baselineRule(rule));
  const extra = unique(violations.map(({ rule }) => rule)).filter((rule) => !told.includes(baselineRule(rule)));
  const absent = unique(unmatched.map(({ rule }) => rule)).filter((rule) => !rule.endsWith('/unauthorized'));
  const lacksGrant = unmatched.length > absent.length && !judged.ruling.admitted;
  return [
    strangers.length > 0 &&
      `The workload has no ${plural(strangers.length, 'container')} ${listed(strangers)} here. A webhook may inject that, and then its own settings are the place to look.`,
    absent.length > 0 &&
      `The source does not show ${listed(absent, 6)}. The cluster may run another revision or other values, or a webhook or policy may have changed the pod.`,
    lacksGrant && 'The repository grants the pod a policy that the cluster does not.',
    extra.length > 0 && `podgate also finds ${listed(extra, 6)}, which the text does not show.`,
    whyAdmitted(judged, message),
  ].filter((note) => typeof note === 'string');
}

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
export function whereaboutsOf(message: Message, session: Session, surveys: Survey[]): Whereabouts {
  const all = surveys.flatMap(({ judged }) => judged);
  const { found, basis } = matchWorkloads(message, all);
  if (found.length === 0) {
    const count = new Set(all.map(({ workload }) => idOf(workload))).size;
    return { workloads: [], notes: [notFound(message, count), ...blindSpots(session, surveys)] };
  }
  const replays = found.map((judged): Replayed => ({ judged, ...replay(judged.ruling, message) }));
  const fewest = replays.reduce((least, { unmatched }) => Math.min(least, unmatched.length), Infinity);
  const best = narrowed(replays, ({ unmatched }) => unmatched.length === fewest);
  const ids = unique(best.map(({ judged }) => idOf(judged.workload)));
  const shown = best.filter(({ judged }) => ids.indexOf(idOf(judged.workload)) < MOST_GUESSES);
  const narrowedSurveys = surveys.map((survey) => ({
    ...survey,
    units: [],
    judged: shown
      .filter(({ judged }) => judged.ruling.surroundings.cluster === survey.judge.cluster)
      .map(({ judged, violations }) => ({ ...judged, ruling: { ...judged.ruling, violations } })),
  }));
  const findings = findingsOf(session, [], narrowedSurveys)
    .located.filter(({ draft }) => draft.judged)
    .map(({ finding }) => finding);
  const waived = findings.some(({ status }) => status === 'waived');
  const notes = [
    ...(basis ? [`Matched by ${basis}.`] : []),
    ...(ids.length > MOST_GUESSES
      ? [`These match as well: ${listed(ids.slice(MOST_GUESSES))}. A PATH narrows the search.`]
      : []),
    ...shown.flatMap((one) => differences(one, message)),
    ...(waived ? ['A waiver keeps some of this from failing podgate scan. The cluster knows nothing of waivers.'] : []),
  ];
  const unwaived = findings.map((finding) => ({ ...finding, status: 'new' as const }));
  const report = buildReport(session, [], narrowedSurveys, unwaived, 0);
  const workloads = shown.map(({ judged }) => ({
    id: idOf(judged.workload),
    ...judged.workload.manifest.origin.locate([]),
  }));
  return { workloads, report, notes: unique(notes) };
}
