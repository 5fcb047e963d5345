import { type Identity, type Permission, type PolicyEngine } from '../kube/rbac.js';
import { type Definition, type DefinitionType, type Owner } from './definitions.js';
/** Why an identity may use a policy. */
export interface Grant {
    /** Absent when the SCC's own `users` or `groups` name the subject. */
    binding?: Definition<'binding'>;
    /** `user:NAME` or `group:NAME`. */
    subject: string;
}
export type PolicyDefinition = Definition<PolicyEngine>;
/** Differing definitions of one object, none of which is the unit's own. */
export type Conflict = Definition[];
/** What a view asks of the cluster's definitions. */
export interface DefinitionIndex {
    all<S extends DefinitionType>(type: S): Definition<S>[];
    named<S extends DefinitionType>(type: S, key: string): Definition<S>[];
    bindingsOf(subject: string, namespace: string): Definition<'binding'>[];
    grantedAccounts(namespace: string): string[];
    /** The keys of the objects of one `GROUP/KIND` that are looked up. */
    objectKeys(type: string, namespace?: string): string[];
    aggregated(role: Definition<'role'>): Definition<'role'>[];
}
/** Resolves which of several definitions count for one unit, and who may use which policy there. */
export declare class View {
    readonly state: DefinitionIndex;
    readonly owner: Owner;
    /** Settles a conflict this way. */
    private readonly chosen?;
    private readonly candidates;
    private readonly policyLists;
    constructor(state: DefinitionIndex, owner: Owner, 
    /** Settles a conflict this way. */
    chosen?: Definition | undefined);
    choosing(definition: Definition): View;
    /** Higher is closer; undefined is out of sight. */
    private closeness;
    /** The closest definitions of one object, even those that differ in nothing that their `content` holds. */
    equallyClose(type: DefinitionType, key: string): Definition[];
    /** The closest definitions of one object, without repeats. More than one is a conflict. */
    closest(type: DefinitionType, key: string): Definition[];
    /** The definition that counts. A conflict that it depends on is added to `conflicts`. */
    get<S extends DefinitionType>(type: S, namespace: string | undefined, name: string, conflicts?: Set<Conflict>): Definition<S> | undefined;
    private counts;
    /** By name. */
    policies<E extends PolicyEngine>(engine: E): Definition<E>[];
    /** The roles whose written rules a role ends up with. The controller cannot replace rules with none. */
    private ruleSources;
    /** What a binding allows, through its role. */
    permissions(binding: Definition<'binding'>, conflicts?: Set<Conflict>): Permission[];
    /** The policies that any of the identities may use in a namespace, by name. */
    usable(engine: PolicyEngine, identities: Identity[], namespace: string, conflicts?: Set<Conflict>): Map<string, Grant>;
}
