// Lets a release find the objects that it refers to.

import { groupBy, remember, uniqueBy } from '../../base/collections.ts';
import type { Json } from '../../base/json.ts';
import { mayShareCluster } from '../../cluster/cluster-ids.ts';
import type { KindRegistry } from '../../kube/kinds.ts';
import { idOf } from '../../workloads/pod-source.ts';
import type { Catalog, Found, RenderOutput } from '../unit.ts';

/** A unit, as far as it decides who sees its objects. */
export interface Supplier {
  clusterId: string | undefined;
  variant: boolean;
  top: Supplier;
  namespace: string;
  output: RenderOutput | undefined;
}

type KeysOf = (object: Found) => string[];

interface Entry extends Found {
  owner: Supplier;
}

/** A catalog that remembers what one release found in it. */
export interface Lookups extends Catalog {
  /** The content that each object which was asked for has now; null for one that is absent. */
  found(): Json[];
}

function contentOf(entry: Entry | undefined): Json {
  const { spec = null, data = null, stringData = null } = entry?.manifest.value ?? {};
  return spec || data || stringData ? { spec, data, stringData } : null;
}

/** The sources, ConfigMaps and Secrets of the units rendered so far. Each is filed under its kind and its full name. */
export class ObjectIndex {
  private byKey = new Map<string, Entry[]>();
  private byTop = new Map<Supplier, Map<string, Entry[]>>();
  private byCluster = new Map<string, Entry[]>();
  private byOwnKey = new Map<KeysOf, Map<string, { entry: Entry }[]>>();

  constructor(private readonly kinds: KindRegistry) {}

  update(units: readonly Supplier[]): void {
    this.byKey = new Map();
    this.byTop = new Map();
    this.byCluster = new Map();
    this.byOwnKey = new Map();
    for (const owner of units) {
      for (const manifest of owner.output?.objects ?? []) {
        if (this.kinds.roleOf(manifest) !== 'reference') continue;
        const entry = { manifest, owner, namespace: manifest.namespace ?? owner.namespace };
        const indexes = [remember(this.byTop, owner.top, () => new Map()), ...(owner.variant ? [] : [this.byKey])];
        for (const index of indexes)
          for (const key of [manifest.kind, idOf(entry)]) remember(index, key, () => []).push(entry);
      }
    }
  }

  /** Those of the asker's own root, the closest first. */
  private near(asker: Supplier, key: string): Entry[] {
    const isOwn = ({ owner }: Entry): number => Number(owner.output === asker.output);
    return (this.byTop.get(asker.top)?.get(key) ?? [])
      .filter(({ owner }) => mayShareCluster(owner.clusterId, asker.clusterId))
      .sort((a, b) => isOwn(b) - isOwn(a));
  }

  private far({ clusterId }: Supplier, key: string): Entry[] {
    return remember(this.byCluster, `${clusterId}\0${key}`, () =>
      (this.byKey.get(key) ?? [])
        .filter(({ owner }) => mayShareCluster(owner.clusterId, clusterId))
        .sort((a, b) => Number(b.owner.clusterId === clusterId) - Number(a.owner.clusterId === clusterId)),
    );
  }

  private keyed(asker: Supplier, kind: string, keysOf: KeysOf, key: string): Entry[] {
    const index = remember(this.byOwnKey, keysOf, () => {
      const entries = [...this.byTop.values()].flatMap((own) => own.get(kind) ?? []);
      return groupBy(
        entries.flatMap((entry) => keysOf(entry).map((own) => ({ own, entry }))),
        ({ own }) => own,
      );
    });
    const isNear = ({ owner }: Entry): boolean => owner.top === asker.top;
    return (index.get(key) ?? [])
      .map(({ entry }) => entry)
      .filter(
        (entry) => mayShareCluster(entry.owner.clusterId, asker.clusterId) && (isNear(entry) || !entry.owner.variant),
      )
      .sort((a, b) => Number(isNear(b)) - Number(isNear(a)));
  }

  /** As seen by the releases that `asker` yields: its own objects first, and none of another cluster's. */
  seenFrom(asker: Supplier): Lookups {
    const lookUp = (key: string): Entry | undefined => this.near(asker, key)[0] ?? this.far(asker, key)[0];
    const all = (kind: string): Entry[] => [...this.near(asker, kind), ...this.far(asker, kind)];
    const keys = new Set<string>();
    const searches: (() => Entry[])[] = [];
    const recorded = (find: () => Entry[]): Entry[] => {
      const search = (): Entry[] => uniqueBy(find(), idOf);
      searches.push(search);
      return search();
    };
    return {
      find(kind, namespace, name) {
        keys.add(`${kind}/${namespace}/${name}`);
        return lookUp(`${kind}/${namespace}/${name}`);
      },
      matching: (kind, test) => recorded(() => all(kind).filter(test)),
      withKey: (kind, keysOf, key) => recorded(() => this.keyed(asker, kind, keysOf, key)),
      found: () => [
        ...[...keys].sort().map((key) => contentOf(lookUp(key))),
        ...searches.flatMap((search) => search().map((one) => [one.manifest.value.metadata ?? null, contentOf(one)])),
      ],
    };
  }
}
