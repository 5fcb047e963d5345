// Finds charts, and the files that belong to them.

import { groupBy, lazy, remember } from '../../base/collections.ts';
import { ancestorsOf, folderOf, isDataFile, joinPath, nameOf } from '../../tree/paths.ts';
import { peekText, type Tree } from '../../tree/tree.ts';
import { type Discovered, type Source, WAVES } from '../source.ts';
import { helmIgnore } from './helmignore.ts';
import { chartRequests } from './requests.ts';
import { chartUnit } from './unit.ts';

/** Not `crds/`: helm applies those files as they are, so they are manifests like any other. */
const CHART_PARTS = /^(?:templates\/|charts\/|ci\/|Chart\.yaml$|requirements\.yaml$|values[^/]*$)/;

/** Tells which chart a file is part of: the files that helm gives a meaning, and those that a template reads. */
function chartOwnership(
  tree: Tree,
  files: readonly string[],
  charts: ReadonlySet<string>,
): (file: string) => string | undefined {
  const templates = lazy(() => {
    const owners = (file: string): string[] => ancestorsOf(file).filter((folder) => nameOf(folder) === 'templates');
    return groupBy(
      files.flatMap((file) => (file.includes('templates/') ? owners(file).map((folder) => ({ file, folder })) : [])),
      ({ folder }) => folder,
    );
  });
  const readers = new Map<string, string>();
  const readsFiles = (chart: string, name: string): boolean => {
    const own = (): string[] => (templates().get(joinPath(chart, 'templates')) ?? []).map(({ file }) => file);
    const text = remember(readers, chart, () =>
      own()
        .map((file) => peekText(tree, file))
        .filter((source) => source.includes('.Files'))
        .join('\n'),
    );
    return text.includes(name);
  };
  return (file) =>
    ancestorsOf(file).findLast((folder) => {
      if (!charts.has(folder)) return false;
      const inside = folder === '.' ? file : file.slice(folder.length + 1);
      return CHART_PARTS.test(inside) || !isDataFile(file) || readsFiles(folder, inside.replace(/\/.*/, '/'));
    });
}

/** Charts that render Applications or Flux objects go before the others, which they may claim. */
function foldersOfReleases(tree: Tree): Set<string> {
  const declaresReleases = (file: string): boolean =>
    /(?:^|\/)templates\/.*\.ya?ml$/.test(file) &&
    /argoproj\.io\/v1alpha1|toolkit\.fluxcd\.io/.test(peekText(tree, file));
  return new Set(tree.files().filter(declaresReleases).flatMap(ancestorsOf));
}

export const helmSource: Source = {
  discover({ revision, settings, files }) {
    const { tree } = revision;
    const charts = new Set(files.filter((file) => nameOf(file) === 'Chart.yaml').map(folderOf));
    const ownerOf = chartOwnership(tree, tree.files(), charts);
    const taken: Discovered['taken'] = new Map();
    const roots: string[] = [];
    for (const file of charts.size > 0 ? files : []) {
      const chart = ownerOf(file);
      if (chart === undefined) continue;
      const isRoot = file === joinPath(chart, 'Chart.yaml');
      taken.set(file, isRoot ? undefined : { code: 'part-of-unit', reason: `part of the chart ${chart}` });
      if (isRoot && !settings.isExcluded(file)) roots.push(chart);
    }
    const releaseFolders = foldersOfReleases(tree);
    const requests = chartRequests(revision, settings, roots);
    const candidates = requests.map((request) => {
      const yieldsReleases = releaseFolders.has(joinPath(request.folder, 'templates'));
      return { unit: chartUnit(request), wave: yieldsReleases ? WAVES.chartsOfReleases : WAVES.charts };
    });
    // A subchart is a unit only if no render of the chart around it stands for it.
    const subcharts = [...charts].flatMap((folder) => {
      const file = joinPath(folder, 'Chart.yaml');
      const parent = folderOf(folderOf(folder));
      const isSubchart = nameOf(folderOf(folder)) === 'charts' && !/^[_.]/.test(nameOf(folder));
      if (!isSubchart) return [];
      const isIgnored = helmIgnore(peekText(tree, joinPath(parent, '.helmignore')));
      const isLeftOut = ['charts/', `charts/${nameOf(folder)}/`].some((path) => isIgnored(path));
      const isEverywhere = requests.some((one) => one.folder === parent && !one.clusters);
      const isUnit = requests.some((one) => one.folder === folder) || settings.isExcluded(file);
      return isEverywhere && !isLeftOut && !isUnit
        ? { unit: chartUnit({ folder, files: [], values: [] }), wave: WAVES.bases }
        : [];
    });
    return { candidates: [...candidates, ...subcharts], taken };
  },
};
