import type { Definition, DefinitionType, Owner } from './definitions.js';
import { type DefinitionIndex, View } from './view.js';
/** Every definition that some unit of one cluster may see, indexed so that no question scans them all. */
export declare class ClusterState implements DefinitionIndex {
    readonly definitions: readonly Definition[];
    private readonly byKey;
    private readonly byType;
    private readonly bySubject;
    private readonly accounts;
    private readonly sources;
    private readonly objects;
    private readonly running;
    private readonly owned;
    private readonly views;
    /** The ids, roots and families that define something, and so may see the cluster their own way. */
    private readonly defining;
    constructor(definitions: readonly Definition[]);
    private noteAccount;
    all<S extends DefinitionType>(type: S): Definition<S>[];
    named<S extends DefinitionType>(type: S, key: string): Definition<S>[];
    /** The bindings that name a subject and apply in a namespace. */
    bindingsOf(subject: string, namespace: string): Definition<'binding'>[];
    /** The service accounts of a namespace that some grant names. */
    grantedAccounts(namespace: string): string[];
    objectKeys(type: string, namespace?: string): string[];
    /** Undefined where no pod is recorded. */
    runningIn(namespace: string): readonly Definition<'running'>[] | undefined;
    /** The recorded pods that a workload owns, by `KIND/NAMESPACE/NAME`. */
    runningOf(id: string): readonly Definition<'running'>[];
    /** The ClusterRoles whose rules an aggregating one gathers. */
    aggregated(role: Definition<'role'>): Definition<'role'>[];
    /** The cluster as one unit sees it. Units that cannot see it differently share a view, and so its answers. */
    viewFor(owner: Owner, share?: boolean): View;
}
