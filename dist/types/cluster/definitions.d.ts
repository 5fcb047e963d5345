import { type Json, type JsonObject, type Path } from '../base/json.js';
import { type Address } from '../base/origin.js';
import type { GroupKind } from '../kube/kinds.js';
import { type RegisteredKind } from '../kube/kinds.js';
import { type Manifest } from '../kube/manifest.js';
import { type Binding, type Role } from '../kube/rbac.js';
import type { FieldError } from '../kube/shape.js';
import type { OptInReader } from '../workloads/addons/addon.js';
import type { SettingValue } from '../workloads/addons/settings.js';
import type { RunningPod } from '../workloads/running/pods.js';
import { type Namespace } from './namespace.js';
import { type Psp } from './psp.js';
import { type Scc } from './scc.js';
/** The unit that deploys an object, as far as it decides who sees the object. */
export interface Owner {
    id: string;
    /** The unit at the top of its chain of releases. */
    root: string;
    /** The Flux `clusters/NAME` that it belongs to. */
    clusterId: string | undefined;
    family: string | undefined;
    variant: boolean;
    /** For a plain manifest, which nothing else deploys: its file. */
    file?: string;
    /** The kustomization that a release deploys its folder through, and that does not list its file. */
    unlistedBy?: string;
}
/** Sees the cluster as a unit that defines nothing would. */
export declare const NO_OWNER: Owner;
export interface Contents {
    namespace: Namespace;
    account: {
        automount: boolean;
    };
    role: Role;
    binding: Binding;
    psp: Psp;
    scc: Scc;
    /** One setting of an operator or an injector. Its manifest's origin is that of the value. */
    setting: Omit<SettingValue, 'address'>;
    /** An object that a plugin, an operator or an injector looks up. */
    object: JsonObject;
    running: RunningPod;
    /** Evidence that an object, or every other of its kind, does not exist. */
    absence: Record<string, never>;
}
export type DefinitionType = keyof Contents;
/** An earlier place counts only where no later one defines the object. */
export declare const PRECEDENCE: readonly ['platform', 'snapshot', 'repository'];
export type DefinedIn = (typeof PRECEDENCE)[number];
/** One object that admission reads. Several definitions can share a key. */
export type Definition<S extends DefinitionType = DefinitionType> = {
    [Each in S]: {
        type: Each;
        key: string;
        /** Undefined for cluster-wide objects. */
        namespace: string | undefined;
        content: Contents[Each];
        manifest: Manifest;
        definedIn: DefinedIn;
        owner: Owner | undefined;
        /** With any, the API refuses the object, so it never takes effect. */
        fieldErrors: FieldError[];
    };
}[S];
export declare const NAMESPACE_KINDS: RegisteredKind[];
export declare const PSP_KINDS: RegisteredKind[];
export declare const SCC_KINDS: RegisteredKind[];
export declare const ACCOUNT_KINDS: RegisteredKind[];
/** What decides who may use a PSP or an SCC. */
export declare const GRANT_KINDS: RegisteredKind[];
/** Any other kind that a plugin reads is defined as a plain `object`. */
export declare function hasOwnDefinition(type: GroupKind): boolean;
export declare function keyOf(type: DefinitionType, namespace: string | undefined, name: string): string;
/** Undefined for an object that admission does not read. `fallback` is the namespace for one that names none. */
export declare function define(manifest: Manifest, fallback: string, definedIn: DefinedIn, owner?: Owner, optInsOf?: OptInReader): Definition | undefined;
/** An object that is in no file: the platform ships it, the cluster holds it, or it is being tried. */
export declare function unwritten(object: Json): Manifest | undefined;
export declare function defineUnwritten(objects: readonly JsonObject[], definedIn?: DefinedIn): Definition[];
/** Where a field of a definition is written, unless it is in no file. */
export declare function addressOf(definition: Definition | undefined, path: Path): Address | undefined;
export declare function describeDefinition({ manifest, namespace }: Definition): string;
/** Where a binding's role is: a Role beside the binding, a ClusterRole in no namespace. */
export declare function roleNamespaceOf({ content, namespace }: Definition<'binding'>): string | undefined;
