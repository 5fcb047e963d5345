// Decides which kinds matter to a scan. Sources, pod sources and admission plugins register theirs; every filter and
// shortcut derives from the result.

import { groupBy, unique } from '../base/collections.ts';
import type { Json } from '../base/json.ts';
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
  /** It may hold a script that a hint looks at. */
  | 'script'
  /** It asks a controller to deploy something. */
  | 'release'
  /** A release may refer to it by name. */
  | 'reference';

export interface RegisteredKind extends GroupKind {
  role: KindRole;
  /** Only objects whose text holds a match matter, such as the one ConfigMap that an operator reads. */
  containing?: RegExp;
}

export function kindsOf(role: KindRole, groups: string | string[], ...names: string[]): RegisteredKind[] {
  return [groups].flat().flatMap((group) => names.map((kind) => ({ group, kind, role })));
}

export const CONFIG_KINDS = kindsOf('reference', '', 'ConfigMap', 'Secret');

export class KindRegistry {
  private readonly byType: Map<string, RegisteredKind>;
  private readonly byName: Map<string, RegisteredKind[]>;

  /** Of two entries for one kind, the later counts. */
  constructor(readonly all: readonly RegisteredKind[]) {
    this.byType = new Map(all.map((entry) => [typeOf(entry), entry]));
    this.byName = groupBy(all, ({ kind }) => kind);
  }

  /** Equal for registries that hold the same. */
  get key(): string {
    return this.all.map((one) => `${typeOf(one)} ${one.role} ${one.containing}`).join();
  }

  /** Whether every object of this kind matters, in some group. */
  has(kind: string): boolean {
    return this.byName.get(kind)?.some(({ containing }) => !containing) ?? false;
  }

  /** Whether an object of this kind, written so, matters. */
  mayMatter(kind: string, text: string): boolean {
    return this.byName.get(kind)?.some(({ containing }) => containing?.test(text) ?? true) ?? false;
  }

  matters(kind: string, value: Json): boolean {
    return this.has(kind) || (this.byName.has(kind) && this.mayMatter(kind, JSON.stringify(value)));
  }

  /** Those that matter only with a certain text in them. */
  get markers(): RegExp[] {
    return this.all.flatMap(({ containing }) => containing ?? []);
  }

  roleOf(type: GroupKind): KindRole | undefined {
    return this.byType.get(typeOf(type))?.role;
  }

  private withRole(test: (role: KindRole) => boolean): RegisteredKind[] {
    return this.all.filter((one) => test(this.roleOf(one) ?? one.role));
  }

  /** A regular expression's source for the names of the kinds whose role passes the test. */
  pattern(test: (role: KindRole) => boolean = () => true): string {
    const names = unique(this.withRole(test).flatMap(({ kind, containing }) => (containing ? [] : escapeRegExp(kind))));
    return `(?:${names.join('|') || '(?!)'})`;
  }

  groups(test: (role: KindRole) => boolean): Set<string> {
    return new Set(this.withRole(test).map(({ group }) => group));
  }
}

export function makesPods(role: KindRole | undefined): boolean {
  return role === 'workload' || role === 'counted';
}
