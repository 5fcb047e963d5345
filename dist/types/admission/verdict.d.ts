import type { Pod } from '../kube/pod.js';
import type { PodTemplate } from '../kube/template.js';
import type { Addon } from '../workloads/addons/addon.js';
import type { AdmissionContext } from './context.js';
import type { Results } from './results.js';
import { type Violation } from './violation.js';
/** A violation on a pod that is not written out as it is. */
export interface TracedViolation extends Violation {
    /** Its field comes from an injector's model, or from the pod's running copy. */
    isInjected?: 'modelled' | 'observed';
    /** Who decides the field, such as `container injected by Istio`. */
    aside?: string;
    /** What it depends on, for one that is not certain. */
    uncertainties?: readonly string[];
    /** Those of them that a key of the configuration settles. */
    unknownSettings?: readonly {
        setting: string;
        about: string;
    }[];
    /** It would refuse the pod, were it certain. */
    mayRefuse?: boolean;
}
export declare function describeTraced(violation: TracedViolation): string;
export interface Verdict {
    admitted: boolean;
    results: Results;
    /** With paths in the template. */
    violations: TracedViolation[];
    /** The injectors that the pod asks for, each with what keeps its work from being known. */
    injectors?: readonly {
        addon: Addon;
        uncertainty: string | undefined;
    }[];
    template: PodTemplate;
    /** The pod after defaulting and mutation: the likeliest first, then under other values of what is not known. */
    pods: [Pod, ...Pod[]];
    /** Where definitions conflict, those under which the pod fares worst. */
    context: AdmissionContext;
}
