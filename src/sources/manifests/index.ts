// Takes the files that no other source does.

import { tolerant } from '../../base/errors.ts';
import { ancestorsOf, folderOf, isDataFile } from '../../tree/paths.ts';
import { isKustomization } from '../kustomize/index.ts';
import { type Discovered, type Source, WAVES } from '../source.ts';
import { isAssertionFile } from './assertions.ts';
import { manifestUnit } from './unit.ts';

/** Takes every file that is left, as `kubectl apply` would read it. */
export const manifestSource: Source = {
  discover({ revision: { tree }, settings, files }) {
    const listed = new Set(tree.files());
    const kustomizeFolders = new Set(
      tree
        .files()
        .filter((file) => isKustomization(tree, file))
        .map(folderOf),
    );
    const found: Discovered = { candidates: [], taken: new Map() };
    for (const file of files) {
      const target = tolerant(() => tree.realPath(file)) ?? file;
      const isAlias = target !== file && listed.has(target) && isDataFile(target);
      found.taken.set(file, isAlias ? { code: 'alias', reason: `a link to ${target}` } : undefined);
      if (isAlias || settings.isExcluded(file)) continue;
      const mayBePatch = /patch/i.test(file) || ancestorsOf(file).some((folder) => kustomizeFolders.has(folder));
      found.candidates.push({
        unit: manifestUnit(file, {
          mayBePatch,
          isAssertion: isAssertionFile(tree, file),
          isNamed: settings.named.has(file),
        }),
        wave: WAVES.manifests,
      });
    }
    return found;
  },
};
