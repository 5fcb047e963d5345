// Decides which files are Timoni bundles. Each is a unit that yields its instances.

import { groupBy } from '../../base/collections.ts';
import { folderOf, nameOf } from '../../tree/paths.ts';
import { peekText } from '../../tree/tree.ts';
import { defineUnit } from '../session.ts';
import { type Discovered, type Source, WAVES } from '../source.ts';
import type { Unit } from '../unit.ts';

const BUNDLE = /^\s{0,2}"?bundle"?:/m;
const WHOLE = /\bapiVersion"?:\s*["']?v1alpha1\b/;

/** @param parts files that add to it, such as one with its secrets. */
function bundleUnit(file: string, parts: string[]): Unit {
  return defineUnit({ id: file, type: 'release', place: () => ({ file, line: 1 }) }, async (session) => {
    await (await import('./bundle.ts')).yieldInstances(file, parts, session);
    return [];
  });
}

export const timoniSource: Source = {
  discover({ revision: { tree }, settings, files }) {
    const written = [
      ...tree.files().filter((file) => file.endsWith('.cue') && !file.includes('cue.mod/')),
      ...files.filter((file) => /bundle/i.test(nameOf(file))),
    ].filter((file) => BUNDLE.test(peekText(tree, file)) && /\binstances"?:/.test(peekText(tree, file)));
    const found: Discovered = { candidates: [], taken: new Map() };
    for (const together of groupBy(written, folderOf).values()) {
      const bundles = together.filter((file) => WHOLE.test(peekText(tree, file)));
      // With several bundles in a folder, only the command line says which one a part belongs to.
      const parts =
        bundles.length === 1 ? together.filter((file) => !bundles.includes(file) && !settings.isExcluded(file)) : [];
      for (const part of parts)
        found.taken.set(part, { code: 'part-of-unit', reason: `part of the bundle ${bundles[0]}` });
      for (const file of bundles) {
        found.taken.set(file, undefined);
        if (!settings.isExcluded(file)) found.candidates.push({ unit: bundleUnit(file, parts), wave: WAVES.manifests });
      }
    }
    return found;
  },
};
