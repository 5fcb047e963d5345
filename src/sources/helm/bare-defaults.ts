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

/** A variant's release stands for one of the defaults by its name or, if a value is part of that, by its template line. */
function hasSoundCounterpart(release: RenderedUnit, ofVariants: readonly RenderedUnit[]): boolean {
  const isSound = ({ output }: RenderedUnit): boolean => output.problems.every(({ code }) => code === 'needs-fetch');
  const namesakes = ofVariants.filter(({ definition }) => definition.id === release.definition.id);
  if (namesakes.length > 0) return namesakes.some(isSound);
  const line = lineOf(release);
  const neighbours = ofVariants.filter((one) => one.parent && lineOf(one) === line);
  return [...groupBy(neighbours, ({ top }) => top).values()].some((same) => same.every(isSound));
}

/** Whether it is a release of a chart's defaults whose problems another values file may explain. */
export function isIncompleteRelease({ parent, variant, output: { problems } }: RenderedUnit): boolean {
  return !!parent && !variant && problems.length > 0 && problems.every(({ code }) => FROM_EMPTY_VALUE.includes(code));
}

function isExcused(unit: RenderedUnit, ofVariants: readonly RenderedUnit[]): boolean {
  const { failure } = unit.output;
  if (!unit.parent)
    return failure?.code === 'missing-value' && ofVariants.some((one) => !one.parent && !one.output.failure);
  return isIncompleteRelease(unit) && hasSoundCounterpart(unit, ofVariants);
}

export function withDefaultsExcused(units: RenderedUnit[]): RenderedUnit[] {
  const variants = groupBy(
    units.filter(({ variant }) => variant),
    ({ family }) => family,
  );
  return units.map((unit) => {
    const { output } = unit;
    const ofVariants = output.problems.length > 0 && !unit.variant && variants.get(unit.family);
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
