// Says in a few words what a scan did not judge.

import { groupBy } from '../base/collections.ts';
import type { SetAsideCode } from '../base/reasons.ts';
import { counted } from '../base/words.ts';
import type { Report } from './report.ts';

/** For each reason, what a file or object that is set aside for it is called. */
export const SET_ASIDE: Record<SetAsideCode, { one: string; many?: string; why: string; mayRun: boolean }> = {
  excluded: { one: 'excluded file', why: 'excluded', mayRun: true },
  'no-workload': { one: 'other file', why: 'holds no workload, Namespace, policy or release', mayRun: false },
  unread: { one: 'unread file', why: 'no render reads it', mayRun: false },
  'other-cluster': {
    one: "other cluster's file",
    many: "other clusters' files",
    why: 'deployed to another cluster',
    mayRun: false,
  },
  'other-tool': {
    one: 'file of another tool',
    many: 'files of other tools',
    why: 'written for a tool that podgate does not run',
    mayRun: true,
  },
  unchanged: { one: 'unchanged file', why: 'the change cannot affect it', mayRun: false },
  'library-chart': { one: 'library chart', why: 'a library chart renders nothing by itself', mayRun: false },
  'incomplete-defaults': {
    one: 'incomplete default',
    why: 'it is judged only with its other values files',
    mayRun: false,
  },
  'unused-patch': {
    one: 'unused patch',
    many: 'unused patches',
    why: 'a patch that no kustomization uses',
    mayRun: true,
  },
  'unused-component': { one: 'unused Component', why: 'no kustomization or release uses this Component', mayRun: true },
  'after-end-marker': { one: 'dropped document', why: 'clients drop what follows `...`', mayRun: false },
  'test-assertion': { one: 'test assertion', why: 'a test assertion, which nobody applies', mayRun: false },
  'never-created': { one: 'unused hook', why: 'its deployer never creates it', mayRun: false },
  'operator-pods': { one: 'custom resource', why: "its operator's pods cannot be predicted", mayRun: true },
  'no-pods': {
    one: 'object without pods',
    many: 'objects without pods',
    why: 'it makes no pod of its own',
    mayRun: false,
  },
};

/** Such as `3 custom resources`, for what is set aside and may still lead to pods. Free of repository text. */
export function notJudgedParts({ ledger }: Pick<Report, 'ledger'>): string[] {
  // A file that holds nothing but such an object is counted through the object.
  const holders = new Set(ledger.objects.map(({ unit }) => unit));
  const entries = [
    ...ledger.objects,
    ...ledger.files.filter(({ file, state }) => state === 'set-aside' && !holders.has(file)),
  ];
  const counts = groupBy(entries, ({ code }): string | undefined => code);
  return Object.entries(SET_ASIDE).flatMap(([code, { one, many, mayRun }]) => {
    const count = counts.get(code)?.length ?? 0;
    return mayRun && count > 0 ? counted(count, one, many) : [];
  });
}

/** Starts with a space, and is empty where Kyverno's CLI was not missed. */
export function unevaluatedSentence({ clusters }: Pick<Report, 'clusters'>): string {
  const count = Math.max(0, ...clusters.map(({ unevaluatedPolicies = 0 }) => unevaluatedPolicies));
  return count > 0
    ? ` ${counted(count, 'Kyverno policy was', 'Kyverno policies were')} not evaluated, for lack of its CLI.`
    : '';
}

/** Whether `--changed-only` left something out, so that the report's counts cover only what the change can affect. */
export function isChangedOnly({ ledger }: Pick<Report, 'ledger'>): boolean {
  return ledger.files.some(({ code }) => code === 'unchanged');
}

export function mutedSentence(count: number): string {
  return `Muted: ${counted(count, 'finding')} of a default warn or audit level, in namespaces labelled privileged.`;
}

export const HOW_TO_JUDGE =
  'To judge them, declare their pod templates under workloads in .podgate.yaml, or record their pods with podgate snapshot --pods.';
