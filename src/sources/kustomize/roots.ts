// Decides which kustomizations use which files, without building any.

import { groupBy } from '../../base/collections.ts';
import { tolerant } from '../../base/errors.ts';
import { stringAt } from '../../base/json.ts';
import { folderOf, joinPath } from '../../tree/paths.ts';
import type { Tree } from '../../tree/tree.ts';
import { FileSource } from '../file-source.ts';
import { isInline, kustomizationIn, type ReferenceRole, referencesOf } from './fields.ts';
import { readKustomization } from './layer.ts';
import { isRemote } from './remote.ts';

export interface KustomizationNode {
  isComponent: boolean;
  namespace: string | undefined;
  uses: { file: string; role: ReferenceRole }[];
}

export interface KustomizationGraph {
  nodes: ReadonlyMap<string, KustomizationNode>;
  /** Those that no other uses. */
  roots: Set<string>;
  /** For each file or kustomization that one uses, all its users. */
  users: Map<string, { user: string; role: ReferenceRole }[]>;
}

/** What cannot be read counts as using nothing; building it will say why. */
function nodeOf(tree: Tree, file: string): KustomizationNode {
  const folder = folderOf(file);
  const spec = tolerant(() => readKustomization(FileSource.local(tree), folder))?.spec ?? {};
  const uses = referencesOf(spec).flatMap(({ target, role }) => {
    const path = joinPath(folder, target);
    const resolved = (): string | undefined =>
      tree.typeOf(path) === 'folder' ? kustomizationIn(tree, tree.realPath(path)) : tree.realPath(path);
    return isRemote(target) || isInline(target) ? [] : { file: tolerant(resolved) ?? path, role };
  });
  return { isComponent: stringAt(spec, 'kind') === 'Component', namespace: stringAt(spec, 'namespace'), uses };
}

/** One member of each cycle becomes a root too, so that its build reports it. */
export function mapKustomizations(tree: Tree, files: string[]): KustomizationGraph {
  const nodes = new Map(files.map((file) => [file, nodeOf(tree, file)]));
  const edges = [...nodes].flatMap(([user, { uses }]) => uses.map((use) => ({ ...use, user })));
  const users = groupBy(edges, ({ file }) => file);
  const reached = new Set<string>();
  const reach = (start: string): void => {
    const pending = [start];
    for (const file of pending) {
      if (!reached.has(file)) pending.push(...(nodes.get(file)?.uses.map((use) => use.file) ?? []));
      reached.add(file);
    }
  };
  const unused = files.filter((file) => !users.has(file));
  const roots = new Set(unused.filter((file) => !nodes.get(file)?.isComponent));
  for (const file of unused) reach(file);
  for (const file of files) {
    if (reached.has(file)) continue;
    // Going up from anything unreached ends in the cycle that hides it.
    const seen = new Set<string>();
    let member = file;
    for (; !seen.has(member); member = users.get(member)?.at(-1)?.user ?? member) seen.add(member);
    roots.add(member);
    reach(member);
  }
  return { nodes, roots, users };
}

/** A kustomization's users, theirs, and so on, along the last user of each. */
export function lineageOf({ users }: KustomizationGraph, file: string): string[] {
  const lineage = new Set([file]);
  for (const one of lineage) {
    const user = users.get(one)?.at(-1)?.user;
    if (user) lineage.add(user);
  }
  return [...lineage].slice(1);
}
