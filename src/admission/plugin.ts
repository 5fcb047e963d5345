// The seam between the admission chain and what runs in it.

import type { RegisteredKind } from '../kube/kinds.ts';
import type { Pod } from '../kube/pod.ts';
import type { Engine } from '../kube/rbac.ts';
import type { PodTemplate } from '../kube/template.ts';
import type { Choose } from '../workloads/addons/replay.ts';
import type { AdmissionContext } from './context.ts';
import type { Injection } from './injectors/injection.ts';
import type { Results } from './results.ts';
import type { Rule } from './rule.ts';
import type { Decision } from './shared/attempt.ts';
import type { Cause, Violation } from './violation.ts';

export interface AdmissionRequest {
  /** As it was written. */
  template: PodTemplate;
  /** As it reaches this plugin. */
  pod: Pod;
  /** Picks a value for a setting that is not known. */
  choose: Choose;
}

/** Who changed a pod, for the findings on the fields that it set. */
export interface Mutator {
  /** Such as `SCC "restricted-v2"`. */
  label: string;
  causes: Cause[];
}

export interface AdmissionResponse {
  allowed: boolean;
  /** The pod as the plugin left it. The paths of its violations are in this one. */
  pod: Pod;
  violations: Violation[];
  /** What the report says under the engine's name. */
  results?: Results;
  mutator?: Mutator;
  /** For PSP and SCC: each policy's try. */
  decision?: Decision;
  /** For the webhooks: what each did. */
  injections?: readonly Injection[];
}

export interface AdmissionPlugin {
  id: string;
  /** Webhooks inject after the built-in plugins have mutated, which then run once more. */
  phase: 'mutate' | 'inject' | 'validate';
  /** The objects that it reads, besides the pod. */
  kinds: readonly RegisteredKind[];
  rules: readonly Rule[];
  /** The engine that switches it on. Without one it runs on every cluster. */
  engine?: Engine;
  run(request: AdmissionRequest, context: AdmissionContext): AdmissionResponse;
}
