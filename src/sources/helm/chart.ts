// Loads a chart from a folder or an archive.

import { lazy, remember } from '../../base/collections.ts';
import { blamed, InputError } from '../../base/errors.ts';
import { at, isObject, type Json, listAt, stringAt, stringsAt } from '../../base/json.ts';
import { type Address, type Place, type Plan, type Trace, within } from '../../base/origin.ts';
import { isInRange } from '../../gotemplate/functions/versions.ts';
import type { Fetcher } from '../../host/fetcher.ts';
import { Blob } from '../../tree/blob.ts';
import type { Matcher } from '../../tree/globs.ts';
import { joinPath } from '../../tree/paths.ts';
import type { Tree } from '../../tree/tree.ts';
import { requireContent } from '../../tree/unreadable.ts';
import type { Sourced, TextHome } from '../../yaml/source.ts';
import { FileSource } from '../file-source.ts';
import { helmIgnore } from './helmignore.ts';

export interface Dependency extends Sourced {
  name: string;
  /** Its key in the parent's values: the alias, else the name. */
  key: string;
  version: string | undefined;
  repository: string | undefined;
  conditions: string[];
  tags: string[];
}

export interface Chart {
  name: string;
  version: string | undefined;
  fileSource: FileSource;
  /** Within `fileSource`. */
  folder: string;
  /** Chart.yaml. */
  metadata: Sourced;
  /** values.yaml; its value is null if the file is empty or absent. */
  defaults: Sourced;
  /** The chart's own files by their path in it, without those under `charts/`. */
  files: ReadonlyMap<string, Blob>;
  dependencies: Dependency[];
  /** The charts under `charts/`; `resolveDependencies` adds the others. */
  subcharts: Chart[];
  home(file: string): TextHome;
}

const MAX_DEPTH = 20;
const NO_FILE = new Blob('');
const archives = new WeakMap<Blob, Tree>();

export function textOf(value: Json | undefined): string | undefined {
  return typeof value === 'number' || (typeof value === 'string' && value !== '') ? String(value) : undefined;
}

function dependenciesOf({ value, origin }: Sourced): Dependency[] {
  return listAt(value, 'dependencies').map((entry, index) => ({
    value: entry,
    origin: within(origin, 'dependencies', index),
    name: stringAt(entry, 'name') ?? '',
    key: stringAt(entry, 'alias') ?? stringAt(entry, 'name') ?? '',
    version: textOf(at(entry, 'version')),
    repository: stringAt(entry, 'repository'),
    conditions:
      stringAt(entry, 'condition')
        ?.split(',')
        .map((path) => path.trim()) ?? [],
    tags: stringsAt(entry, 'tags'),
  }));
}

export async function unpacked(archive: Blob, label: string, entry: () => Trace): Promise<Tree> {
  const { unpack } = await import('../../tree/archive.ts');
  return remember(archives, archive, () => blamed(entry, () => unpack(archive, label)));
}

/** Loads a packaged chart. Its lines are reported at `entry`. */
export async function loadArchive(archive: Blob, label: string, entry: () => Trace, depth = 0): Promise<Chart> {
  const tree = await unpacked(archive, label, entry);
  const folder = tree.list('.').find((name) => tree.read(`${name}/Chart.yaml`)) ?? '.';
  return loadChart(FileSource.foreign(tree, '', entry), folder, entry, depth, () => false);
}

export async function fetchChart(
  fetcher: Fetcher,
  reference: Parameters<Fetcher['chart']>[0],
  entry: () => Trace,
  depth = 0,
): Promise<Chart> {
  const archive = await fetcher.chart(reference).catch((error: unknown) => {
    throw error instanceof InputError ? error.at(entry()) : error;
  });
  return loadArchive(archive, reference.name, entry, depth);
}

/** The line of a parent chart that stands for a dependency: its version, which an upgrade changes. */
function dependencyEntry(parent: Pick<Chart, 'dependencies' | 'metadata'>, name: string): Trace {
  const declared = parent.dependencies.find((dependency) => dependency.name === name);
  return declared ? declared.origin.locate(['version']) : parent.metadata.origin.locate(['name']);
}

/** Undefined without a lock, and for one that Chart.yaml has moved away from, which would hide the upgrade. */
export function lockedVersion(chart: Chart, dependency: Dependency): (Address & { version: string }) | undefined {
  const file = ['Chart.lock', 'requirements.lock'].find((name) => chart.files.has(name));
  if (!file) return undefined;
  const lock = chart.fileSource.document(joinPath(chart.folder, file), chart.files.get(file) ?? NO_FILE);
  return dependenciesOf(lock).flatMap(({ name, version, origin }) =>
    name === dependency.name && version && isInRange(version, dependency.version ?? '*')
      ? { version, origin, path: ['version'] }
      : [],
  )[0];
}

/** Whether `helm dependency build` would download this very chart. One that is built from the repository may be stale. */
function isAskedFor(parent: Chart, { name, version = '' }: Chart): boolean {
  const declared = parent.dependencies.filter((dependency) => dependency.name === name);
  const fits = (dependency: Dependency): boolean =>
    !dependency.repository?.startsWith('file://') &&
    isInRange(version, lockedVersion(parent, dependency)?.version ?? dependency.version ?? '*');
  return declared.length === 0 || declared.some(fits);
}

