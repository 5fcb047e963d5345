import { nameOf } from '../../tree/paths.ts';
import { peekText, type Tree } from '../../tree/tree.ts';
import { usesFlux } from '../flux/index.ts';
import { type Discovered, type Source, WAVES } from '../source.ts';
import { KUSTOMIZATION_NAMES } from './fields.ts';
import { mapKustomizations } from './roots.ts';
import { kustomizationUnit } from './unit.ts';

/** Flux's Kustomization objects are often saved under the same name. */
export function isKustomization(tree: Tree, file: string): boolean {
  return (
    KUSTOMIZATION_NAMES.includes(nameOf(file)) && !/^apiVersion:\s*["']?kustomize\.toolkit/m.test(peekText(tree, file))
  );
}

export const kustomizeSource: Source = {
  discover({ revision: { tree }, settings, files }) {
    const kustomizations = new Set(files.filter((file) => isKustomization(tree, file)));
    const { roots, users } = mapKustomizations(tree, [...kustomizations]);
    const taken: Discovered['taken'] = new Map();
    for (const file of files) {
      const user = users.get(file);
      if (roots.has(file)) taken.set(file, undefined);
      else if (user) taken.set(file, { code: 'part-of-unit', reason: `used by ${user}` });
      else if (kustomizations.has(file))
        taken.set(file, { code: 'unused-component', reason: 'no kustomization or release uses this Component' });
    }
    const candidates = files
      .filter((file) => roots.has(file) && !settings.isExcluded(file))
      .map((file) => ({
        unit: kustomizationUnit(file),
        wave: WAVES.kustomizations + (usesFlux(tree) ? file.split('/').length : 0),
      }));
    return { candidates, taken };
  },
};
