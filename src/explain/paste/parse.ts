// Finds the admission messages in pasted text.

import type { Standard } from '../../admission/psa/evaluate.ts';
import { groupBy, unique } from '../../base/collections.ts';
import { isLevel } from '../../cluster/levels.ts';
import type { PolicyEngine } from '../../kube/rbac.ts';
import { complaint, type Message, mergeComplaints, namedContainers } from './message.ts';
import { engineOf, openShiftOf, readErrors } from './policies.ts';
import { leastStandard, psaComplaints } from './psa.ts';
import { commonNamespace, subjectOf } from './subject.ts';
import { NAME, Passage, tightPattern } from './text.ts';

type Groups = Record<string, string | undefined>;
type Reading = Pick<Message, 'engine' | 'outcome' | 'complaints'> & Partial<Message>;
/** Reads the text between one heading and the next. */
type Reader = (body: Passage, groups: Groups) => Reading[];

const LEVEL = '(?<level>baseline|restricted)';
const VERSION = '(?<version>latest|v1\\.\\d{1,3})';
const STANDARD = `["']{0,2}${LEVEL}:${VERSION}["']{0,2}`;
const FOREIGN_WEBHOOK = tightPattern('admission webhook "(?!pod-security-webhook)');
const ALPHA_PSA = 'kubernetes@1.22';
export const RUNNING_POD =
  /(?:Warning: |\] |^[ \t]{0,40})([a-z0-9][a-z0-9.-]{0,252})(?: \(and \d{1,6} other pods?\))?: /gm;

function standardOf({ level, version = 'latest' }: Groups): Standard | undefined {
  return isLevel(level) ? { level, version } : undefined;
}

function psa(outcome: Message['outcome'], cluster?: string): Reader {
  return ({ tight }, groups) => {
    const standard = standardOf(groups) ?? leastStandard(tight);
    if (!standard) return [];
    const complaints = psaComplaints(tight, standard);
    const isCut =
      complaints.length === 0 || tight.lastIndexOf('(') > tight.lastIndexOf(')') || /(?:,|…|\),\w{1,30})$/.test(tight);
    const notes = groups.level ? [] : [`The text names no level; ${standard.level} is the least that refuses this.`];
    return [{ engine: 'psa', outcome: groups.audit ? 'audit' : outcome, standard, cluster, complaints, isCut, notes }];
  };
}

const runningPods: Reader = ({ text }, groups) => {
  const standard = standardOf(groups);
  const pods = [...text.matchAll(RUNNING_POD)];
  return pods.flatMap(({ 0: start, 1: pod, index }, position): Reading[] => {
    const reasons = text.slice(index + start.length, pods[position + 1]?.index).replace(/\s+/g, '');
    const complaints = standard ? psaComplaints(reasons, standard, true) : [];
    const { namespace } = groups;
    return complaints.length > 0 ? [{ engine: 'psa', outcome: 'running', standard, complaints, pod, namespace }] : [];
  });
};

function policy(engine: PolicyEngine, cluster?: string, ...notes: string[]): Reader {
  return (body) => {
    const errors = readErrors(body, engine, true);
    const all = [...notes, ...errors.notes];
    return [{ engine, outcome: 'refused', cluster: cluster ?? openShiftOf(body.tight), ...errors, notes: all }];
  };
}

/** A refusal that comes before any policy is tried. */
function obstacle(engine: PolicyEngine, name: string, says: string, remedy?: string): Reader {
  return (_, { value, namespace }) => {
    const complaints = [complaint(`${engine}/${name}`, says, { values: value ? [value] : [], remedy })];
    const cluster = engine === 'psp' ? 'kubernetes@1.24' : 'openshift@4.19';
    return [{ engine, outcome: 'refused', cluster, complaints, ...(namespace && { namespace }) }];
  };
}

const AFTER_WEBHOOK = 'This wording means that the pod passed at first, and that a mutating webhook then changed it.';

