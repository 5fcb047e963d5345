import { groupBy, minBy } from '../yaml/collections.ts';
import type { Deployed } from './deployed.ts';
import { SOURCE_KINDS } from './gitops/kinds.ts';
import type { Catalog, Found } from './gitops/release.ts';

interface Entry extends Found {
  owner: Deployed;
}

const KINDS = new Set([...SOURCE_KINDS, 'ConfigMap', 'Secret']);

/** The sources, ConfigMaps and Secrets of the units rendered so far. */
export class ObjectIndex {
  private byName = new Map<string, Entry[]>();
  private byKind = new Map<string, Entry[]>();

  update(units: readonly Deployed[]): void {
    const entries = units.flatMap((owner) =>
      owner.output.manifests
        .filter(({ kind, group }) => KINDS.has(kind) && (group === '' || group.endsWith('fluxcd.io')))
        .map((manifest) => ({ manifest, owner, namespace: manifest.namespace ?? owner.namespace })),
    );
    this.byName = groupBy(entries, ({ manifest, namespace }) => `${manifest.kind}/${namespace}/${manifest.name}`);
    this.byKind = groupBy(entries, ({ manifest }) => manifest.kind);
  }

  /** As seen by the releases that `asker` yields: its own objects first, and none of another cluster's. */
  seenFrom(asker: Deployed): Catalog {
    const isVisible = ({ owner }: Entry): boolean =>
      (!owner.site || !asker.site || owner.site === asker.site) && (!owner.variant || owner.top === asker.top);
    const distance = ({ owner }: Entry): number =>
      owner === asker ? 0 : owner.top === asker.top ? 1 : owner.site === asker.site ? 2 : 3;
    return {
      find: (kind, namespace, name) =>
        minBy((this.byName.get(`${kind}/${namespace}/${name}`) ?? []).filter(isVisible), distance),
      all: (kind) => (this.byKind.get(kind) ?? []).filter(isVisible).sort((a, b) => distance(a) - distance(b)),
    };
  }
}
