// Loads a chart for the search, with every dependency that a switch could bring in.

import { InputError } from '../../../base/errors.ts';
import type { Path } from '../../../base/json.ts';
import type { RenderSession } from '../../session.ts';
import type { Chart, Dependency } from '../chart.ts';
import { resolveDependencies } from '../dependencies.ts';
import type { Release } from '../release.ts';
import { type ChartRequest, wantedRelease } from '../unit.ts';
import { mergeValues } from '../values.ts';
import { type Assignment, asValues } from './assignments.ts';

export interface OpenChart {
  release: Release;
  /** Those that are switched off, and are neither in the repository nor could be downloaded. */
  absent: Dependency[];
}

/** The value that switches a dependency on. `prefix` is where its parent's values are. */
export function switchingOn({ conditions: [condition], tags: [tag] }: Dependency, prefix: Path): Assignment[] {
  const path = condition ? [...prefix, ...condition.split('.')] : tag && ['tags', tag];
  return path ? [{ path, value: true, role: 'exact' }] : [];
}

export async function openChart(request: ChartRequest, session: RenderSession): Promise<OpenChart> {
  const { capabilities } = session.context;
  const wanted = await wantedRelease(request, session);
  const resolved = (on: Assignment[]): Promise<Chart> =>
    resolveDependencies(wanted.chart, mergeValues([...wanted.values, ...asValues(on, wanted.chart.defaults)]), session);
  let chart = await resolved([]);
  const on: Assignment[] = [];
  const absent: Dependency[] = [];
  for (const dependency of wanted.chart.dependencies) {
    if (chart.dependencies.includes(dependency)) continue;
    try {
      chart = await resolved([...on, ...switchingOn(dependency, [])]);
      on.push(...switchingOn(dependency, []));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      absent.push(dependency);
    }
  }
  return { release: { ...wanted, chart, capabilities }, absent };
}
