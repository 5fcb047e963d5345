// Decides, in one pass over a tree's YAML, which deployers that read ConfigMaps and Secrets it uses.

import { remember } from '../base/collections.ts';
import { peekText, type Tree } from '../tree/tree.ts';

interface Mentions {
  flux: boolean;
  /** A field of k3s's HelmChart. */
  valuesSecrets: boolean;
}

const MENTION = /toolkit\.fluxcd\.io\/v|fluxcd\.controlplane\.io\/v|valuesSecrets:/;
const known = new WeakMap<Tree, Mentions>();

export function mentionsIn(tree: Tree): Mentions {
  return remember(known, tree, () => {
    const found = { flux: false, valuesSecrets: false };
    for (const file of tree.files()) {
      const text = /\.ya?ml$/i.test(file) ? peekText(tree, file) : '';
      if (!MENTION.test(text)) continue;
      // Flux needs those kinds already.
      if (text.includes('fluxcd.')) return { ...found, flux: true };
      found.valuesSecrets = true;
    }
    return found;
  });
}
