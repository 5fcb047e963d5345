import type { JsonObject, Path } from '../base/json.js';
import type { Address, RoutedOrigin } from '../base/origin.js';
import type { GroupKind } from '../kube/kinds.js';
import type { Manifest } from '../kube/manifest.js';
import type { Identity } from '../kube/rbac.js';
import type { Observed } from '../kube/template.js';
import type { Addon } from './addons/addon.js';
import type { Choice, Scenario } from './addons/replay.js';
import type { SettingSource } from './addons/settings.js';
import type { Field } from './fields/field.js';
/** Why a refusal is not certain. */
export interface Uncertainty {
    /** Completes "it depends on". */
    about: string;
    /** The key under `addons` that settles it. */
    key?: string;
    /** With `grants`, only what PSP and SCC say is uncertain; with `level`, only what PSA says. */
    scope: 'all' | 'grants' | 'level';
    /** Only what is said of the fields of these names is uncertain. */
    fields?: readonly string[];
}
/** One pod that a controller or a person would ask the API server for. */
export interface PodRequest {
    /** Tells the pods of one object apart. */
    role?: string;
    /** Its `metadata` and `spec`, whole. */
    pod: JsonObject;
    /** Leads each path of the pod to the field that decides it. */
    origin: RoutedOrigin;
    /** Undefined for whoever applies the object. */
    creator: Identity | undefined;
    /** It is sent as a Pod. Any other is first stored as some workload's template. */
    bare: boolean;
    /** The names of a StatefulSet's claim templates. */
    claims?: string[];
    /** Where the object holds this very pod, if it is written out there. */
    templatePath?: Path;
    /** Where it runs, if that is not the object's namespace. */
    namespace?: string;
    /** Matches the names of its pods, and of the objects between them and the resource. */
    podName?: RegExp;
    /** For a pod that an operator makes: the operator, and who decides each field. */
    model?: {
        addon: Addon;
        pod: Field;
    };
    /** What is not seen of it, and counts for nothing: unwritten fields, the pod's own context, or the policy made for it. */
    unseen?: 'unwritten' | 'podContext' | 'policy';
    uncertainties?: readonly Uncertainty[];
    /** The values that it takes unknown settings to have. */
    choices?: readonly Choice[];
    /** The same pod under other values. There may be none. */
    alternatives?: readonly Scenario<PodRequest | undefined>[];
    /** What only a running copy of it has. */
    observed?: Observed & {
        address: Address;
    };
    /** It was found by its shape alone, and may be no pod at all. */
    isGuess?: boolean;
    /** It is a record of what runs, which no edit changes. */
    isRunning?: boolean;
}
/** An object that makes pods, in the namespace that it lands in. */
export interface Workload {
    manifest: Manifest;
    namespace: string;
}
/** What an operator can read of its cluster. */
export interface Surroundings {
    /** OpenShift's minor version. */
    openshift: number | undefined;
    settings: SettingSource;
    /** `type` is `GROUP/KIND`. A cluster-wide object has no namespace. */
    find(type: string, namespace: string | undefined, name: string): Workload | undefined;
    all(type: string, namespace?: string): readonly Workload[];
    /** Undefined for a Namespace that the scan does not hold. */
    namespace(name: string): Manifest | undefined;
}
export interface WorkloadContext {
    /** The one that the object lands in. */
    namespace: string;
    /** The unit's own, for an object that has none. */
    fallback?: string;
    surroundings?: Surroundings;
    /** Tells that the object makes pods, or parts of them, that are not among those returned. */
    onUnpredictable?(): void;
}
export interface PodSource {
    kinds: readonly GroupKind[];
    pods(object: Manifest, context: WorkloadContext): PodRequest[];
}
export declare function idOf({ manifest, namespace }: Workload): string;
/** Of the custom resources that models read, those that have no namespace. */
export declare function isClusterWide(kind: string): boolean;
