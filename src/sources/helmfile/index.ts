// Decides which files are helmfiles. Each is a unit that yields its releases.

import { folderOf, nameOf } from '../../tree/paths.ts';
import { peekText, type Tree } from '../../tree/tree.ts';
import { defineUnit } from '../session.ts';
import { type Discovered, type Source, WAVES } from '../source.ts';
import type { Unit } from '../unit.ts';

const YAML = /\.ya?ml(?:\.gotmpl)?$/;
const DEFAULT_NAME = /^helmfile\.ya?ml(?:\.gotmpl)?$/;
const OWN_KEY = /^(?:repositories|helmDefaults|bases|environments):/m;

/** One that is given to `helmfile -f` may have any name. Helmwave's file looks alike, and names a project. */
function isHelmfile(tree: Tree, file: string): boolean {
  if (DEFAULT_NAME.test(nameOf(file)) || nameOf(folderOf(file)) === 'helmfile.d')
    return /^(?:releases|helmfiles|bases):|^\{\{/m.test(peekText(tree, file));
  const text = peekText(tree, file);
  if (!text.includes('releases:') && !text.includes('helmfiles:')) return false;
  if (/^(?:kind|project):/m.test(text) || file.includes('helmwave')) return false;
  return (
    /^helmfiles:/m.test(text) ||
    (/^releases:/m.test(text) && /\bchart:/.test(text) && (OWN_KEY.test(text) || file.includes('helmfile')))
  );
}

function helmfileUnit(file: string): Unit {
  return defineUnit({ id: file, type: 'release', place: () => ({ file, line: 1 }) }, async (session) => {
    await (await import('./helmfile.ts')).yieldReleases(file, session);
    return [];
  });
}

export const helmfileSource: Source = {
  discover({ revision: { tree }, settings, files }) {
    const templates = tree.files().filter((file) => file.endsWith('.gotmpl'));
    const found: Discovered = { candidates: [], taken: new Map() };
    for (const file of [...files, ...templates]) {
      if (!YAML.test(file) || !isHelmfile(tree, file)) continue;
      found.taken.set(file, undefined);
      if (!settings.isExcluded(file)) found.candidates.push({ unit: helmfileUnit(file), wave: WAVES.manifests });
    }
    return found;
  },
};
