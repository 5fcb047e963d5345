import type { Pod } from './pod.js';
import type { PodTemplate } from './template.js';
/** What of the API server changes a pod. */
export interface Server {
    /** Kubernetes' minor version. */
    minor: number;
    imageVolumes: boolean;
}
/** The template as the server validates it, which is also what warnings on a workload object are computed from. */
export declare function storedTemplate({ pod: written, bare }: PodTemplate, server: Server): Pod;
/** A StatefulSet's claims come first, and replace the volumes of the same name. */
export declare function withClaims(pod: Pod, { claims }: PodTemplate): Pod;
/** The pod that reaches PSP or SCC: created by its controller, defaulted, and given its token. */
export declare function createdPod(template: PodTemplate, server: Server, accountMounts: boolean): Pod;
/** What the server does after mutating admission, and before validation and PSA. */
export declare function preparedPod(admitted: Pod, server: Server): Pod;
