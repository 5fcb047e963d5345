// Finds which object a pasted message is about.

import type { NamedWorkload } from './message.ts';
import { NAME, type Passage, tightPattern } from './text.ts';

const KINDS = 'pod|deployment|deploymentconfig|replicaset|replicationcontroller|statefulset|daemonset|job|cronjob';
const LABEL = '[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?';
const KIND = `(?<kind>${KINDS})`;
const OWNER = `(?<name>${NAME})`;
const NAMESPACE = `(?<namespace>${LABEL})`;

export const SUBJECT_PATTERNS = {
  pod: tightPattern(`[Pp]ods? ["']{0,2}(${NAME})["']{0,2} is forbidden:(?:PodSecurityPolicy:)?$`),
  /** Ways in which the line that holds a message names its object. These match text with its spaces. */
  before: [
    `Kind:"${KIND}", Namespace:"${NAMESPACE}", Name:"${OWNER}"`,
    `object="${NAMESPACE}/${OWNER}" (?:fieldPath="" )?kind="${KIND}"`,
    `in ${KIND} ${OWNER} failed`,
    `^${NAMESPACE} {1,80}\\d\\w{1,8}(?: \\([^)]{1,30}\\))? {1,80}Warning {1,80}\\w{1,40} {1,80}${KIND}/${OWNER}`,
    `\\b${KIND}(?:\\.[a-z.]{1,30})?/${OWNER}:? {1,200}(?=Error|create|\\()`,
    `(?:sync "|\\] )${NAMESPACE}/${OWNER}"? failed with`,
  ].map((source) => new RegExp(source, 'gim')),
  /** What kubectl prints after a warning. */
  after: new RegExp(`^${KIND}(?:\\.[a-z.]{1,30})?/${OWNER} (?:created|configured|unchanged|patched|serverside)`, 'm'),
  /** In `describe` output, an object's YAML or JSON, or a pasted command. */
  namespace: new RegExp(`(?:\\b[Nn]amespace"?[:=] {0,40}"?| (?:-n|--namespace) (?!\\d))${NAMESPACE}(?![\\w.-])`, 'g'),
};

const REACH = 600;

function subjectIn({ kind = '', name, namespace }: Record<string, string | undefined> = {}): NamedWorkload {
  return { owner: kind && name ? { kind: kind.toLowerCase(), name } : undefined, namespace: namespace?.toLowerCase() };
}

/** The namespace of the whole paste, if it names just one. */
export function commonNamespace({ text }: Passage): string | undefined {
  const names = new Set([...text.matchAll(SUBJECT_PATTERNS.namespace)].map(({ groups }) => groups?.namespace));
  return names.size === 1 ? [...names][0] : undefined;
}

/** @param lead what comes before a message, back to the one before. */
export function subjectOf(lead: Passage, body: Passage, isWarning: boolean): NamedWorkload {
  if (isWarning) return subjectIn(SUBJECT_PATTERNS.after.exec(body.text)?.groups);
  const near = lead.slice(lead.tight.length - REACH);
  const pod = SUBJECT_PATTERNS.pod.exec(near.tight)?.[1];
  const named = SUBJECT_PATTERNS.before.flatMap((pattern) => [...near.text.matchAll(pattern)].slice(-1));
  // A neighbouring line may be about some other object.
  const own = named.find(({ groups }) => !pod || pod.startsWith(groups?.name?.slice(0, 50) ?? ''));
  return { ...subjectIn(own?.groups), pod };
}
