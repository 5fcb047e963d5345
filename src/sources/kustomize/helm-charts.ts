// Renders a kustomization's charts as `kustomize build --enable-helm` would, but with podgate's own tracing.

import { unique } from '../../base/collections.ts';
import { blamed, blamedLater, InputError, placed } from '../../base/errors.ts';
import { at, isObject, listAt, type Path, stringAt } from '../../base/json.ts';
import { type Trace, within } from '../../base/origin.ts';
import { joinPath } from '../../tree/paths.ts';
import { foreignHome, type Sourced } from '../../yaml/source.ts';
import { type Chart, fetchChart, loadChart, textOf } from '../helm/chart.ts';
import { capabilitiesWith } from '../helm/release.ts';
import { renderRelease } from '../helm/render.ts';
import { type ValuesSource, valuesFromFile, valuesFromText } from '../helm/values.ts';
import { withoutDocuments } from '../manifests/filter.ts';
import type { RenderSession } from '../session.ts';
import type { Capabilities } from '../unit.ts';
import { chartHomeOf } from './chart-entries.ts';
import type { Kustomization, RenderedObjects } from './layer.ts';
import { isRemote } from './remote.ts';

export async function inflateChart(
  kustomization: Kustomization,
  { value: entry, origin }: Sourced,
  session: RenderSession,
  imposed?: Capabilities,
): Promise<RenderedObjects> {
  const { fileSource, folder, spec } = kustomization;
  const line =
    (...path: Path) =>
    (): Trace =>
      origin.locate(path);
  const name = stringAt(entry, 'name') ?? '';
  const repository = stringAt(entry, 'repo');
  const version = textOf(at(entry, 'version'));
  const home = chartHomeOf(kustomization, entry);
  const local = [
    ...(repository && version ? [`${name}-${version}/${name}`] : []),
    ...(repository && version ? [] : [name]),
  ]
    .map((path) => joinPath(home, path))
    .find((path) => blamed(line('name'), () => fileSource.read(joinPath(path, 'Chart.yaml'))));
  if (!local && !repository)
    throw new InputError(`chart ${name} is not under ${home}, and names no repo`, line('name')());
  const chart: Chart = local
    ? await loadChart(fileSource, local, line('name'))
    : await fetchChart(session.context.fetcher, { repository: repository ?? '', name, version }, line('version'));
  const read = async (...path: Path): Promise<ValuesSource[]> => {
    const target = stringAt(entry, ...path);
    if (!target || !isRemote(target))
      return target ? valuesFromFile(fileSource, joinPath(folder, target), line(...path)) : [];
    return valuesFromText(
      foreignHome(target, line(...path)),
      await blamedLater(line(...path), session.context.fetcher.file(target)),
    );
  };
  const written = at(entry, 'valuesInline');
  const inline = isObject(written) ? [{ value: written, origin: within(origin, 'valuesInline') }] : [];
  const file = await read('valuesFile');
  const mode = inline.length > 0 ? stringAt(entry, 'valuesMerge') : undefined;
  // Under `merge` the file wins, and the chart's own values.yaml is that file when none is named.
  const winning =
    file.length === 0 && isObject(chart.defaults.value) ? [{ ...chart.defaults, value: chart.defaults.value }] : file;
  const values = mode === 'replace' ? inline : mode === 'merge' ? [...inline, ...winning] : [...file, ...inline];
  const additional = await Promise.all(
    [...listAt(entry, 'additionalValuesFiles').keys()].map((position) => read('additionalValuesFiles', position)),
  );
  const given = [...values, ...additional.flat()];
  // With no values of its own, a fix for a chart from elsewhere still needs a place to go.
  if (given.length === 0 && !local) given.push({ value: {}, origin: within(origin, 'valuesInline') });
  // Whoever builds it may pass on the cluster's versions, as Argo CD does.
  const cluster = session.context.capabilities;
  const own = capabilitiesWith(cluster, entry);
  const capabilities = imposed ?? { ...own, apiVersions: unique([...cluster.apiVersions, ...own.apiVersions]) };
  const release = {
    chart,
    name: stringAt(entry, 'releaseName') ?? 'release-name',
    namespace: stringAt(entry, 'namespace') ?? stringAt(spec, 'namespace') ?? session.context.namespace,
    values: given,
    capabilities,
  };
  const { text, manifests } = await renderRelease(release, session, (key) => `set ${key} under valuesInline`).catch(
    (error: unknown) => Promise.reject(placed(error, line('name'))),
  );
  const skipped = at(entry, 'skipHooks') === true ? /./ : at(entry, 'skipTests') === true ? /^test/ : undefined;
  const blob = skipped
    ? withoutDocuments(text, (value) => skipped.test(stringAt(value, 'metadata', 'annotations', 'helm.sh/hook') ?? ''))
    : text;
  return { blob, manifests };
}
