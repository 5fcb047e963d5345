// Decides which values file a key came from.

import { at, type Json, type Path, startsWith } from '../../../base/json.ts';
import type { Origin } from '../../../base/origin.ts';
import type { ValuesSource } from '../values.ts';
import { allScopes, importsOf, type Scope } from './scopes.ts';

/** One source of values: the user's, or a chart's values.yaml. */
export interface ValuesLayer {
  value: Json;
  origin?: Origin;
  set?: ValuesSource['set'];
  /** Where its root is in the top chart's values. */
  prefix: Path;
  isDefaults: boolean;
  isTrial?: boolean;
  dropsNulls?: boolean;
  openshift?: ValuesSource['openshift'];
}

/** A layer that has a key, and the key's path in it. */
export interface ValueHolder {
  layer: ValuesLayer;
  path: Path;
}

/** Answers which source a key of the coalesced values came from. */
export class ValuesLayers {
  /** The strongest first. */
  readonly all: ValuesLayer[];
  private readonly scopes: Scope[];

  constructor(
    sources: readonly ValuesSource[],
    private readonly top: Scope,
  ) {
    this.scopes = allScopes(top);
    this.all = [
      ...sources.map((source) => ({ ...source, prefix: [], isDefaults: false })).reverse(),
      ...this.scopes.map(({ chart, prefix }) => ({ ...chart.defaults, prefix, isDefaults: true })),
    ];
  }

  /** A subchart's global may be written under any chart above it, and the topmost wins. */
  private spellings(path: Path): Path[] {
    const owner = this.scopes.find(({ prefix }) => startsWith(path, [...prefix, 'global']))?.prefix ?? [];
    return [...owner.map((_, depth) => [...owner.slice(0, depth), ...path.slice(owner.length)]), path];
  }

  /** Every layer that has the key, the winner first. */
  holders(path: Path): ValueHolder[] {
    const written = this.spellings(path).flatMap((spelling) => this.all.flatMap((layer) => holderIn(layer, spelling)));
    return written.length > 0 ? written : this.imported(path, this.top);
  }

  /** Imports read defaults only, and may take what the subchart imported in turn. */
  private imported(path: Path, scope: Scope): ValueHolder[] {
    const inChildren = (source: Path): ValueHolder[] => {
      const child = scope.children.find(({ prefix }) => startsWith(source, prefix));
      return child ? this.imported(source, child) : [];
    };
    const taken = importsOf(scope).flatMap(({ from, to }) => {
      if (!startsWith(path, to)) return [];
      const source = [...from, ...path.slice(to.length)];
      return [...this.all.flatMap((layer) => (layer.isDefaults ? holderIn(layer, source) : [])), ...inChildren(source)];
    });
    return [...taken, ...inChildren(path)];
  }
}

function holderIn(layer: ValuesLayer, path: Path): ValueHolder[] {
  const { prefix, set, value } = layer;
  // An assignment to `list[2]` pads its list with nulls that it does not set.
  if (!startsWith(path, prefix) || (set && !startsWith(path, set.path) && !startsWith(set.path, path))) return [];
  const inside = path.slice(prefix.length);
  return at(value, ...inside) === undefined ? [] : [{ layer, path: inside }];
}
