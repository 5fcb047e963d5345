// Finds the workloads that a quota has no room for, when the scanned ones are deployed together.

import { compareText, groupBy } from '../../../base/collections.ts';
import { counted, listed } from '../../../base/words.ts';
import { type ResourceList, sumOf } from '../../../kube/resources.ts';
import { idOf } from '../../../workloads/pod-source.ts';
import { isError, withViolations } from '../../uncertainty.ts';
import type { Violation } from '../../violation.ts';
import { BUILTIN, type Refusal, refusal } from '../engine.ts';
import { QUOTA_RULE } from '../rules.ts';
import { type Admitted, type Claim, type Ledger, shareOf, totalOf } from './ledger.ts';
import { surgeOf } from './replicas.ts';
import { describeAmounts, entryOf, exceeded, hardCauses, hardOf } from './usage.ts';

type Measure = 'sure' | 'likely';

/** The first pod of a workload that does not fit. */
interface Shortfall {
  claim: Claim;
  fitting: number;
  keys: string[];
  said: string;
}

const amount = (list: ResourceList | undefined, key: string): bigint => list?.get(key)?.nanos ?? 0n;

function shortfallOf(claim: Claim, measure: Measure, used: ResourceList): Shortfall | undefined {
  const hard = hardOf(claim.quota);
  const rooms = [...claim[measure]]
    .filter(([, { nanos }]) => nanos > 0n)
    .map(([key, { nanos }]) => ({ key, pods: Math.max(0, Number((amount(hard, key) - amount(used, key)) / nanos)) }));
  const fitting = Math.min(...rooms.map(({ pods }) => pods));
  if (fitting >= claim.count) return undefined;
  const keys = rooms.flatMap(({ key, pods }) => (pods === fitting ? key : []));
  const taken = sumOf(used, totalOf([{ ...claim, count: fitting }], measure));
  return { claim, fitting, keys, said: exceeded(claim.quota, keys, claim[measure], taken) };
}

/** Creates the pods in this order, as the server would. */
function shortfalls(claims: readonly Claim[], measure: Measure): Shortfall[] {
  let used: ResourceList = new Map();
  return claims.flatMap((claim) => {
    const shortfall = shortfallOf(claim, measure, used);
    used = sumOf(used, totalOf([{ ...claim, count: shortfall?.fitting ?? claim.count }], measure));
    return shortfall ?? [];
  });
}

function violationOf({ claim, keys, said }: Omit<Shortfall, 'fitting'>, value: string, found: string): Refusal {
  const { quota, pod, path } = claim;
  const entry = keys.map(entryOf).find(Boolean);
  const size = entry && ['spec', 'containers', 0, 'resources', entry.bound, entry.resource];
  return refusal(said, {
    rule: QUOTA_RULE.id,
    engine: BUILTIN.name,
    isOfOwner: true,
    path: [],
    at: { origin: pod.workload.manifest.origin, path },
    value: `${quota.manifest.name} ${value}`,
    found,
    causes: [...hardCauses(quota, keys), ...(size ? [{ path: size, note: 'what each pod asks for' }] : [])],
  });
}

function describeShortfall({ claim, fitting, keys }: Shortfall, claims: readonly Claim[], measure: Measure): string {
  const others = claims.filter((one) => one !== claim && one.count > 0 && keys.some((key) => one[measure].has(key)));
  const company = others.length > 0 ? ` beside ${listed(others.map(({ pod }) => idOf(pod.workload)))}` : '';
  const total = describeAmounts(totalOf(claims, measure), keys);
  return `the quota has room for ${fitting} of its ${counted(claim.count, 'pod')}${company}, as the total comes to ${total}`;
}

function asWarning(violation: Refusal): Violation {
  return { ...violation, severity: 'warning', allowed: `the server would say: ${violation.said}` };
}

/** What may not fit once the steady pods run: a guess at more of them, a Job, or the extra pod of a rollout. */
function warningsOf(ordered: readonly Claim[], own: readonly Claim[]): [Claim, Violation][] {
  const lasting = ['steady', 'likely'].flatMap((wanted) => ordered.filter(({ nature }) => nature === wanted));
  const guessed = shortfalls(lasting, 'likely');
  if (guessed.length > 0) {
    return guessed.map((one) => {
      const found = `${describeShortfall(one, lasting, 'likely')}, counting what is likely but not certain to run`;
      return [one.claim, asWarning(violationOf(one, 'likely total', found))];
    });
  }
  const used = totalOf(lasting, 'likely');
  return own.flatMap((claim): [Claim, Violation][] => {
    const surge = surgeOf(claim.pod.workload.manifest, claim.count);
    const isExtra = surge ?? claim.nature === 'passing';
    const shortfall = isExtra && shortfallOf({ ...claim, count: surge ? 1 : claim.count }, 'likely', used);
    if (!shortfall) return [];
    const effect = surge?.stalls
      ? 'so the next rollout stalls unless maxUnavailable is at least 1'
      : 'so a rollout has to stop old pods before it can start new ones';
    const found = surge
      ? `the quota has no room for the extra pod of a rolling update, ${effect}`
      : `the quota has room for ${shortfall.fitting} of its ${counted(claim.count, 'pod')} while the namespace's other workloads run`;
    return [[claim, asWarning(violationOf(shortfall, surge ? 'surge' : 'run', found))]];
  });
}

