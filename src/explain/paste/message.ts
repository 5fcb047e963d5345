// What a pasted message complains of.

import type { Standard } from '../../admission/psa/evaluate.ts';
import { groupBy, unique } from '../../base/collections.ts';
import type { RuleId } from '../../base/rule-id.ts';
import { listed } from '../../base/words.ts';
import type { PolicyEngine } from '../../kube/rbac.ts';

const MAX_VALUES = 8;

/** One reason that a message gives. */
export interface Complaint {
  rule: RuleId;
  /** In words; `%` stands for the values. */
  says: string;
  values: string[];
  /** By name, or as `containers[0]` where the message gives only that. */
  containers: string[];
  /** What the policy allows instead. */
  allowed: string[];
  /** The SCCs that raise it, where they are named. */
  policies: string[];
  /** Matches the path of the pod's field that it is about. */
  field?: RegExp;
  /** In place of the rule's, where the fault is not the pod's. */
  remedy?: string;
}

/** What the text around a message says of the workload. */
export interface NamedWorkload {
  pod?: string;
  /** The object that reports the failure, or that was being applied. */
  owner?: { kind: string; name: string };
  namespace?: string;
}

/** `running`: pods that exist already, and break a level that their namespace is about to enforce. */
export type MessageKind = 'refused' | 'warning' | 'audit' | 'running' | 'unknown';

/** What one engine said about one workload. */
export interface Message extends NamedWorkload {
  engine: 'psa' | PolicyEngine;
  outcome: MessageKind;
  standard?: Standard;
  /** A cluster that words it this way, as `PROFILE@VERSION`. */
  cluster?: string;
  /** Of the policy that comes closest to admitting the pod. */
  complaints: Complaint[];
  /** For each other policy, what it objects to besides. */
  others?: Complaint[][];
  /** Its end is missing, so there may be more causes. */
  isCut: boolean;
  notes: string[];
}

export function complaint(rule: RuleId, says: string, rest: Partial<Complaint> = {}): Complaint {
  return { rule, says, values: [], containers: [], allowed: [], policies: [], ...rest };
}

/** One complaint for each cause, however many containers, policies and retries repeat it. */
export function mergeComplaints(complaints: Complaint[]): Complaint[] {
  return [...groupBy(complaints, ({ rule, says }) => `${rule}\0${says}`).values()].map((same) => {
    const all = (key: 'values' | 'containers' | 'allowed' | 'policies'): string[] =>
      unique(same.flatMap((one) => one[key]));
    return {
      ...same[0],
      values: all('values'),
      containers: all('containers'),
      allowed: all('allowed'),
      policies: all('policies'),
    };
  });
}

/** The containers that a message calls by name. */
export function namedContainers({ complaints }: Pick<Message, 'complaints'>): string[] {
  return unique(complaints.flatMap(({ containers }) => containers)).filter((name) => !name.includes('['));
}

export function describeComplaint({ says, values }: Pick<Complaint, 'says' | 'values'>): string {
  return says.replace('%', () => listed(values, MAX_VALUES) || '…');
}
