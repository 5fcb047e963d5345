// Decides which chart of the repository stands for a dependency that is published from it.

import { groupBy, minBy, remember } from '../../base/collections.ts';
import { tolerant } from '../../base/errors.ts';
import { at, listAt, stringAt } from '../../base/json.ts';
import { isInRange } from '../../gotemplate/functions/versions.ts';
import { folderOf, nameOf, relativePath } from '../../tree/paths.ts';
import type { Tree } from '../../tree/tree.ts';
import { FileSource } from '../file-source.ts';
import { type Chart, textOf } from './chart.ts';

interface Neighbour {
  file: string;
  name: string;
  version: string;
}

const indexes = new WeakMap<Tree, Map<string, Neighbour[]>>();

function chartsIn(tree: Tree): Neighbour[] {
  const files = tree.files().filter((file) => nameOf(file) === 'Chart.yaml');
  return files.flatMap((file) => {
    const blob = tolerant(() => tree.read(file));
    const metadata = blob && tolerant(() => FileSource.local(tree).document(file, blob).value);
    const name = stringAt(metadata, 'name');
    // A wrapper often takes the name, and even the version, of the chart that it wraps.
    const isWrapper = listAt(metadata, 'dependencies').some((one) => stringAt(one, 'name') === name);
    return name && !isWrapper ? { file, name, version: textOf(at(metadata, 'version')) ?? '' } : [];
  });
}

/** The folder of the closest chart with that name and a version in the range. */
export function neighbourOf({ fileSource, folder }: Chart, name: string, range: string): string | undefined {
  const { tree } = fileSource;
  const namesakes = remember(indexes, tree, () => groupBy(chartsIn(tree), (one) => one.name)).get(name) ?? [];
  // Another version there would change the answer.
  for (const { file } of namesakes) fileSource.dependOn(file);
  const folders = namesakes.filter(({ version }) => isInRange(version, range)).map(({ file }) => folderOf(file));
  return minBy(
    folders.filter((one) => one !== folder),
    (one) => relativePath(folder, one).split('/').length,
  );
}
