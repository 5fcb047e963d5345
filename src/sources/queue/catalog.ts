import { groupBy, minBy } from '../../base/collections.ts';
import type { Json } from '../../base/json.ts';
import type { KindRegistry } from '../../kube/kinds.ts';
import type { Catalog, Found, RenderOutput } from '../unit.ts';

/** A unit, as far as it decides who sees its objects. */
export interface Supplier {
  site: string | undefined;
  variant: boolean;
  top: Supplier;
  namespace: string;
  output: RenderOutput | undefined;
}

interface Entry extends Found {
  owner: Supplier;
}

/** A catalog that remembers what one release found in it. */
export interface Lookups extends Catalog {
  /** The content of each object that was asked for; null for one that is absent. */
  found(): Json[];
  /** Asks for the same objects again. */
  refresh(): void;
}

/** The sources, ConfigMaps and Secrets of the units rendered so far. */
export class ObjectIndex {
  private byName = new Map<string, Entry[]>();
  private byKind = new Map<string, Entry[]>();

  constructor(private readonly kinds: KindRegistry) {}

  update(units: readonly Supplier[]): void {
    const entries = units.flatMap((owner) =>
      (owner.output?.objects ?? [])
        .filter((object) => this.kinds.roleOf(object) === 'reference')
        .map((manifest) => ({ manifest, owner, namespace: manifest.namespace ?? owner.namespace })),
    );
    this.byName = groupBy(entries, ({ manifest, namespace }) => `${manifest.kind}/${namespace}/${manifest.name}`);
    this.byKind = groupBy(entries, ({ manifest }) => manifest.kind);
  }

  /** As seen by the releases that `asker` yields: its own objects first, and none of another cluster's. */
  seenFrom(asker: Supplier): Lookups {
    const isVisible = ({ owner }: Entry): boolean =>
      (!owner.site || !asker.site || owner.site === asker.site) && (!owner.variant || owner.top === asker.top);
    const distance = ({ owner }: Entry): number =>
      owner === asker ? 0 : owner.top === asker.top ? 1 : owner.site === asker.site ? 2 : 3;
    const answers = new Map<string, Entry | undefined>();
    const lookUp = (key: string): Entry | undefined => {
      const found = minBy((this.byName.get(key) ?? []).filter(isVisible), distance);
      answers.set(key, found);
      return found;
    };
    return {
      find: (kind, namespace, name) => lookUp(`${kind}/${namespace}/${name}`),
      refresh: () => {
        for (const key of answers.keys()) lookUp(key);
      },
      found: () =>
        [...answers.keys()].sort().map((key) => {
          const { spec = null, data = null, stringData = null } = answers.get(key)?.manifest.value ?? {};
          return spec || data || stringData ? { spec, data, stringData } : null;
        }),
      all: (kind) => (this.byKind.get(kind) ?? []).filter(isVisible).sort((a, b) => distance(a) - distance(b)),
    };
  }
}
