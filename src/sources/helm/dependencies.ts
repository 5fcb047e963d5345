// Completes a chart with its dependencies.

import { blamedLater, InputError } from '../../base/errors.ts';
import { at, type Json, type JsonObject, mergeDeep, objectAt } from '../../base/json.ts';
import { locate, type Trace } from '../../base/origin.ts';
import { joinPath } from '../../tree/paths.ts';
import type { RenderSession } from '../session.ts';
import { type Chart, type Dependency, fetchChart, loadChart, lockedVersion } from './chart.ts';
import { neighbourOf } from './neighbours.ts';
import { isUseOf } from './templates.ts';

/** What a dependency's conditions and tags decide, or undefined if they decide nothing and it is on. */
export function isSwitchedOn(dependency: Dependency, values: Json, tags: JsonObject): boolean | undefined {
  const flags = dependency.conditions.map((condition) => at(values, ...condition.split('.')));
  const decided = flags.find((flag) => typeof flag === 'boolean');
  if (decided !== undefined) return decided;
  const tagged = dependency.tags.map((tag) => at(tags, tag)).filter((flag) => typeof flag === 'boolean');
  return tagged.length > 0 ? tagged.includes(true) : undefined;
}

/** Off whatever the absent chart's own defaults say: those could still decide a condition that is unset here. */
function isSurelyOff(dependency: Dependency, values: Json, tags: JsonObject): boolean {
  const first = dependency.conditions.slice(0, 1);
  return isSwitchedOn({ ...dependency, conditions: first }, values, first.length ? {} : tags) === false;
}

async function obtain(chart: Chart, dependency: Dependency, session: RenderSession, depth: number): Promise<Chart> {
  const { name, repository, origin } = dependency;
  const entry = (): Trace => origin.locate(['version']);
  if (!repository) throw new InputError(`dependency ${name} is not under charts/ and names no repository`, entry());
  if (repository.startsWith('file://')) {
    const written = repository.slice('file://'.length);
    return loadChart(
      chart.fileSource,
      written.startsWith('/') ? written : joinPath(chart.folder, written),
      entry,
      depth,
    );
  }
  const locked = lockedVersion(chart, dependency);
  const version = locked?.version ?? dependency.version;
  const reference = { repository, name, version, byHelm: true };
  // Within a range, an upgrade changes only the lock.
  const versionLine = (): Trace => (locked && version !== dependency.version ? locate(locked) : entry());
  const { fetcher } = session.context;
  return blamedLater(entry, fetcher.chart(reference))
    .then(() => fetchChart(fetcher, reference, versionLine, depth))
    .catch((error: unknown) => {
      const isUnavailable = error instanceof InputError && ['needs-fetch', 'download-failed'].includes(error.code);
      const folder = isUnavailable && chart.fileSource.isLocal && neighbourOf(chart, name, version ?? '*');
      if (!folder) throw error;
      session.assumeOf(
        folder,
        'Dependencies that were not downloaded are taken to be the charts of their name and version here: %s.',
      );
      return loadChart(chart.fileSource.borrowed(), folder, entry, depth);
    });
}

/**
 * Completes a chart as `helm dependency build` would, in memory. A missing dependency that the values switch off
 * is not needed: helm would drop it whole, so it leaves the list instead.
 */
export async function resolveDependencies(
  chart: Chart,
  given: Json,
  session: RenderSession,
  rootTags?: JsonObject,
  depth = 1,
): Promise<Chart> {
  if (!chart.fileSource.isLocal && chart.version)
    session.useChart({ name: chart.name, version: chart.version, line: () => chart.home('Chart.yaml').trace(1) });
  if (chart.dependencies.length === 0 && chart.subcharts.length === 0) return chart;
  const values = mergeDeep(chart.defaults.value, given ?? {});
  const tags = rootTags ?? objectAt(values, 'tags');
  const subcharts = [...chart.subcharts];
  const dependencies: Dependency[] = [];
  for (const dependency of chart.dependencies) {
    // Two aliases of one chart may ask for different versions.
    const isVendored = chart.subcharts.some(({ name }) => name === dependency.name);
    if (!isVendored && !subcharts.some((subchart) => isUseOf(dependency, subchart))) {
      if (isSurelyOff(dependency, values, tags) && !dependency.repository?.startsWith('file://')) continue;
      const obtained = await obtain(chart, dependency, session, depth);
      if (!subcharts.some(({ name, version }) => name === obtained.name && version === obtained.version))
        subcharts.push(obtained);
    }
    dependencies.push(dependency);
  }
  const complete: Chart[] = [];
  for (const subchart of subcharts) {
    const keys = dependencies.filter(({ name }) => name === subchart.name).map(({ key }) => key);
    // Under two aliases the values differ, so nothing counts as switched off.
    const own = keys.length > 1 ? { ...subchart, defaults: { ...subchart.defaults, value: null } } : subchart;
    const passed = keys.length > 1 ? {} : objectAt(values, keys[0] ?? subchart.name);
    const resolved = await resolveDependencies(
      own,
      { global: objectAt(values, 'global'), ...passed },
      session,
      tags,
      depth + 1,
    );
    complete.push({ ...resolved, defaults: subchart.defaults });
  }
  return { ...chart, dependencies, subcharts: complete };
}
