// Decides what counts as one thing to fix: a line, the items of one list, or a changed line that breaks several workloads.

import { groupBy, sortedUnique, unique } from '../base/collections.ts';
import type { Place } from '../base/origin.ts';
import { listed } from '../base/words.ts';
import {
  allFindings,
  type Diagnostic,
  diagnosticsOf,
  faultsOf,
  lackedSettings,
  placeKey,
  reworded,
} from './diagnose.ts';
import { deploymentKey } from './groups.ts';
import { type Reach, reachFinder, variantsOf } from './reach.ts';
import type { Finding, Related, Report } from './report.ts';

export interface RootCause {
  place: Place;
  /** Set when the place is a changed line that does its harm on other lines. */
  trigger?: Related;
  diagnostics: [Diagnostic, ...Diagnostic[]];
  findings: Finding[];
  reach: Reach;
}

const CONTAINER_LISTS: unknown[] = ['containers', 'initContainers', 'ephemeralContainers'];

/** The changed line that brings a fault about, when its own lines are as they were. */
function triggerOf({ findings }: Diagnostic): Related | undefined {
  if (findings.some(({ changed }) => changed)) return undefined;
  return findings.flatMap(({ related }) => related).find(({ changed }) => changed);
}

/** A variant that sets some of a block's values lacks what the defaults lack, and the defaults' edit reaches it too. */
function withDefaultsLines(faults: Diagnostic[], variants: ReadonlySet<string>): Diagnostic[] {
  if (variants.size === 0) return faults;
  const keyOf = ({ first }: Diagnostic): string =>
    [deploymentKey({ ...first, unit: '' }), first.container, first.severity, reworded(first, '')].join('\0');
  const defaults = groupBy(
    faults.filter(({ first }) => first.lacks && !variants.has(first.unit)),
    keyOf,
  );
  return faults.map((fault) => {
    const [counterpart] = (fault.first.lacks && variants.has(fault.first.unit) && defaults.get(keyOf(fault))) || [];
    const isCovered =
      counterpart && lackedSettings(fault).every((setting) => lackedSettings(counterpart).includes(setting));
    return isCovered ? { ...fault, first: counterpart.first } : fault;
  });
}

/** The same for the items of one list that break one rule in the same workloads, such as three hostPath volumes. */
function listKey(diagnostic: Diagnostic): string | Diagnostic {
  const { first, findings } = diagnostic;
  const { field = [], file, rule, severity, allowed } = first;
  const index = field.findLastIndex((step) => typeof step === 'number');
  const frame = reworded(first, '\0');
  if (!frame || index < 1 || CONTAINER_LISTS.includes(field[index - 1])) return diagnostic;
  return [
    file,
    rule,
    severity,
    allowed,
    frame,
    ...field.slice(0, index),
    ...sortedUnique(findings.map(deploymentKey)),
  ].join('\0');
}

/** `a b c, d`, for `a b c` and `a b d`. */
function joined(phrases: string[]): string {
  const [first = [], ...others] = phrases.map((phrase) => phrase.split(' '));
  const differs = first.findIndex((word, index) => others.some((other) => other[index] !== word));
  return listed(
    [first, ...others.map((words) => words.slice(Math.max(0, differs)))].map((words) => words.join(' ')),
    4,
  );
}

function withListsJoined(diagnostics: Diagnostic[]): Diagnostic[] {
  return [...groupBy(diagnostics, listKey).values()].map((items) => {
    const [{ first }] = items;
    if (items.length === 1) return items[0];
    const found = joined(unique(items.map((one) => one.first.found ?? '')));
    const message = reworded(first, `${found}; ${first.allowed}`) ?? first.message;
    return { first, message, findings: items.flatMap(({ findings }) => findings), implied: [] };
  });
}

/** Those on changed lines come first, then those that hit the most workloads. Those that one edit ends stay together. */
export function rootCauses(findings: readonly Finding[], report: Report): RootCause[] {
  const reachOf = reachFinder(report);
  const faults = withDefaultsLines(faultsOf(findings), variantsOf(report));
  const byChange = groupBy(faults, (fault) => {
    const line = fault.first.changed ? fault.first : triggerOf(fault);
    return line && placeKey(line);
  });
  const triggered = [...byChange.values()].flatMap((same) => {
    const [trigger] = same.flatMap((fault) => triggerOf(fault) ?? []);
    return trigger && reachOf(same.flatMap(allFindings)).workloads.length > 1 ? { trigger, same } : [];
  });
  const taken = new Set(triggered.flatMap(({ same }) => same));
  const placed = [
    ...triggered.flatMap(({ trigger, same }) =>
      withListsJoined(diagnosticsOf(same)).map((diagnostic) => ({ diagnostic, trigger })),
    ),
    ...withListsJoined(diagnosticsOf(faults.filter((one) => !taken.has(one)))).map((diagnostic) => ({
      diagnostic,
      trigger: undefined,
    })),
  ];
  const byLine = groupBy(placed, ({ diagnostic, trigger }) => placeKey(trigger ?? diagnostic.first));
  const causes = [...byLine.values()].map(([{ diagnostic, trigger }, ...others]): RootCause => {
    const diagnostics: RootCause['diagnostics'] = [diagnostic, ...others.map((one) => one.diagnostic)];
    const all = diagnostics.flatMap(allFindings);
    return { place: trigger ?? diagnostic.first, trigger, diagnostics, findings: all, reach: reachOf(all) };
  });
  const rank = ({ trigger, findings: all, reach }: RootCause): number =>
    (all.some(({ severity }) => severity === 'error') ? 0 : 4) +
    (reach.units.length === 0 && reach.variants.length > 0 ? 2 : 0) +
    (trigger || all.some(({ changed }) => changed) ? 0 : 1);
  const ordered = causes
    .map((cause) => ({ cause, rank: rank(cause) }))
    .sort((a, b) => a.rank - b.rank || b.cause.reach.workloads.length - a.cause.reach.workloads.length)
    .map(({ cause }) => cause);
  const editOf = (cause: RootCause): string | RootCause =>
    cause.findings[0]?.fixes.find(({ kind }) => kind === 'edit')?.diff ?? cause;
  return [...groupBy(ordered, editOf).values()].flat();
}
