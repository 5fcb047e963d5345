import { type Path } from '../base/json.js';
import type { GroupKind } from '../kube/kinds.js';
import type { PodSource } from './pod-source.js';
export interface TemplateKind extends GroupKind {
    /** The map that holds the pod's `metadata` and `spec`. */
    template: Path;
    /** The kube-system service account that creates the pods. Absent when a person or an unknown operator does. */
    controller?: string;
}
export declare const BUILT_IN_WORKLOADS: readonly TemplateKind[];
export declare function isBuiltInWorkload(type: GroupKind): boolean;
export declare function templateSource({ group, kind, template, controller }: TemplateKind): PodSource;
