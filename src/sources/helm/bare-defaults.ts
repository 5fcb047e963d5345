// Excuses a chart whose defaults alone do not render, if it does render with one of its other values files.

import { groupBy } from '../../base/collections.ts';
import type { ProblemCode } from '../../base/reasons.ts';
import type { SetAside } from '../problem.ts';
import type { RenderedUnit } from '../rendered-unit.ts';

/** What an empty value does to a release's path, URL or version. */
const FROM_EMPTY_VALUE: readonly ProblemCode[] = ['invalid', 'missing-value', 'download-failed'];

function lineOf(unit: RenderedUnit): string {
  const { file, line } = unit.place();
  return `${file}:${line}`;
}

/**
 * The releases of the variants that stand for one of the defaults: by its name or, if a value is part of that, by its
 * template line. One list that renders without a problem excuses it.
 */
function counterpartsOf(release: RenderedUnit, ofVariants: readonly RenderedUnit[]): RenderedUnit[][] {
  const { problems } = release.output;
  if (!problems.every(({ code }) => FROM_EMPTY_VALUE.includes(code))) return [];
  const namesakes = ofVariants.filter(({ definition }) => definition.id === release.definition.id);
  if (namesakes.length > 0) return namesakes.map((one) => [one]);
  const line = lineOf(release);
  const neighbours = ofVariants.filter((one) => one.parent && lineOf(one) === line);
  return [...groupBy(neighbours, ({ top }) => top).values()];
}

/** Each unit of a chart's defaults that has a problem, with the units of that chart's variants. */
function faultyDefaults(units: readonly RenderedUnit[]): Map<RenderedUnit, RenderedUnit[]> {
  const variants = groupBy(
    units.filter(({ variant }) => variant),
    ({ family }) => family,
  );
  const faulty = units.filter(({ variant, output }) => !variant && output.problems.length > 0);
  return new Map(faulty.map((unit) => [unit, variants.get(unit.family) ?? []]));
}

/** Each faulty release of a chart's defaults, followed by the releases that decide whether it is excused. */
export function releasesWithCounterparts(units: readonly RenderedUnit[]): RenderedUnit[][] {
  return [...faultyDefaults(units)].flatMap(([unit, ofVariants]) =>
    unit.parent ? [[unit, ...counterpartsOf(unit, ofVariants).flat()]] : [],
  );
}

function isExcused(unit: RenderedUnit, ofVariants: readonly RenderedUnit[]): boolean {
  const isSound = ({ output }: RenderedUnit): boolean => output.problems.every(({ code }) => code === 'needs-fetch');
  return unit.parent
    ? counterpartsOf(unit, ofVariants).some((same) => same.every(isSound))
    : unit.output.failure?.code === 'missing-value' && ofVariants.some((one) => !one.parent && !one.output.failure);
}

export function withDefaultsExcused(units: RenderedUnit[]): RenderedUnit[] {
  const faulty = faultyDefaults(units);
  return units.map((unit) => {
    const { output } = unit;
    const ofVariants = faulty.get(unit);
    if (!ofVariants || !isExcused(unit, ofVariants)) return unit;
    const excused = output.problems.map(
      (problem): SetAside => ({
        ...problem,
        code: 'incomplete-defaults',
        reason: `it is judged only with its other values files: ${problem.reason}`,
      }),
    );
    return unit.with({ output: { ...output, problems: [], setAside: [...output.setAside, ...excused] } });
  });
}
