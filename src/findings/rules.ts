// The table of all rules.

import { PLUGINS } from '../admission/plugins.ts';
import type { Rule } from '../admission/rule.ts';
import { OTHER_EXAMPLES } from './examples.ts';

function rule(id: keyof typeof OTHER_EXAMPLES, summary: string, remedy: string, versions = ''): Rule {
  return { id, summary, remedy, versions, example: OTHER_EXAMPLES[id] };
}

const OTHER_RULES: Rule[] = [
  {
    id: 'server/refused',
    summary: 'The cluster must admit a dry run of the pod, whichever webhook or policy it runs.',
    remedy: "Change what the server's message names.",
    versions: 'Only with --server.',
  },
  rule(
    'psp/unauthorized',
    "The pod's service account, or its controller, must be allowed to use some PSP.",
    'Bind the service account to a role that may use a PSP.',
  ),
  rule(
    'psp/removed',
    'Kubernetes 1.25 and later do not serve PodSecurityPolicy.',
    'Remove the policy, and label the namespace for Pod Security Admission.',
  ),
  rule(
    'scc/unauthorized',
    'The pod must be allowed to use some SCC, and the one that it requires must exist.',
    'Bind the service account to the SCC, or remove openshift.io/required-scc.',
    'The required-scc annotation counts from 4.14.',
  ),
  rule(
    'scc/namespace',
    'A Namespace that sets its own uid-range must have valid SCC annotations, mcs among them.',
    'Complete the annotations, or remove them all and let OpenShift allocate.',
    'From 4.8.',
  ),
  rule(
    'kube/invalid',
    'The API must accept the object at all: PSA labels must be valid, security fields of the right type, and settings free of contradictions.',
    'Correct the value that the message names.',
  ),
  rule(
    'kubelet/runAsNonRoot',
    'A container with runAsNonRoot: true and no runAsUser starts only if its image has a numeric user other than 0.',
    'Give the image a numeric USER, or set runAsUser.',
    'A warning if the image is built by a Dockerfile of the repository, or is an official image known to run as root, such as nginx. With --images, the registry makes it an error.',
  ),
  rule(
    'policy/loosened',
    'A change that lets more in is shown to reviewers: a label, a policy, a grant, a waiver or an exclusion.',
    'Make sure that it is meant. A new waiver or exclusion counts only from the next change on, so merge it first.',
  ),
  rule(
    'policy/conflict',
    'A Namespace, policy or grant that several workloads rely on should be defined one way.',
    'Make the definitions agree, or separate the environments under clusters in .podgate.yaml.',
  ),
  rule(
    'policy/unusable',
    'A policy or binding that the API accepts should also work.',
    'Complete the strategy, or name a role that exists.',
  ),
  rule(
    'hint/unused-value',
    'A security setting in your values should be one that the chart reads.',
    "Use the chart's own key.",
  ),
  rule(
    'hint/misplaced-field',
    'A security field takes effect only at its own level and in its exact spelling.',
    'Move or respell the field.',
  ),
  rule('hint/namespace-label', 'A PSA label works only under its exact key, and only as a label.', 'Correct the key.'),
  rule(
    'hint/non-root-conflict',
    'A container with runAsNonRoot: true and runAsUser: 0 never starts.',
    'Run as another user, or set runAsNonRoot to false for that container.',
  ),
  rule(
    'hint/unjudged-change',
    'A changed line that sets a pod security field should reach a pod that is judged.',
    'Tell podgate how the file is deployed, or exclude it.',
    'Only with a base.',
  ),
  rule(
    'hint/unlisted-grant',
    'A grant that a pod needs should be deployed with it.',
    "Add the grant's file to the kustomization's resources.",
  ),
  rule(
    'waiver/expired',
    'A waiver applies up to its expiry date.',
    'Fix the finding and remove the waiver, or renew it.',
  ),
  rule('waiver/unused', 'A waiver should match some finding.', 'Remove the waiver, or correct its globs.'),
];

/** Every rule that a finding can carry. */
export const RULES: readonly Rule[] = [
  ...(['validate', 'mutate', 'inject'] as const).flatMap((phase) =>
    PLUGINS.flatMap((one) => (one.phase === phase ? one.rules : [])),
  ),
  ...OTHER_RULES,
];

const BY_ID = new Map<string, Rule>(RULES.map((one) => [one.id, one]));

export function ruleOf(id: string): Rule | undefined {
  // One entry stands for all the policies of an engine.
  return BY_ID.get(id) ?? BY_ID.get(id.replace(/\/.+/s, '/POLICY'));
}
