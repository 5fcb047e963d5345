import { lazy, remember } from '../base/collections.ts';
import { tolerant } from '../base/errors.ts';
import type { Matcher } from '../tree/globs.ts';
import { ancestorsOf, folderOf, isUnder, joinPath, nameOf } from '../tree/paths.ts';
import type { Tree } from '../tree/tree.ts';
import { KUSTOMIZATION_NAMES } from './kustomize/fields.ts';
import { mapKustomizations } from './kustomize/roots.ts';

/** The files of a tree, sorted by how they are deployed. Releases may later claim some of them. */
export interface Discovery {
  manifests: { file: string; mayBePatch: boolean }[];
  kustomizations: string[];
  /** Folders. */
  charts: string[];
  /** Components that no kustomization uses. */
  components: string[];
  /** Why each other YAML or JSON file is no unit. */
  others: Map<string, string>;
  usesFlux: boolean;
}

const DATA_FILE = /\.(?:ya?ml|json)$/i;
/** Not `crds/`: helm applies those files as they are, so they are manifests like any other. */
const CHART_PARTS = /^(?:templates\/|charts\/|ci\/|Chart\.yaml$|requirements\.yaml$|values[^/]*$)/;

/** The text of a file, or nothing when it cannot be read: whichever unit needs the file will say why. */
export function peekText(tree: Tree, path: string): string {
  return tolerant(() => tree.read(path)?.text) ?? '';
}

/** Undefined for a link that leaves the tree, which is a problem to report, not a file to pass over. */
function resolve(tree: Tree, path: string): string | undefined {
  return tolerant(() => (tree.typeOf(path) === 'file' ? tree.realPath(path) : ''));
}

/** Tells which chart a file is part of: the files that helm gives a meaning, and those that a template reads. */
function chartOwnership(
  tree: Tree,
  files: readonly string[],
  charts: ReadonlySet<string>,
): (file: string) => string | undefined {
  const templates = lazy(() => files.filter((file) => /(?:^|\/)templates\//.test(file)));
  const readers = new Map<string, string>();
  const readsFiles = (chart: string, name: string): boolean => {
    const own = (): string[] => templates().filter((file) => isUnder(file, joinPath(chart, 'templates')));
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
      return CHART_PARTS.test(inside) || readsFiles(folder, inside.replace(/\/.*/, '/'));
    });
}

export function discover(tree: Tree, isExcluded: Matcher): Discovery {
  const files = tree.files();
  const listed = new Set(files);
  const wanted = files.filter((file) => DATA_FILE.test(file) || nameOf(file) === 'Kustomization');
  const targets = new Map(wanted.map((file) => [file, resolve(tree, file)]));
  const present = wanted.filter((file) => targets.get(file) !== '');
  const chartFolders = new Set(present.filter((file) => nameOf(file) === 'Chart.yaml').map(folderOf));
  const ownerOf = chartOwnership(tree, files, chartFolders);
  const isKustomization = (file: string): boolean =>
    KUSTOMIZATION_NAMES.includes(nameOf(file)) &&
    !ownerOf(file) &&
    !/^apiVersion:\s*["']?kustomize\.toolkit/m.test(peekText(tree, file));
  const kustomizations = new Set(present.filter(isKustomization));
  const graph = mapKustomizations(tree, [...kustomizations]);
  const kustomizeFolders = new Set([...kustomizations].map(folderOf));
  const found: Discovery = {
    manifests: [],
    kustomizations: [],
    charts: [],
    components: [],
    others: new Map(),
    usesFlux: false,
  };
  for (const file of present) {
    const chart = ownerOf(file);
    const user = graph.users.get(file);
    const target = targets.get(file);
    const isChart = chart !== undefined && file === joinPath(chart, 'Chart.yaml');
    const isAlias =
      target !== undefined &&
      target !== file &&
      listed.has(target) &&
      DATA_FILE.test(target) &&
      !isChart &&
      !kustomizations.has(file);
    found.usesFlux ||=
      !file.endsWith('.json') && /toolkit\.fluxcd\.io\/v|fluxcd\.controlplane\.io\/v/.test(peekText(tree, file));
    if (isExcluded(file)) found.others.set(file, 'excluded');
    else if (isChart) found.charts.push(chart);
    else if (chart !== undefined) found.others.set(file, `part of the chart ${chart}`);
    else if (graph.roots.has(file)) found.kustomizations.push(file);
    else if (user) found.others.set(file, `used by ${user}`);
    else if (kustomizations.has(file)) found.components.push(file);
    else if (isAlias) found.others.set(file, `a link to ${target}`);
    else
      found.manifests.push({
        file,
        mayBePatch: /patch/i.test(file) || ancestorsOf(file).some((folder) => kustomizeFolders.has(folder)),
      });
  }
  return found;
}
