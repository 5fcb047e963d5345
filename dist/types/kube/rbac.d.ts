import { type Json } from '../base/json.js';
import type { Manifest } from './manifest.js';
import { type FieldError } from './shape.js';
export declare const RBAC_GROUP = "rbac.authorization.k8s.io";
/** OpenShift's older API for the same objects. */
export declare const LEGACY_RBAC_GROUP = "authorization.openshift.io";
export type PolicyEngine = 'psp' | 'scc';
export declare const POLICY_RESOURCES: Record<PolicyEngine, {
    groups: string[];
    resource: string;
}>;
export interface Identity {
    user: string;
    groups: readonly string[];
}
export declare function serviceAccountUser(namespace: string, name: string): string;
export declare function serviceAccountIdentity(namespace: string, name: string): Identity;
/** `user:NAME` and `group:NAME`, as bindings are indexed. */
export declare function subjectsOf({ user, groups }: Identity): string[];
/** A rule that allows `use` of policies: those named, or all when there are no names. */
export interface Permission {
    engine: PolicyEngine;
    names: string[];
}
export interface Role {
    labels: Record<string, Json>;
    permissions: Permission[];
    hasRules: boolean;
    /** With these, the role's own rules give way to those of the roles selected, if they have any. */
    selectors: Json[] | undefined;
}
export interface Binding {
    role: {
        kind: string;
        name: string;
    };
    /** In the order written. */
    subjects: string[];
}
export declare function readRole({ value, kind, group }: Manifest, fieldErrors: FieldError[]): Role;
/** `namespace` is undefined for a ClusterRoleBinding. */
export declare function readBinding(manifest: Manifest, namespace: string | undefined, fieldErrors: FieldError[]): Binding;
