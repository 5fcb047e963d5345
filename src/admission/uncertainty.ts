// Decides what becomes of a refusal that is not certain: a warning that says what it depends on.

import { unique, uniqueBy } from '../base/collections.ts';
import { type Choice, differences, isReportable, type Scenario, type Unknown } from '../workloads/addons/replay.ts';
import type { UnknownMutation } from './plugin.ts';
import type { Results } from './results.ts';
import type { TracedViolation, Verdict } from './verdict.ts';
import type { Violation } from './violation.ts';

export function asUncertain(violation: TracedViolation, ...about: string[]): TracedViolation {
  const uncertainties = [...(violation.uncertainties ?? []), ...about];
  return isError(violation)
    ? { ...violation, severity: 'warning', uncertainties, mayRefuse: true }
    : { ...violation, uncertainties };
}

/** The same, for what a key under `addons` may settle. */
export function dependingOn(
  violation: TracedViolation,
  ...unknowns: Pick<Unknown, 'about' | 'key'>[]
): TracedViolation {
  const settings = unknowns.flatMap(({ about, key }) => (key ? { about, setting: `addons.${key}` } : []));
  const words = unknowns.map(({ about, key }) => (key ? `${about} (addons.${key})` : about));
  const unknownSettings = uniqueBy([...(violation.unknownSettings ?? []), ...settings], ({ setting }) => setting);
  return { ...asUncertain(violation, ...unique(words)), unknownSettings };
}

/** A refusal that a mutation may prevent is not certain. */
export function underUnknownMutations(
  violation: TracedViolation,
  unknownMutations: readonly UnknownMutation[],
): TracedViolation {
  const own = isError(violation) ? unknownMutations.filter(({ concerns }) => concerns(violation)) : [];
  return own.length > 0 ? asUncertain(violation, ...unique(own.map(({ about }) => about))) : violation;
}

export function isError({ severity }: Pick<Violation, 'severity'>): boolean {
  return severity === 'error';
}

const NOT_REFUSED = { allowed: true, message: undefined, closest: undefined };

/** An engine none of whose reasons is certain has not refused the pod. */
export function certainResults(results: Results, violations: readonly Violation[]): Results {
  const entries = Object.entries(results).map(([engine, result]) => {
    const isCertain = result?.allowed !== false || violations.some((one) => isError(one) && one.engine === engine);
    return [engine, isCertain ? result : { reason: 'a refusal is not certain', ...result, ...NOT_REFUSED }];
  });
  return Object.fromEntries(entries);
}

/** The same verdict with other violations, and with the outcome that follows from them. */
export function withViolations(verdict: Verdict, violations: Violation[], results = verdict.results): Verdict {
  const admitted = verdict.context.namespace.fieldErrors.length === 0 && !violations.some(isError);
  return { ...verdict, admitted, violations, results: certainResults(results, violations) };
}

export function faultKey({
  rule,
  container,
  value,
  severity,
}: Pick<Violation, 'rule' | 'container' | 'value' | 'severity'>): string {
  return [rule, container, value, severity].join('\0');
}

/** The scenario to report: the first in which the pod has a fault, of those that may be reported. */
export function reportedScenario<T extends Scenario<Verdict | undefined>>(scenarios: readonly [T, ...T[]]): T {
  const open = scenarios.filter(isReportable);
  return (
    open.find(({ result }) => result?.admitted === false) ??
    open.find(({ result }) => result?.violations.length) ??
    scenarios[0]
  );
}

/** A fault stays an error if every scenario has it, or if the pod is refused in all of them and they share none. */
export function weighed(
  verdict: Verdict,
  choices: readonly Choice[],
  others: readonly Scenario<Verdict | undefined>[],
): Verdict {
  if (others.length === 0 || verdict.violations.length === 0) return verdict;
  const faults = others.map(({ result }) => new Set(result?.violations.map(faultKey)));
  const lacking = (violation: Violation): Scenario<unknown>[] =>
    others.filter((_, index) => !faults[index]?.has(faultKey(violation)));
  const lenient = others.find(({ result }) => result?.admitted ?? true);
  const isRefusedAnyway = !lenient && !verdict.violations.some((one) => isError(one) && lacking(one).length === 0);
  const violations = verdict.violations.map((violation) => {
    const flips = lacking(violation).map((scenario) => differences(choices, scenario.choices));
    if (flips.length === 0 || (isRefusedAnyway && isError(violation))) return violation;
    const fewest = Math.min(...flips.map(({ length }) => length));
    return dependingOn(violation, ...flips.filter(({ length }) => length === fewest).flat());
  });
  return withViolations(verdict, violations, (!verdict.admitted && lenient?.result?.results) || verdict.results);
}
