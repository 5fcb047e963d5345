import { tolerant } from '../../base/errors.ts';
import { stringAt } from '../../base/json.ts';
import { folderOf, joinPath } from '../../tree/paths.ts';
import type { Tree } from '../../tree/tree.ts';
import { FileSource } from '../file-source.ts';
import { isInline, kustomizationIn, referencesOf } from './fields.ts';
import { readKustomization } from './layer.ts';
import { isRemote } from './remote.ts';

export interface KustomizationGraph {
  /** The kustomizations to build. */
  roots: Set<string>;
  /** For each file or kustomization that one uses, one such user. */
  users: Map<string, string>;
}

/** What cannot be read counts as using nothing; building it will say why. */
function usesOf(tree: Tree, file: string): { isComponent: boolean; uses: string[] } {
  const folder = folderOf(file);
  const spec = tolerant(() => readKustomization(FileSource.local(tree), folder))?.spec ?? {};
  const uses = referencesOf(spec).flatMap(({ target }) => {
    const path = joinPath(folder, target);
    const resolved = (): string | undefined =>
      tree.typeOf(path) === 'folder' ? kustomizationIn(tree, tree.realPath(path)) : tree.realPath(path);
    return isRemote(target) || isInline(target) ? [] : (tolerant(resolved) ?? path);
  });
  return { isComponent: stringAt(spec, 'kind') === 'Component', uses };
}

/** A root is a kustomization that no other uses. One member of each cycle becomes a root too, so that its build reports it. */
export function mapKustomizations(tree: Tree, files: string[]): KustomizationGraph {
  const nodes = new Map(files.map((file) => [file, usesOf(tree, file)]));
  const users = new Map([...nodes].flatMap(([file, { uses }]) => uses.map((used) => [used, file] as const)));
  const reached = new Set<string>();
  const reach = (start: string): void => {
    const pending = [start];
    for (const file of pending) {
      if (!reached.has(file)) pending.push(...(nodes.get(file)?.uses ?? []));
      reached.add(file);
    }
  };
  const unused = files.filter((file) => !users.has(file));
  const roots = new Set(unused.filter((file) => !nodes.get(file)?.isComponent));
  for (const file of unused) reach(file);
  for (const file of files.filter((one) => !reached.has(one))) {
    if (reached.has(file)) continue;
    // Going up from anything unreached ends in the cycle that hides it.
    const seen = new Set<string>();
    let member = file;
    for (; !seen.has(member); member = users.get(member) ?? member) seen.add(member);
    roots.add(member);
    reach(member);
  }
  return { roots, users };
}
