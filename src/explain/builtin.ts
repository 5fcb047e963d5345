// Explains a refusal by one of the other built-in plugins, and finds the lines that bring it about.

import type { Violation } from '../admission/violation.ts';
import type { RuleId } from '../base/rule-id.ts';
import type { PodReview } from '../findings/review.ts';
import { ruleOf } from '../findings/rules.ts';
import { fieldOf } from '../kube/written.ts';
import type { MessageAccount, Whereabouts } from '../report/explain/paste.ts';
import type { ClusterScan } from '../scan/admit/admit.ts';
import type { ScanInput } from '../scan/settings/settings.ts';
import { matchWorkloads, narrowed } from './match.ts';
import type { BuiltinRefusal } from './paste/builtin.ts';
import { BY_CAUSE, notFound, type Suspect, showSuspects } from './whereabouts.ts';

const NAMING_FIELDS: Record<string, string[]> = {
  'kube/serviceAccount': ['serviceAccountName', 'serviceAccount'],
  'kube/priorityClass': ['priorityClassName'],
  'kube/runtimeClass': ['runtimeClassName'],
};

const UNSEEN =
  'The repository does not show why. The cluster may hold objects that it lacks; podgate snapshot records them.';
const FULL =
  'The workloads of this repository alone do not exceed that quota, as far as it shows the quota. kubectl describe quota tells what is in use.';

/** The message is itself the evidence that what the pod names is missing. */
function namingViolations({ verdict }: PodReview, { rule, name, said }: BuiltinRefusal): Violation[] {
  return (NAMING_FIELDS[rule] ?? [])
    .map((field) => ['spec', field])
    .filter((path) => name !== undefined && fieldOf(verdict.template.pod, path) === name)
    .slice(0, 1)
    .map((path) => ({
      rule: rule as RuleId,
      severity: 'error',
      path,
      value: name ?? '',
      found: `the server says: ${said}`,
    }));
}

function suspectOf(review: PodReview, refusal: BuiltinRefusal): Suspect {
  const predicted = review.verdict.violations.filter(({ rule }) => rule === refusal.rule);
  const violations = predicted.length > 0 ? predicted : namingViolations(review, refusal);
  const isShown = violations.some(({ severity }) => severity === 'error' || !refusal.isUsage);
  return { review, violations, notes: isShown ? [] : [refusal.isUsage ? FULL : UNSEEN] };
}

async function whereaboutsOf(
  refusal: BuiltinRefusal,
  input: ScanInput,
  scans: readonly ClusterScan[],
): Promise<Whereabouts> {
  const all = scans.flatMap(({ reviews }) => reviews);
  const clues = { ...refusal, complaints: [] };
  const hasCause = ({ violations }: Suspect): boolean => violations.length > 0;
  const isNamed = refusal.pod ?? refusal.owner;
  const { found, basis } = isNamed ? matchWorkloads(clues, all) : { found: all, basis: BY_CAUSE };
  const candidates = found.map((review) => suspectOf(review, refusal));
  const suspects = isNamed ? narrowed(candidates, hasCause) : candidates.filter(hasCause);
  return suspects.length > 0 ? { ...(await showSuspects(suspects, input, scans)), basis } : notFound(clues, scans);
}

export async function explainBuiltinRefusal(
  refusal: BuiltinRefusal,
  input: ScanInput,
  scans: readonly ClusterScan[],
): Promise<MessageAccount> {
  const { rule, source, said, name, pod, owner, namespace } = refusal;
  const subject = pod ? `pod "${pod}"` : owner && `${owner.kind} "${owner.name}"`;
  const remedy = ruleOf(rule)?.remedy ?? '';
  return {
    engine: 'builtin',
    outcome: 'refused',
    pod,
    namespace,
    label: 'Refused',
    isRefusal: true,
    headline: [source, subject, namespace && `namespace "${namespace}"`].filter(Boolean).join(', '),
    meaning: 'The pod was not created.',
    causes: [{ rule, text: said, remedy, values: name ? [name] : [], containers: [], allowed: [], policies: [] }],
    otherPolicies: [],
    notes: [],
    whereabouts: await whereaboutsOf(refusal, input, scans),
  };
}
