import type { RegisteredKind } from '../kube/kinds.js';
import type { Pod } from '../kube/pod.js';
import type { Engine } from '../kube/rbac.js';
import type { PodTemplate } from '../kube/template.js';
import type { AdmissionContext } from './context.js';
import type { Results } from './results.js';
import type { Rule } from './rule.js';
import type { Decision } from './shared/attempt.js';
import type { Cause, Violation } from './violation.js';
export interface AdmissionRequest {
    /** As it was written. */
    template: PodTemplate;
    /** As it reaches this plugin. */
    pod: Pod;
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
}
export interface AdmissionPlugin {
    id: string;
    phase: 'mutate' | 'validate';
    /** The objects that it reads, besides the pod. */
    kinds: readonly RegisteredKind[];
    rules: readonly Rule[];
    /** The engine that switches it on. Without one it runs on every cluster. */
    engine?: Engine;
    run(request: AdmissionRequest, context: AdmissionContext): AdmissionResponse;
}
