// Decides the clusters for a change that edits their settings. It cannot loosen its gate, and is judged under both.

import { isDeepStrictEqual } from 'node:util';
import { strictness } from '../cluster/levels.ts';
import type { Target } from './targets.ts';

/** The settings that decide verdicts and come from the base, apart from the level. */
const GATE_KEYS = ['engines', 'namespace', 'admissionConfiguration', 'podSecurity', 'creator', 'apiVersions'] as const;

function differsBeyondLevel(a: Target, b: Target): boolean {
  return (
    a.platform.label !== b.platform.label ||
    GATE_KEYS.some((key) => !isDeepStrictEqual(a.settings[key], b.settings[key]))
  );
}

export function defaultStrictness({ settings, platform }: Target): number {
  return strictness(settings.level ?? settings.podSecurity?.defaults?.enforce ?? platform.psa.defaults.enforce);
}

/** A level that is stated is stricter than the same one assumed, which spares kube-system. */
function hasStricterLevel(next: Target, old: Target): boolean {
  const isStated = next.settings.level !== undefined && old.settings.level === undefined;
  return defaultStrictness(next) + Number(isStated) > defaultStrictness(old);
}

/**
 * A stricter level refuses all that the old one did, so it takes the old one's place. Other settings cannot be ranked,
 * and make a further cluster.
 * @param isFirst the base has no configuration, so it is judged under the new one too.
 */
export function underBoth(olds: readonly Target[], nexts: readonly Target[], isFirst: boolean): Target[] {
  const counterpartOf = ({ name }: Target, others: readonly Target[]): Target | undefined =>
    others.find((one) => one.name === name);
  const kept = olds.map((old) => {
    const next = counterpartOf(old, nexts);
    if (!next || differsBeyondLevel(old, next) || !hasStricterLevel(next, old)) return old;
    return { ...old, settings: { ...old.settings, level: next.settings.level }, before: isFirst ? undefined : old };
  });
  const added = nexts.flatMap((next): Target[] => {
    const counterpart = counterpartOf(next, olds);
    if (counterpart && !differsBeyondLevel(counterpart, next)) return [];
    const old = counterpart ?? olds.find(({ platform }) => platform.label === next.platform.label) ?? olds[0];
    const label = counterpart ? `${next.name} (new settings)` : next.name;
    const before = old && !isFirst ? { ...old, label, receives: next.receives } : undefined;
    return [{ ...next, label, before, isProposed: true }];
  });
  return [...kept, ...added];
}
