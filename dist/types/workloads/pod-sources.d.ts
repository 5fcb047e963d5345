import { type RegisteredKind } from '../kube/kinds.js';
import { type Manifest } from '../kube/manifest.js';
import type { PodRequest, WorkloadContext } from './pod-source.js';
import { type TemplateKind } from './templates.js';
/** Every way from an object to its pods that one scan knows. */
export declare class PodSources {
    private readonly byType;
    readonly kinds: RegisteredKind[];
    constructor(declared?: readonly TemplateKind[]);
    podsOf(object: Manifest, context: WorkloadContext): PodRequest[];
}