function unknownCounts({ own }: Ledger): [Claim, Violation][] {
  return own
    .filter(({ isUnknown, likely }) => isUnknown && likely.size > 0)
    .map((claim) => {
      const found = `its ${claim.path.at(-1)} is not a known number, so the quota may have no room for its pods`;
      const violation = violationOf({ claim, keys: [...claim.likely.keys()], said: '' }, 'unknown count', found);
      return [claim, { ...violation, severity: 'warning', allowed: undefined }];
    });
}

function steadyOf({ claims }: Ledger): Claim[] {
  return claims.filter(({ nature }) => nature === 'steady');
}

function excessOf(ledger: Ledger, key: string): bigint {
  return amount(totalOf(steadyOf(ledger), 'sure'), key) - amount(hardOf(ledger.quota), key);
}

function violationsOf(ledger: Ledger, before: Ledger | undefined): [Claim, Violation][] {
  const earlier = groupBy(before?.claims ?? [], ({ id }) => id);
  const grew = (claim: Claim): boolean => {
    const had = totalOf(earlier.get(claim.id) ?? [], 'sure');
    return [...totalOf([claim], 'sure')].some(([key, { nanos }]) => nanos > amount(had, key));
  };
  // What already runs keeps its place, and then the smallest go first, so that the fewest workloads are blamed.
  const ordered = ledger.claims
    .map((claim) => ({ claim, rank: Number(grew(claim)), share: shareOf(claim) }))
    .sort((a, b) => a.rank - b.rank || a.share - b.share || compareText(a.claim.id, b.claim.id))
    .map(({ claim }) => claim);
  const steady = ordered.filter(({ nature }) => nature === 'steady');
  const errors = shortfalls(steady, 'sure').map((one): [Claim, Violation] => {
    const { claim, keys } = one;
    const wasOver = (key: string): boolean => {
      if (!before?.claims.length || !hardOf(before.quota).has(key) || excessOf(before, key) <= 0n) return false;
      const isLowered = amount(hardOf(ledger.quota), key) < amount(hardOf(before.quota), key);
      return excessOf(ledger, key) <= excessOf(before, key) || !(grew(claim) || isLowered);
    };
    const value = describeAmounts(totalOf([claim], 'sure'), keys);
    const violation = violationOf(one, value, describeShortfall(one, steady, 'sure'));
    return [claim, { ...violation, isExisting: keys.every(wasOver) }];
  });
  const own = new Set(ledger.own);
  return (errors.length > 0 ? errors : warningsOf(ordered, ledger.own)).filter(([claim]) => own.has(claim));
}

/** The same quota at the base, as the same units saw it. */
function counterpartOf({ quota, own }: Ledger, base: readonly Ledger[]): Ledger | undefined {
  const same = base.filter((one) => one.quota.key === quota.key);
  const units = new Set(own.map(({ pod }) => pod.unit.id));
  return same.find((one) => one.own.some(({ pod }) => units.has(pod.unit.id))) ?? same[0];
}

export function withTotals<T extends Admitted>(
  pods: readonly T[],
  ledgers: readonly Ledger[],
  base: readonly Ledger[],
): T[] {
  const found = ledgers.flatMap((ledger) => [
    ...violationsOf(ledger, counterpartOf(ledger, base)),
    ...unknownCounts(ledger),
  ]);
  const byPod = groupBy(found, ([{ pod }]) => pod);
  return pods.map((pod) => {
    const { verdict } = pod;
    const added = byPod.get(pod)?.map(([, violation]) => violation) ?? [];
    // A pod that a quota refuses by itself has been told of.
    if (added.length === 0 || verdict.violations.some((one) => one.rule === QUOTA_RULE.id && isError(one))) return pod;
    const first = added.find(isError);
    const isFirstRefusal = first && 'said' in first && verdict.results.builtin?.allowed !== false;
    const results = isFirstRefusal
      ? { ...verdict.results, builtin: { allowed: false, message: `${first.said}` } }
      : verdict.results;
    return Object.freeze({ ...pod, verdict: withViolations(verdict, [...verdict.violations, ...added], results) });
  });
}
