// Decides which charts a kustomization asks for. Each of its three ways to ask is brought to the form of `helmCharts`.

import { type Json, listAt, objectAt, stringAt } from '../../base/json.ts';
import { routed, within } from '../../base/origin.ts';
import { joinPath } from '../../tree/paths.ts';
import type { Sourced } from '../../yaml/source.ts';
import type { Kustomization } from './layer.ts';

/** Today's names, and those of the field `helmChartInflationGenerator`. */
const OLDER_NAMES = new Map([
  ['name', 'chartName'],
  ['version', 'chartVersion'],
  ['repo', 'chartRepoUrl'],
  ['valuesFile', 'values'],
  ['valuesInline', 'valuesLocal'],
  ['namespace', 'releaseNamespace'],
]);

function fromOlderForm({ value, origin }: Sourced): Sourced {
  const written = objectAt(value);
  const renamed = [...OLDER_NAMES].map(([name, older]) => [name, written[older] ?? null]);
  return {
    value: { ...written, ...Object.fromEntries(renamed) },
    origin: routed((path) => ({
      origin,
      path: path.map((key, depth) => (depth === 0 && OLDER_NAMES.get(`${key}`)) || key),
    })),
  };
}

export function chartEntries({ spec, origin }: Kustomization): Sourced[] {
  const entries = (field: string): Sourced[] =>
    listAt(spec, field).map((value, index) => ({ value, origin: within(origin, field, index) }));
  return [...entries('helmCharts'), ...entries('helmChartInflationGenerator').map(fromOlderForm)];
}

/** The long form, which is listed under `generators`. */
export function isChartGenerator(config: Json): boolean {
  return stringAt(config, 'apiVersion') === 'builtin' && stringAt(config, 'kind') === 'HelmChartInflationGenerator';
}

export function chartHomeOf({ folder, spec }: Kustomization, entry: Json): string {
  const shared = isChartGenerator(entry) ? undefined : stringAt(spec, 'helmGlobals', 'chartHome');
  return joinPath(folder, stringAt(entry, 'chartHome') ?? shared ?? 'charts');
}
