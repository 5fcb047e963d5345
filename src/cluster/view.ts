// Decides which definitions one unit sees.

import { compareText, remember, unique, uniqueBy } from '../base/collections.ts';
import { type Identity, type Permission, type PolicyEngine, type Role, subjectsOf } from '../kube/rbac.ts';
import { mayShareCluster } from './cluster-ids.ts';
import { type Definition, type DefinitionType, keyOf, type Owner, PRECEDENCE, roleNamespaceOf } from './definitions.ts';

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
export class View {
  private readonly candidates = new Map<string, Definition[]>();
  private readonly policyLists = new Map<PolicyEngine, PolicyDefinition[]>();

  constructor(
    readonly state: DefinitionIndex,
    readonly owner: Owner,
    /** Settles a conflict this way. */
    private readonly chosen?: Definition,
  ) {}

  choosing(definition: Definition): View {
    return new View(this.state, this.owner, definition);
  }

  /** Higher is closer; undefined is out of sight. */
  private closeness({ owner, definedIn }: Definition): number | undefined {
    const own = this.owner;
    if (!owner) return PRECEDENCE.indexOf(definedIn);
    if (owner.id === own.id) return PRECEDENCE.length + 2;
    if (!mayShareCluster(owner.clusterId, own.clusterId)) return undefined;
    if (owner.root === own.root) return PRECEDENCE.length + 1;
    const isAlternative = owner.variant || (owner.family !== undefined && owner.family === own.family);
    return isAlternative ? undefined : PRECEDENCE.length;
  }

  /** The closest definitions of one object, even those that differ in nothing that their `content` holds. */
  equallyClose(type: DefinitionType, key: string): Definition[] {
    const all: Definition[] = this.state.named(type, key);
    const best = all.reduce((most, one) => Math.max(most, this.closeness(one) ?? -1), -1);
    return all.filter((one) => this.closeness(one) === best);
  }

  /** The closest definitions of one object, without repeats. More than one is a conflict. */
  closest(type: DefinitionType, key: string): Definition[] {
    return remember(this.candidates, key, () => {
      const closest = this.equallyClose(type, key);
      return closest.length > 1 ? uniqueBy(closest, ({ content }) => JSON.stringify(content)) : closest;
    });
  }

  /** The definition that counts. A conflict that it depends on is added to `conflicts`. */
  get<S extends DefinitionType>(
    type: S,
    namespace: string | undefined,
    name: string,
    conflicts?: Set<Conflict>,
  ): Definition<S> | undefined {
    const key = keyOf(type, namespace, name);
    const closest = this.closest(type, key);
    if (closest.length > 1) conflicts?.add(closest);
    const counted: unknown = this.chosen?.key === key ? this.chosen : closest[0];
    return closest.length > 0 ? this.state.named(type, key).find((one) => one === counted) : undefined;
  }

  private counts(definition: Definition, conflicts?: Set<Conflict>): boolean {
    return this.get(definition.type, definition.namespace, definition.manifest.name, conflicts) === definition;
  }

  /** By name. */
  policies<E extends PolicyEngine>(engine: E): Definition<E>[] {
    const names = remember(this.policyLists, engine, () =>
      this.state
        .all<PolicyEngine>(engine)
        .filter((one) => this.counts(one))
        .sort((a, b) => compareText(a.content.name, b.content.name)),
    );
    return names.filter((one): one is PolicyDefinition & Definition<E> => one.type === engine);
  }

  /** The roles whose written rules a role ends up with. The controller cannot replace rules with none. */
  private ruleSources(role: Definition<'role'>, conflicts: Set<Conflict>, seen = new Set<Definition>()): Role[] {
    seen.add(role);
    const selected = role.content.selectors ? this.state.aggregated(role) : [];
    const gathered = selected
      .filter((source) => !seen.has(source) && this.counts(source, conflicts))
      .flatMap((source) => this.ruleSources(source, conflicts, seen));
    return gathered.length > 0 || !role.content.hasRules ? gathered : [role.content];
  }

  /** What a binding allows, through its role. */
  permissions(binding: Definition<'binding'>, conflicts = new Set<Conflict>()): Permission[] {
    const definition = this.get('role', roleNamespaceOf(binding), binding.content.role.name, conflicts);
    return definition ? this.ruleSources(definition, conflicts).flatMap(({ permissions }) => permissions) : [];
  }

  /** The policies that any of the identities may use in a namespace, by name. */
  usable(
    engine: PolicyEngine,
    identities: Identity[],
    namespace: string,
    conflicts = new Set<Conflict>(),
  ): Map<string, Grant> {
    const policies: PolicyDefinition[] = this.policies(engine);
    const subjects = unique(identities.flatMap(subjectsOf));
    const grants = new Map<string, Grant>();
    for (const subject of subjects) {
      for (const binding of this.state.bindingsOf(subject, namespace)) {
        const permissions = this.permissions(binding, conflicts).filter((permission) => permission.engine === engine);
        if (permissions.length === 0 || !this.counts(binding, conflicts)) continue;
        const names = permissions.flatMap((one) =>
          one.names.length > 0 ? one.names : policies.map(({ content }) => content.name),
        );
        for (const name of names) remember(grants, name, () => ({ binding, subject }));
      }
    }
    for (const { content } of policies) {
      const named =
        content.engine === 'scc'
          ? [...content.users.map((user) => `user:${user}`), ...content.groups.map((group) => `group:${group}`)]
          : [];
      const subject = subjects.find((one) => named.includes(one));
      if (subject) remember(grants, content.name, () => ({ subject }));
    }
    return new Map([...grants].filter(([name]) => this.get(engine, undefined, name, conflicts)));
  }
}
