// Finds a HelmRelease's chart.

import { InputError } from '../../base/errors.ts';
import { at, listAt, type Path, stringAt } from '../../base/json.ts';
import type { Trace } from '../../base/origin.ts';
import type { ChartReference } from '../../host/download/access.ts';
import { Blob } from '../../tree/blob.ts';
import { joinPath, nameOf } from '../../tree/paths.ts';
import type { FileSource } from '../file-source.ts';
import { chartIn, sourcePath } from '../gitops/git-source.ts';
import { lineOf, needed, ownLine, type ReleaseObject } from '../gitops/release.ts';
import { type Chart, fetchChart, loadArchive, loadChart, textOf } from '../helm/chart.ts';
import { type ValuesSource, valuesFromFile } from '../helm/values.ts';
import type { RenderSession } from '../session.ts';
import type { Found } from '../unit.ts';
import { artifactReference, mirroredBy, openFluxSource } from './artifact.ts';
import { describeRef, findRef, readRef, type SourceRef } from './sources.ts';

export interface ReleaseChart {
  chart: Chart;
  /** From `valuesFiles`. */
  values: ValuesSource[];
}

export function chartSourceOf({ manifest: { value }, namespace }: Found): SourceRef {
  return readRef(at(value, 'spec', 'chartRef') ?? at(value, 'spec', 'chart', 'spec', 'sourceRef'), namespace);
}

function absent(ref: SourceRef, chart: string, entry: () => Trace): InputError {
  return new InputError(
    `needs chart ${chart} from ${describeRef(ref)}, which is not in the scan`,
    entry(),
    'unknown-value',
  );
}

/** A chart that cannot be had is the release's problem; a violation that an upgrade brings is the version's. */
async function remoteChart(
  reference: ChartReference,
  neededAt: () => Trace,
  version: () => Trace,
  { context: { fetcher } }: RenderSession,
): Promise<Chart> {
  await needed(neededAt, fetcher.chart(reference));
  return fetchChart(fetcher, reference, version);
}

/** `valuesFiles` take the place of the chart's own values.yaml. They start at `base` in `space`. */
function withValuesFiles(chart: Chart, owner: Found, spec: Path, fileSource: FileSource, base: string): ReleaseChart {
  const { value } = owner.manifest;
  const skipsMissing = at(value, ...spec, 'ignoreMissingValuesFiles') === true;
  const named: Path[] = [
    ...(stringAt(value, ...spec, 'valuesFile') ? [[...spec, 'valuesFile']] : []),
    ...[...listAt(value, ...spec, 'valuesFiles').keys()].map((index) => [...spec, 'valuesFiles', index]),
  ];
  const files = named
    .map((field) => ({ path: joinPath(base, sourcePath(stringAt(value, ...field))), namedAt: lineOf(owner, ...field) }))
    .filter(({ path }) => !skipsMissing || fileSource.read(path));
  const keepsDefaults = files.length === 0 || files[0]?.path === joinPath(chart.folder, 'values.yaml');
  const values = files
    .slice(keepsDefaults ? 1 : 0)
    .flatMap(({ path, namedAt }) => valuesFromFile(fileSource, path, namedAt));
  if (keepsDefaults) return { chart, values };
  return {
    chart: {
      ...chart,
      defaults: { ...chart.defaults, value: null },
      files: new Map(chart.files).set('values.yaml', new Blob('')),
    },
    values,
  };
}

/** @param spec where `owner` has the fields of a HelmChart. */
async function fromChartSpec(
  release: ReleaseObject,
  owner: Found,
  spec: Path,
  session: RenderSession,
): Promise<ReleaseChart> {
  const { value } = owner.manifest;
  const name = stringAt(value, ...spec, 'chart') ?? '';
  const version = textOf(at(value, ...spec, 'version'));
  const ref = readRef(at(value, ...spec, 'sourceRef'), owner.namespace);
  const entry = lineOf(owner, ...spec, version ? 'version' : 'chart');
  if (!name) throw new InputError('it names no chart; is it a patch that no kustomization applies?', entry());
  if (ref.kind === 'HelmRepository') {
    const repository = stringAt(findRef(release.catalog, ref)?.manifest.value, 'spec', 'url');
    const neededAt = ownLine(release, entry, lineOf(owner, ...spec, 'chart'), lineOf(release, 'spec', 'chartRef'));
    if (!repository) throw absent(ref, version ? `${name} ${version}` : name, neededAt);
    const reference = { repository, name, version: version === '*' ? undefined : version, byHelm: true };
    const chart = await remoteChart(reference, neededAt, entry, session);
    return withValuesFiles(chart, owner, spec, chart.fileSource, chart.folder);
  }
  const named = lineOf(owner, ...spec, 'chart');
  const { fileSource, folder } = await needed(
    ownLine(release, named),
    openFluxSource(release, ref, sourcePath(name), named, session),
  );
  const isArchive = fileSource.tree.typeOf(folder) === 'file';
  const chart = await (isArchive
    ? loadArchive(fileSource.require(folder, entry), folder, entry)
    : loadChart(fileSource, folder, entry));
  return withValuesFiles(chart, owner, spec, isArchive ? chart.fileSource : fileSource, isArchive ? chart.folder : '.');
}

/** The chart that a HelmRelease names, through `chart` or `chartRef`. */
export async function chartOf(release: ReleaseObject, session: RenderSession): Promise<ReleaseChart> {
  if (!at(release.manifest.value, 'spec', 'chartRef'))
    return fromChartSpec(release, release, ['spec', 'chart', 'spec'], session);
  const ref = chartSourceOf(release);
  const entry = ownLine(release, lineOf(release, 'spec', 'chartRef', 'name'));
  const source = findRef(release.catalog, ref);
  if (!source) throw absent(ref, ref.name, entry);
  if (ref.kind === 'HelmChart') return fromChartSpec(release, source, ['spec'], session);
  if (ref.kind !== 'OCIRepository' || mirroredBy(source, session)) {
    const { fileSource, folder } = await openFluxSource(release, ref, '.', entry, session);
    return { chart: await loadChart(fileSource, folder, entry), values: [] };
  }
  const { value } = source.manifest;
  const field = ['digest', 'semver', 'tag'].find((name) => at(value, 'spec', 'ref', name)) ?? 'tag';
  const line = lineOf(source, 'spec', 'ref', field);
  const artifact = artifactReference(source);
  const reference = chartIn(artifact);
  if (reference) return { chart: await remoteChart(reference, entry, line, session), values: [] };
  const archive = await needed(entry, session.context.fetcher.artifact(artifact));
  return { chart: await loadArchive(archive, nameOf(artifact.url), line), values: [] };
}
