// Decides which kinds matter to a scan. Sources, pod sources and admission plugins register theirs; every filter and
// shortcut derives from the result.

import { groupBy, lazy, remember, unique } from '../base/collections.ts';
import { type Json, stringAt } from '../base/json.ts';
import { escapeRegExp } from '../base/words.ts';
import { groupOf, typeOf } from './manifest.ts';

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
  /** An operator or an injector reads it. */
  | 'setting'
  /** It may hold a script that a hint looks at. */
  | 'script'
  /** It asks a controller to deploy something. */
  | 'release'
  /** A release may refer to it by name. */
  | 'reference';

export interface RegisteredKind extends GroupKind {
  role: KindRole;
  /** Only objects whose text holds a match matter, such as the one ConfigMap that an operator reads. It has no flags. */
  containing?: RegExp;
  /** Other tools use its name too, so it matters only where its group is spelt out. */
  needsGroup?: boolean;
  /** Its objects are in no namespace. */
  isClusterWide?: boolean;
}

export function kindsOf(role: KindRole, groups: string | string[], ...names: string[]): RegisteredKind[] {
  return [groups].flat().flatMap((group) => names.map((kind) => ({ group, kind, role })));
}

export function customKinds(role: KindRole, group: string, ...names: string[]): RegisteredKind[] {
  return names.map((kind) => ({ group, kind, role, needsGroup: group.includes('.') }));
}

export const CONFIG_KINDS = kindsOf('reference', '', 'ConfigMap', 'Secret');

function namesOf(kinds: readonly RegisteredKind[]): string {
  const names = unique(kinds.flatMap(({ kind, containing }) => (containing ? [] : escapeRegExp(kind))));
  return `(?:${names.join('|') || '(?!)'})`;
}

export class KindRegistry {
  private readonly byType: Map<string, RegisteredKind>;
  private readonly byName: Map<string, RegisteredKind[]>;
  private readonly whole: ReadonlySet<string>;
  private readonly textTests = new Map<string, RegExp | undefined>();

  /** Text that makes an object matter, for the kinds that matter only with a certain text in them. */
  readonly markers: readonly RegExp[];

  /** Of two entries for one kind, the one that covers every object gives the role, and else the later. */
  constructor(readonly all: readonly RegisteredKind[]) {
    const ranked = [...all.filter(({ containing }) => containing), ...all.filter(({ containing }) => !containing)];
    this.byType = new Map(ranked.map((entry) => [typeOf(entry), entry]));
    this.byName = groupBy(all, ({ kind }) => kind);
    this.whole = new Set(all.flatMap(({ kind, containing, needsGroup }) => (containing || needsGroup ? [] : kind)));
    const sources = unique(all.flatMap(({ containing }) => containing?.source ?? []));
    // One pass over a text is several times faster than one for each.
    this.markers = sources.length > 0 ? [new RegExp(sources.join('|'))] : [];
  }

  /** Equal for registries that hold the same. */
  get key(): string {
    return this.all.map((one) => `${typeOf(one)} ${one.role} ${one.containing}`).join();
  }

  /** Whether every object of this kind matters, in some group. */
  has(kind: string): boolean {
    return this.whole.has(kind);
  }

  /** Whether an object of this kind, written so, matters. */
  mayMatter(kind: string, text: string, test: (role: KindRole) => boolean = () => true): boolean {
    const own = this.byName.get(kind);
    // Most documents of such a kind hold no marker, which one pass shows.
    const anyMarker = (): RegExp | undefined =>
      own?.every(({ containing }) => containing)
        ? new RegExp(own.map(({ containing }) => containing?.source).join('|'))
        : undefined;
    if (!own || remember(this.textTests, kind, anyMarker)?.test(text) === false) return false;
    const fits = ({ containing, needsGroup, group, role }: RegisteredKind): boolean =>
      test(role) && (!needsGroup || text.includes(group)) && (containing?.test(text) ?? true);
    return own.some(fits);
  }

  matters(kind: string, value: Json): boolean {
    if (this.has(kind)) return true;
    const group = groupOf(stringAt(value, 'apiVersion') ?? '');
    const own = this.byName.get(kind)?.filter((one) => !one.needsGroup || one.group === group) ?? [];
    const text = lazy(() => JSON.stringify(value));
    return own.some(({ containing }) => containing?.test(text()) ?? true);
  }

  roleOf(type: GroupKind): KindRole | undefined {
    return this.byType.get(typeOf(type))?.role;
  }

  private withRole(test: (role: KindRole) => boolean): RegisteredKind[] {
    return this.all.filter((one) => test(this.roleOf(one) ?? one.role));
  }

  /** A regular expression's source for the names of the kinds whose role passes the test. */
  pattern(test: (role: KindRole) => boolean = () => true): string {
    return namesOf(this.withRole(test));
  }

  /** A test for the name of one of those kinds in a text, beside its group where it needs that. `around` gives the pattern. */
  mentionTest(
    around: (names: string) => string,
    test: (role: KindRole) => boolean = () => true,
  ): (text: string) => boolean {
    const patterns = [...groupBy(this.withRole(test), ({ needsGroup, group }) => (needsGroup ? group : ''))].map(
      ([group, own]) => ({
        group,
        pattern: lazy(() => new RegExp(around(namesOf(own)), 'm')),
      }),
    );
    return (text) => patterns.some(({ group, pattern }) => text.includes(group) && pattern().test(text));
  }

  groups(test: (role: KindRole) => boolean): Set<string> {
    return new Set(this.withRole(test).map(({ group }) => group));
  }
}

export function makesPods(role: KindRole | undefined): boolean {
  return role === 'workload' || role === 'counted';
}
