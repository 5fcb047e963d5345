// Indexes all the definitions of one cluster.

import { groupBy, remember } from '../base/collections.ts';
import { typeOf } from '../kube/manifest.ts';
import { selects } from '../kube/selector.ts';
import type { Definition, DefinitionType, Owner } from './definitions.ts';
import { type DefinitionIndex, View } from './view.ts';

function hasType<S extends DefinitionType>(
  type: S,
): (definition: Definition) => definition is Definition & Definition<S> {
  return (definition): definition is Definition & Definition<S> => definition.type === type;
}

/** Every definition that some unit of one cluster may see, indexed so that no question scans them all. */
export class ClusterState implements DefinitionIndex {
  private readonly byKey: Map<string, Definition[]>;
  private readonly byType: Map<DefinitionType, Definition[]>;
  private readonly bySubject = new Map<string, Definition<'binding'>[]>();
  private readonly accounts = new Map<string, Set<string>>();
  private readonly sources = new Map<Definition, Definition<'role'>[]>();
  private readonly objects = new Map<string, Set<string>>();
  private readonly running: Map<string, Definition<'running'>[]>;
  private readonly owned = new Map<string, Definition<'running'>[]>();
  private readonly views = new Map<string, View>();
  /** The ids, roots and families that define something, and so may see the cluster their own way. */
  private readonly defining = new Set<string | undefined>();

  constructor(readonly definitions: readonly Definition[]) {
    const accepted = definitions.filter(({ fieldErrors }) => fieldErrors.length === 0);
    this.byKey = groupBy(accepted, ({ key }) => key);
    this.byType = groupBy(accepted, ({ type }) => type);
    for (const binding of this.all('binding')) {
      for (const subject of new Set(binding.content.subjects)) {
        remember(this.bySubject, `${binding.namespace ?? ''}/${subject}`, () => []).push(binding);
        this.noteAccount(subject.slice('user:'.length));
      }
    }
    for (const { content } of this.all('scc')) for (const user of content.users) this.noteAccount(user);
    for (const { manifest, namespace, key } of this.all('object'))
      for (const scope of ['', namespace])
        remember(this.objects, `${typeOf(manifest)}/${scope}`, () => new Set()).add(key);
    this.running = groupBy(this.all('running'), ({ namespace = '' }) => namespace);
    for (const pod of this.all('running'))
      for (const { kind, name } of pod.content.owners)
        remember(this.owned, `${kind}/${pod.namespace}/${name}`, () => []).push(pod);
    const contested = accepted.filter(({ key, owner }) => owner?.family ?? (this.byKey.get(key)?.length ?? 0) > 1);
    for (const { owner } of contested) this.defining.add(owner?.id).add(owner?.root).add(owner?.family);
    this.defining.delete(undefined);
  }

  private noteAccount(user: string): void {
    const [, namespace, name] = /^system:serviceaccount:([^:]+):(.+)$/.exec(user) ?? [];
    if (namespace && name) remember(this.accounts, namespace, () => new Set()).add(name);
  }

  all<S extends DefinitionType>(type: S): Definition<S>[] {
    return (this.byType.get(type) ?? []).filter(hasType(type));
  }

  named<S extends DefinitionType>(type: S, key: string): Definition<S>[] {
    return (this.byKey.get(key) ?? []).filter(hasType(type));
  }

  /** The bindings that name a subject and apply in a namespace. */
  bindingsOf(subject: string, namespace: string): Definition<'binding'>[] {
    return [...(this.bySubject.get(`${namespace}/${subject}`) ?? []), ...(this.bySubject.get(`/${subject}`) ?? [])];
  }

  /** The service accounts of a namespace that some grant names. */
  grantedAccounts(namespace: string): string[] {
    return [...(this.accounts.get(namespace) ?? [])];
  }

  objectKeys(type: string, namespace = ''): string[] {
    return [...(this.objects.get(`${type}/${namespace}`) ?? [])];
  }

  /** Undefined where no pod is recorded. */
  runningIn(namespace: string): readonly Definition<'running'>[] | undefined {
    return this.running.get(namespace);
  }

  /** The recorded pods that a workload owns, by `KIND/NAMESPACE/NAME`. */
  runningOf(id: string): readonly Definition<'running'>[] {
    return this.owned.get(id) ?? [];
  }

  /** The ClusterRoles whose rules an aggregating one gathers. */
  aggregated(role: Definition<'role'>): Definition<'role'>[] {
    const isSelected = ({ content, namespace, key }: Definition<'role'>): boolean =>
      !namespace &&
      key !== role.key &&
      (role.content.selectors ?? []).some((selector) => selects(selector, content.labels));
    return remember(this.sources, role, () => this.all('role').filter(isSelected));
  }

  /** The cluster as one unit sees it. Units that cannot see it differently share a view, and so its answers. */
  viewFor(owner: Owner, share = true): View {
    const isSpecial = !share || [owner.id, owner.root, owner.family].some((name) => this.defining.has(name));
    const key = `${owner.clusterId ?? ''}\0${isSpecial ? owner.id : ''}`;
    return remember(this.views, key, () => new View(this, owner));
  }
}