async function loadVendored(parent: Chart, name: string, depth: number, isIgnored: Matcher): Promise<Chart[]> {
  const { fileSource } = parent;
  const path = joinPath(parent.folder, 'charts', name);
  const parentLine = (): Trace => parent.metadata.origin.locate(['name']);
  if (!name.endsWith('.tgz')) {
    const isIgnoredThere = (inner: string): boolean => isIgnored(`charts/${name}/${inner}`);
    const isChart = fileSource.tree.typeOf(path) === 'folder' && fileSource.tree.read(`${path}/Chart.yaml`);
    return isChart && !isIgnoredThere('') ? [await loadChart(fileSource, path, parentLine, depth, isIgnoredThere)] : [];
  }
  if (isIgnored(`charts/${name}`)) return [];
  let chart: Chart | undefined;
  const entry = (): Trace => dependencyEntry(parent, chart?.name ?? '');
  if (fileSource.tree.isTracked(path))
    chart = await loadArchive(fileSource.require(path, parentLine), path, entry, depth);
  else {
    // `helm dependency build` left it here, perhaps for another commit.
    const archive = fileSource.tree.read(path);
    chart = archive && (await loadArchive(archive, path, entry, depth));
    if (!chart || !isAskedFor(parent, chart)) return [];
    fileSource.dependOn(path);
  }
  return [chart];
}

/** What helm gives no meaning. Unless a template reads files, editing one of these changes nothing. */
const COMPANION =
  /^(?:(?:ci|tests?|unittests?|examples?|docs?)\/|values[-.].+\.ya?ml$|[^/]*\.md(?:\.gotmpl)?$|LICENSE|OWNERS)/;

function readFiles(fileSource: FileSource, folder: string, isIgnored: (path: string) => boolean): Map<string, Blob> {
  const { tree } = fileSource;
  const files = new Map<string, Blob>();
  const isSkipped = (path: string): boolean =>
    path === 'charts/' ||
    path === '.helmignore' ||
    (isIgnored(path) && (path.endsWith('/') || tree.entry(joinPath(tree.realPath(folder), path))?.type !== 'folder'));
  for (const path of tree.walk(folder, isSkipped)) {
    const blob = (COMPANION.test(path) ? tree : fileSource).read(joinPath(folder, path));
    if (blob && /^(?:templates\/|values\.yaml$)/.test(path)) requireContent(joinPath(folder, path), blob);
    if (blob) files.set(path, blob);
  }
  const readsFiles = [...files].some(([path, blob]) => !COMPANION.test(path) && blob.bytes.includes('.Files'));
  for (const path of readsFiles ? files.keys() : []) fileSource.dependOn(joinPath(folder, path));
  return files;
}

/** A fix may create the values.yaml that a chart lacks. */
function creatable({ value, origin }: Sourced): Sourced {
  const withHeader = (plan: Plan): Plan => ({
    ...plan,
    edits: plan.edits.map((edit) => ({ ...edit, header: "The chart's default values." })),
  });
  return {
    value,
    origin: { locate: (path) => origin.locate(path), rewrite: (changes) => origin.rewrite(changes).map(withHeader) },
  };
}

/**
 * Reads a chart and those under its `charts/`. `namedAt` is blamed when there is no chart in that folder.
 * @param inherited the top chart's .helmignore, which is the only one that helm reads.
 */
export async function loadChart(
  fileSource: FileSource,
  folder: string,
  namedAt: () => Place,
  depth = 0,
  inherited?: Matcher,
): Promise<Chart> {
  if (depth > MAX_DEPTH)
    throw new InputError(`chart dependencies nest over ${MAX_DEPTH} deep, or in a cycle`, namedAt());
  const chartFile = joinPath(folder, 'Chart.yaml');
  const metadata = fileSource.document(chartFile, fileSource.require(chartFile, namedAt));
  fileSource.claim(chartFile);
  const isIgnored = inherited ?? helmIgnore(fileSource.read(joinPath(folder, '.helmignore'))?.text);
  const files = readFiles(fileSource, folder, isIgnored);
  const home = (file: string): TextHome => fileSource.home(joinPath(folder, file));
  const read = (file: string): Sourced => fileSource.document(joinPath(folder, file), files.get(file) ?? NO_FILE);
  fileSource.dependOn(joinPath(folder, 'values.yaml'));
  // Helm reads the defaults itself; podgate needs them only for dependencies and for tracing.
  const defaults = lazy(() => (files.has('values.yaml') ? read('values.yaml') : creatable(read('values.yaml'))));
  const chart: Chart = {
    name: stringAt(metadata.value, 'name') ?? '',
    version: textOf(at(metadata.value, 'version')),
    fileSource,
    folder,
    metadata,
    defaults: {
      get value() {
        return defaults().value;
      },
      get origin() {
        return defaults().origin;
      },
    },
    files,
    dependencies: dependenciesOf(files.has('requirements.yaml') ? read('requirements.yaml') : metadata),
    subcharts: [],
    home,
  };
  if (!chart.name || !isObject(metadata.value))
    throw new InputError('Chart.yaml has no name', metadata.origin.locate([]));
  for (const name of isIgnored('charts/') ? [] : fileSource.tree.list(joinPath(folder, 'charts'))) {
    if (!/^[_.]/.test(name)) chart.subcharts.push(...(await loadVendored(chart, name, depth + 1, isIgnored)));
  }
  return chart;
}

/** Records the charts of the repository that a chart depends on, so that they count as inputs even if another is missing. */
export async function readLocalDependencies(
  { dependencies, fileSource, folder, subcharts }: Chart,
  depth = 1,
): Promise<void> {
  const local = dependencies.map(async ({ repository, origin }) => {
    if (!repository?.startsWith('file://')) return;
    const chart = await loadChart(
      fileSource,
      joinPath(folder, repository.slice('file://'.length)),
      () => origin.locate([]),
      depth,
    );
    await readLocalDependencies(chart, depth + 1);
  });
  await Promise.allSettled([...local, ...subcharts.map((one) => readLocalDependencies(one, depth + 1))]);
}
