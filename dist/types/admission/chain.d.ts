import type { Pod } from '../kube/pod.js';
import type { PodTemplate } from '../kube/template.js';
import type { AdmissionContext } from './context.js';
import type { AdmissionResponse } from './plugin.js';
import type { Results } from './results.js';
import type { Decision } from './shared/attempt.js';
import { type Violation } from './violation.js';
/** The pod at each stage of admission. */
export interface Stages {
    created: Pod;
    /** Of the mutating plugins, up to the first that refuses. */
    responses: AdmissionResponse[];
    /** What validation and PSA see. Absent when a mutating plugin refuses. */
    prepared?: Pod;
}
export interface Verdict {
    admitted: boolean;
    results: Results;
    /** With paths in the template. */
    violations: Violation[];
    template: PodTemplate;
    /** Where definitions conflict, those under which the pod fares worst. */
    context: AdmissionContext;
}
export declare const INVALID = "kube/invalid";
/** Takes a template through defaulting and mutation. */
export declare function stagesOf(template: PodTemplate, context: AdmissionContext): Stages;
/** The last choice that PSP or SCC made. */
export declare function decisionOf({ responses }: Stages): Decision | undefined;
/** The cluster's verdict on the pod that a template makes. */
export declare function admit(template: PodTemplate, context: AdmissionContext): Verdict;
