// Judges a workload again under what a pasted message says of its cluster.

import { admit } from '../admission/chain.ts';
import type { AdmissionContext } from '../admission/context.ts';
import type { Standard } from '../admission/psa/evaluate.ts';
import { toTemplate } from '../admission/to-template.ts';
import type { Verdict } from '../admission/verdict.ts';
import type { Violation } from '../admission/violation.ts';
import { minBy, unique } from '../base/collections.ts';
import { formatPath, nodesIn } from '../base/json.ts';
import { escapeRegExp } from '../base/words.ts';
import { createdPod } from '../kube/defaulting.ts';
import { containersOf } from '../kube/pod.ts';
import { fieldOf } from '../kube/written.ts';
import { type Complaint, describeComplaint, type Message } from './paste/message.ts';
import { baselineRule } from './paste/psa.ts';

/** A workload judged as the cluster of a message would. */
export interface Replay {
  /** Those of the message's engine, and the fields that the message names besides. */
  violations: Violation[];
  /** What the message says and the workload does not show. */
  unmatched: Complaint[];
  /** The rules that the workload breaks and the message does not show. */
  extra: string[];
  /** It has every cause of the message, with the same values. */
  showsAll: boolean;
  /** How far the two are apart. It tells one overlay or set of values from another. */
  distance: number;
}

const isAbout = (complaint: Complaint, { rule }: Violation): boolean =>
  baselineRule(rule) === baselineRule(complaint.rule);

/** The level in the message stands in for whatever the repository says of the namespace. */
function enforcing(context: AdmissionContext, standard: Standard): AdmissionContext {
  const { cluster } = context;
  const off = {
    level: 'privileged',
    version: 'latest',
    setBy: 'default',
    reason: '',
    causes: [],
  } satisfies AdmissionContext['psa']['warn'];
  const own = Object.values(context.psa).find(({ level }) => level === standard.level);
  const exemptions = { namespaces: [], runtimeClasses: [], usernames: [] };
  return {
    ...context,
    cluster: {
      ...cluster,
      engines: [...(context.engine ? [context.engine] : []), 'psa'],
      psa: { ...cluster.psa, exemptions },
    },
    psa: { enforce: { ...off, ...own, ...standard }, warn: off, audit: off },
  };
}

/** The fields that a complaint names. They can be found without the policy, which the repository often lacks. */
function namedFields({ template, context }: Verdict, complaint: Complaint): Violation[] {
  const { rule, field, values, says } = complaint;
  const created = createdPod(template, context.cluster.platform.server, context.automount);
  const wanted = values.map((value) => value.toLowerCase());
  return nodesIn(fieldOf(created, [])).flatMap(([path, node]): Violation[] => {
    // A volume's type is its key.
    const value = `${typeof node === 'object' ? path.at(-1) : node}`;
    const isNamed = wanted.length === 0 || wanted.includes(value.toLowerCase()) || rule.includes('seccomp');
    if (!field?.test(formatPath(path)) || !isNamed) return [];
    const container = containersOf(created).find(({ list, index }) => list === path[1] && index === path[2])?.name;
    const words = describeComplaint({ says, values: [value] });
    const found = `${container ? `container "${container}"` : 'the pod'} ${words}`;
    const allowed = "the cluster's policy refuses that";
    return [toTemplate({ rule, severity: 'error', path, container, value, found, allowed }, template.pod, created)];
  });
}

async function enginesViolations(verdict: Verdict, { engine, standard, complaints }: Message): Promise<Violation[]> {
  const own = (violations: Violation[]): Violation[] => violations.filter(({ rule }) => rule.startsWith(`${engine}/`));
  if (!standard) {
    // A repository that lacks the cluster's grants makes every pod look unauthorized.
    const isNoise = (one: Violation): boolean =>
      one.rule.endsWith('/unauthorized') && !complaints.some((complaint) => isAbout(complaint, one));
    return own(verdict.violations).filter((one) => !isNoise(one));
  }
  // PSA judges what a PSP or SCC has filled in, and the cluster may have picked another than the repository suggests.
  const asked = enforcing(verdict.context, standard);
  const withoutPolicies: AdmissionContext = { ...asked, cluster: { ...asked.cluster, engines: ['psa'] } };
  const tries = await Promise.all(
    [asked, withoutPolicies].map(async (one) => own((await admit(verdict.template, one)).violations)),
  );
  return minBy(tries, (found) => complaints.filter((one) => !found.some((it) => isAbout(one, it))).length) ?? [];
}

/** As a whole word, so that 42 is not found in 4242. A flag's value goes without saying. */
function mentions(text: string, value: string): boolean {
  return /^(?:true|false)$/.test(value) || new RegExp(`(?<![\\w])${escapeRegExp(value)}(?![\\w])`, 'i').test(text);
}

export async function replay(verdict: Verdict, message: Message): Promise<Replay> {
  const review = await enginesViolations(verdict, message);
  const rest = message.complaints.filter((complaint) => !review.some((one) => isAbout(complaint, one)));
  const named = rest.map((complaint) => namedFields(verdict, complaint));
  const severity = message.outcome === 'refused' ? 'error' : 'warning';
  const violations = [...review, ...named.flat()].map((violation): Violation => ({ ...violation, severity }));
  const unmatched = rest.filter((_, index) => named[index]?.length === 0);
  const untold = violations.filter((one) => !message.complaints.some((complaint) => isAbout(complaint, one)));
  const extra = unique(untold.map(({ rule }) => rule));
  const otherValues = message.complaints.flatMap((complaint) =>
    complaint.values.filter(
      (value) =>
        !violations.some(
          (one) =>
            isAbout(complaint, one) &&
            mentions(`${one.found} ${one.value} ${one.path.at(-1)}`, value.replace(/=true$/, '')),
        ),
    ),
  );
  const distance = 100 * unmatched.length + otherValues.length + (message.isCut ? 0 : extra.length);
  return { violations, unmatched, extra, distance, showsAll: unmatched.length + otherValues.length === 0 };
}
