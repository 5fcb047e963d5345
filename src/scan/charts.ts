import { resolve } from 'node:path';
import { groupBy } from '../base/collections.ts';
import { UsageError } from '../base/errors.ts';
import { assign, objectAt } from '../base/json.ts';
import { routed } from '../base/origin.ts';
import type { ChartSettings } from '../config/config.ts';
import { readBlob } from '../host/disk.ts';
import { type ChartRequest, variantFiles, variantOf } from '../sources/chart-unit.ts';
import { blamed } from '../sources/file-source.ts';
import { parseValuesPath, type ValuesSource, valuesFromSet, valuesFromText } from '../sources/helm/values.ts';
import type { Matcher } from '../tree/globs.ts';
import { isUnder, joinPath, nameOf, normalizePath } from '../tree/paths.ts';
import { fileHome } from '../yaml/source.ts';
import { asUsage, type Invocation, type Side, typedPath } from './invocation.ts';

/** `--values` and `--set`. A file of the repository is read from each side; one outside it, from the disk. */
function fromFlags(invocation: Invocation, { tree, isBase }: Side): Pick<ChartRequest, 'files' | 'values'> {
  const { values = [], set = [] } = invocation.options;
  const files = values.flatMap((typed): ChartRequest['files'] => {
    const path = typedPath(invocation, typed);
    if (path === undefined) {
      const home = { ...fileHome(normalizePath(typed)), rewrite: () => [] };
      return asUsage(() => valuesFromText(home, readBlob(resolve(invocation.cwd, typed), typed)));
    }
    if (asUsage(() => tree.read(path))) return [{ path }];
    if (isBase) return [];
    throw new UsageError(`--values: ${typed} does not exist`);
  });
  return { files, values: set.flatMap((text) => asUsage(() => valuesFromSet(text))) };
}

function fromConfig({ config: { origin } }: Side, chart: ChartSettings, index: number): ChartRequest {
  const base = ['charts', index];
  const values = Object.entries(chart.set ?? {}).map(([key, value]): ValuesSource => {
    const path = asUsage(() =>
      blamed(
        () => origin.locate([...base, 'set', key]),
        () => parseValuesPath(key),
      ),
    );
    const own = routed((asked) => ({
      origin,
      path: [
        ...base,
        'set',
        ...(asked.length < path.length || path.some((part, depth) => part !== asked[depth])
          ? [asked.join('.')]
          : [key, ...asked.slice(path.length)]),
      ],
    }));
    return { value: objectAt(assign({}, path, value)), origin: own };
  });
  const files = (chart.values ?? []).map((path, position) => ({
    path: normalizePath(path),
    namedAt: origin.locate([...base, 'values', position]),
  }));
  return {
    folder: normalizePath(chart.path),
    release: chart.release,
    namespace: chart.namespace,
    files,
    values,
    namedAt: origin.locate([...base, 'path']),
  };
}

/** Each way in which the repository's charts are rendered on their own: as configured, else by default and by variant. */
export function chartRequests(
  invocation: Invocation,
  side: Side,
  found: readonly string[],
  isExcluded: Matcher,
): ChartRequest[] {
  const flags = fromFlags(invocation, side);
  const entries = (side.config.settings.charts ?? []).map((chart, index) => fromConfig(side, chart, index));
  const byFolder = groupBy(
    entries.filter(({ folder }) => !isExcluded(joinPath(folder, 'Chart.yaml'))),
    ({ folder }) => folder,
  );
  const configured = [...byFolder.values()].flatMap((same) =>
    same.map((request) => {
      const last = request.files.findLast((file) => 'path' in file)?.path;
      const label = [request.namespace, request.release].filter(Boolean).join('/') || (last && nameOf(last));
      return same.length > 1 ? { ...request, label } : request;
    }),
  );
  const isGiven = (folder: string): boolean =>
    flags.files.length + flags.values.length > 0 &&
    invocation.paths.some((path) => isUnder(folder, path) || isUnder(path, folder));
  const triesVariants = invocation.options.variants ?? invocation.policy.settings.variants ?? true;
  const plain = found
    .filter((folder) => !byFolder.has(folder))
    .flatMap((folder): ChartRequest[] => {
      const variants =
        triesVariants && !isGiven(folder) ? variantFiles(side.tree, folder).filter((file) => !isExcluded(file)) : [];
      return [{ folder, files: [], values: [] }, ...variants.map((file) => variantOf(folder, file))];
    });
  return [...configured, ...plain].map((request) =>
    isGiven(request.folder)
      ? { ...request, files: [...request.files, ...request.values, ...flags.files], values: flags.values }
      : request,
  );
}
