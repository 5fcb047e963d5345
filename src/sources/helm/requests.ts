// Decides in which ways each chart of the repository is rendered.

import { groupBy } from '../../base/collections.ts';
import { asUsage, blamed } from '../../base/errors.ts';
import { assign, objectAt } from '../../base/json.ts';
import { routed } from '../../base/origin.ts';
import type { ChartSettings, Config } from '../../config/config.ts';
import type { Settings } from '../../config/settings.ts';
import { isUnder, joinPath, nameOf, normalizePath } from '../../tree/paths.ts';
import type { Tree } from '../../tree/tree.ts';
import { fileHome } from '../../yaml/source.ts';
import type { Revision } from '../source.ts';
import { registeredFiles } from './openshift-values.ts';
import { type ChartRequest, variantFiles, variantOf } from './unit.ts';
import { parseValuesPath, type ValuesSource, valuesFromSet, valuesFromText } from './values.ts';

/** `--values` and `--set`. A file of the repository is read from each revision, and may be absent from the base. */
function fromFlags({ values, set }: Settings, tree: Tree): Pick<ChartRequest, 'files' | 'values'> {
  const files = values.flatMap(({ path, outside }): ChartRequest['files'] => {
    if (outside) return asUsage(() => valuesFromText({ ...fileHome(path), rewrite: () => [] }, outside));
    return asUsage(() => tree.read(path)) ? [{ path }] : [];
  });
  return { files, values: set.flatMap((text) => asUsage(() => valuesFromSet(text))) };
}

function fromConfig({ origin }: Config, chart: ChartSettings, index: number): ChartRequest {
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
    clusters: chart.clusters,
    files,
    values,
    namedAt: origin.locate([...base, 'path']),
  };
}

/** Each way in which the repository's charts are rendered on their own: as configured, else by default and by variant. */
export function chartRequests(
  { tree, config }: Revision,
  settings: Settings,
  found: readonly string[],
): ChartRequest[] {
  const { isExcluded } = settings;
  const flags = fromFlags(settings, tree);
  const entries = (config.settings.charts ?? []).map((chart, index) => fromConfig(config, chart, index));
  const byFolder = groupBy(
    entries.filter(({ folder }) => !isExcluded(joinPath(folder, 'Chart.yaml'))),
    ({ folder }) => folder,
  );
  const configured = [...byFolder.values()].flatMap((same) =>
    same.map((request) => {
      const last = request.files.findLast((file) => 'path' in file)?.path;
      const label =
        [request.namespace, request.release].filter(Boolean).join('/') ||
        (last && nameOf(last)) ||
        request.clusters?.join(', ');
      return same.length > 1 ? { ...request, label } : request;
    }),
  );
  const isGiven = (folder: string): boolean =>
    flags.files.length + flags.values.length > 0 &&
    settings.paths.some((path) => isUnder(folder, path) || isUnder(path, folder));
  const plain = found
    .filter((folder) => !byFolder.has(folder))
    .flatMap((folder): ChartRequest[] => {
      const variants =
        settings.variants && !isGiven(folder)
          ? variantFiles(tree, folder).filter(
              (file) => !isExcluded(file) && !registeredFiles(config, folder).includes(file),
            )
          : [];
      return [
        { folder, files: [], values: [], standsAlone: !isGiven(folder) },
        ...variants.map((file) => variantOf(folder, file)),
      ];
    });
  return [...configured, ...plain].map((request) =>
    isGiven(request.folder)
      ? { ...request, files: [...request.files, ...request.values, ...flags.files], values: flags.values }
      : request,
  );
}