export const HEADINGS: readonly [RegExp, Reader][] = (
  [
    [`violates PodSecurity(?:${STANDARD})?`, psa('refused')],
    [`(?<audit>audit-violations"?[:=]"?)? would violate PodSecurity(?:${STANDARD})?`, psa('warning')],
    [`would violate "${VERSION}" version of "${LEVEL}" PodSecurity profile`, psa('warning', ALPHA_PSA)],
    ['Error from server \\(Failure\\)', psa('refused', ALPHA_PSA)],
    [
      `existing pods in namespace "(?<namespace>${NAME})" violate the new PodSecurity enforce level ${STANDARD}`,
      runningPods,
    ],
    ['unable to admit pod', policy('psp', 'kubernetes@1.24')],
    ['PodSecurityPolicy: unable to validate pod', policy('psp', 'kubernetes@1.24', AFTER_WEBHOOK)],
    ['unable to validate against any pod security policy', policy('psp', 'kubernetes@1.19')],
    [
      'no providers available to validate pod',
      obstacle(
        'psp',
        'unauthorized',
        'PSP is on, and the cluster has no policy',
        'Create a PSP and grant it, or switch the admission plugin off.',
      ),
    ],
    ['unable to validate against any security context constraint', policy('scc')],
    [
      `failed to retrieve the required SCC "(?<value>${NAME})"`,
      obstacle(
        'scc',
        'unauthorized',
        'requires SCC %, which does not exist',
        'Create that SCC, or correct openshift.io/required-scc.',
      ),
    ],
    [
      `(?:error fetching namespace "(?<namespace>${NAME})":)? unable to (?:find|parse) annotation openshift\\.io/sa\\.scc\\.(?<value>mcs|uid-range|supplemental-groups)`,
      obstacle('scc', 'namespace', 'the namespace has no valid sa.scc.% annotation'),
    ],
    [
      'error creating provider for SCC (?<value>[a-z0-9.-]{1,253}?) in namespace',
      obstacle(
        'scc',
        'runAsUser',
        'SCC % has an incomplete strategy, which makes admission refuse every pod',
        'Give that SCC its uid or range, or delete it.',
      ),
    ],
  ] satisfies [string, Reader][]
).map(([source, reader]) => [tightPattern(source, 'g'), reader]);

/** Text whose heading was cut off. */
function headless(body: Passage, likely: PolicyEngine): Reading[] {
  const fromPsa = psa(body.tight.includes('isforbidden') ? 'refused' : 'unknown')(body, {});
  if (fromPsa.length > 0) return fromPsa;
  const known = engineOf(body.tight);
  const engine = known ?? likely;
  const errors = readErrors(body, engine, false);
  if (errors.complaints.length + errors.notes.length === 0) return [];
  const other = engine === 'psp' ? 'scc' : 'psp';
  const reason = `The heading is missing, and ${other.toUpperCase()} uses the same words; --engines ${other} reads them that way.`;
  const cluster = engine === 'psp' ? 'kubernetes@1.24' : openShiftOf(body.tight);
  const notes = known ? errors.notes : [reason, ...errors.notes];
  return [{ engine, outcome: 'refused', cluster, ...errors, isCut: errors.complaints.length === 0, notes }];
}

/** A controller retries under new pod names. */
function identityOf(message: Message): string {
  const { engine, outcome, standard, pod, owner } = message;
  const who = pod?.replace(/-(?:[b-df-hj-np-tv-xz24-9]{5}|\d{1,4})?$/, '') ?? owner?.name ?? namedContainers(message);
  return JSON.stringify([engine, outcome, standard, who]);
}

function merged(same: [Message, ...Message[]]): Message {
  const whole = same.filter(({ isCut }) => !isCut);
  const best = whole.length > 0 ? whole : same;
  return {
    ...(best[0] ?? same[0]),
    owner: same.find(({ owner }) => owner)?.owner,
    namespace: same.find(({ namespace }) => namespace)?.namespace,
    complaints: mergeComplaints(best.flatMap(({ complaints }) => complaints)),
    notes: unique(best[0]?.notes ?? []),
  };
}

/**
 * The admission messages in pasted text, each once.
 * @param likely the engine to assume where PSP and SCC use the same words.
 */
export function parsePaste(pasted: string, likely: PolicyEngine = 'scc'): Message[] {
  const whole = Passage.of(pasted);
  const namespace = commonNamespace(whole);
  const headings = HEADINGS.flatMap(([pattern, read]) =>
    [...whole.tight.matchAll(pattern)].map(({ 0: text, index, groups = {} }) => ({ text, index, groups, read })),
  ).sort((a, b) => a.index - b.index);
  const headed = headings.flatMap(({ text, index, groups, read }, position) => {
    const lead = whole.slice(headings[position - 1]?.index ?? 0, index);
    const body = whole.slice(index + text.length, headings[position + 1]?.index);
    return read(body, groups).map((reading) => ({
      ...(reading.outcome !== 'running' && subjectOf(lead, body, reading.outcome !== 'refused')),
      ...reading,
    }));
  });
  // Policy engines borrow the server's words. Its own refusals always name the pod.
  const isForeign = FOREIGN_WEBHOOK.test(whole.tight);
  const own = headed.filter(({ outcome, pod }) => !isForeign || pod || outcome !== 'refused');
  const readings = headings.length > 0 || isForeign ? own : headless(whole, likely);
  const messages = readings.map(
    (reading): Message => ({ isCut: false, notes: [], ...reading, namespace: reading.namespace ?? namespace }),
  );
  return [...groupBy(messages, identityOf).values()].flatMap((alike) => {
    const first = alike.find((one) => one.namespace)?.namespace;
    return [...groupBy(alike, (one) => one.namespace ?? first).values()].map(merged);
  });
}
