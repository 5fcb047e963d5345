// Decides which kinds matter to a scan. Sources, pod sources and admission plugins register theirs; every filter and
// shortcut derives from the result.

import { unique } from '../base/collections.ts';
import { escapeRegExp } from '../base/words.ts';
import { typeOf } from './manifest.ts';

export interface GroupKind {
  group: string;
  kind: string;
}

export type KindRole =
  /** It makes pods that podgate can predict. */
  | 'workload'
  /** An operator makes pods from it that cannot be predicted, so it is only counted. */
  | 'counted'
  /** It holds other objects. */
  | 'bundle'
  | 'namespace'
  /** A policy, a grant or a setting that admission reads. */
  | 'policy'
  /** It asks a controller to deploy something. */
  | 'release'
  /** A release may refer to it by name. */
  | 'reference';

export interface RegisteredKind extends GroupKind {
  role: KindRole;
}

export function kindsOf(role: KindRole, groups: string | string[], ...names: string[]): RegisteredKind[] {
  return [groups].flat().flatMap((group) => names.map((kind) => ({ group, kind, role })));
}

export const CONFIG_KINDS = kindsOf('reference', '', 'ConfigMap', 'Secret');

export class KindRegistry {
  private readonly byType: Map<string, RegisteredKind>;
  private readonly known: Set<string>;

  /** Of two entries for one kind, the later counts. */
  constructor(readonly all: readonly RegisteredKind[]) {
    this.byType = new Map(all.map((entry) => [typeOf(entry), entry]));
    this.known = new Set(all.map(({ kind }) => kind));
  }

  /** Equal for registries that hold the same. */
  get key(): string {
    return JSON.stringify([...this.byType.values()]);
  }

  /** Whether any group has a kind of this name. */
  has(kind: string): boolean {
    return this.known.has(kind);
  }

  roleOf(type: GroupKind): KindRole | undefined {
    return this.byType.get(typeOf(type))?.role;
  }

  private withRole(test: (role: KindRole) => boolean): RegisteredKind[] {
    return [...this.byType.values()].filter(({ role }) => test(role));
  }

  /** A regular expression's source for the names of the kinds whose role passes the test. */
  pattern(test: (role: KindRole) => boolean = () => true): string {
    const names = unique(this.withRole(test).map(({ kind }) => escapeRegExp(kind)));
    return `(?:${names.join('|') || '(?!)'})`;
  }

  groups(test: (role: KindRole) => boolean): Set<string> {
    return new Set(this.withRole(test).map(({ group }) => group));
  }
}
