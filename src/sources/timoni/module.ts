// Builds a Timoni module of the repository with `cue`, as `timoni build` would.

import { remember, unique } from '../../base/collections.ts';
import { type Json, type JsonObject, mergeDeep, objectAt } from '../../base/json.ts';
import { Blob } from '../../tree/blob.ts';
import { folderOf, joinPath, nameOf } from '../../tree/paths.ts';
import type { Tree } from '../../tree/tree.ts';
import type { RenderSession } from '../session.ts';
import { cueExport } from './cue.ts';

/** What Timoni takes a module of no stated version to be written in. */
const LANGUAGE = 'v0.9.0';
const LOCAL_VERSION = '0.0.0-devel';

/** Beside module.cue, another file there could name dependencies too. */
const UNREAD = /\.md$|^cue\.mod\/(?!module\.cue$)[^/]+$/;

const modules = new WeakMap<Tree, string[]>();

export function modulesIn(tree: Tree): string[] {
  return remember(modules, tree, () =>
    tree
      .files()
      .filter((file) => nameOf(file) === 'timoni.cue' && !file.includes('cue.mod/'))
      .map(folderOf),
  );
}

/** Without its `deps`, which cue would download. */
function moduleFile(text: string): Blob {
  const name = /\bmodule:\s*("[^"\\\n]+")/.exec(text)?.[1] ?? '"timoni.sh/module"';
  const version = /\blanguage:\s*\{?\s*version:\s*"([\w.-]+)"/.exec(text)?.[1] ?? LANGUAGE;
  return new Blob(`module: ${name}\nlanguage: version: "${version}"\n`);
}

export function readModule(folder: string, { repository }: RenderSession): Map<string, Blob> {
  const files = new Map<string, Blob>();
  for (const name of repository.tree.walk(folder).filter((one) => !UNREAD.test(one))) {
    const blob = repository.read(joinPath(folder, name));
    if (blob) files.set(name, blob);
    repository.claim(joinPath(folder, name));
  }
  return files;
}

export interface ModuleInput {
  name: string;
  namespace: string;
  values: JsonObject;
}

/** The objects of each step, in order. */
export async function buildModule(
  files: ReadonlyMap<string, Blob>,
  { name, namespace, values }: ModuleInput,
  session: RenderSession,
): Promise<Json[]> {
  const staged = new Map(files).set('cue.mod/module.cue', moduleFile(files.get('cue.mod/module.cue')?.text ?? ''));
  const defaults = files.has('values.cue')
    ? await cueExport(staged, ['--expression=values', './values.cue'], session)
    : {};
  staged.set('values.cue', new Blob(`package main\nvalues: ${JSON.stringify(mergeDeep(defaults, values))}\n`));
  const text = [...files]
    .flatMap(([path, blob]) => (path.includes('/') || path.endsWith('_tool.cue') ? [] : blob.text))
    .join('\n');
  const given = new Map([
    ['name', name],
    ['namespace', namespace],
    ['moduleVersion', LOCAL_VERSION],
    ['kubeVersion', session.context.capabilities.kubeVersion],
  ]);
  const tags = [...text.matchAll(/@tag\((\w+)(?:,\s*var=(\w+))?/g)].flatMap(([, tag = '', variable]) =>
    given.has(variable ?? tag) ? `--inject=${tag}=${given.get(variable ?? tag)}` : [],
  );
  const steps = await cueExport(staged, ['--expression=timoni.apply', ...unique(tags), '.:main'], session);
  return Object.values(objectAt(steps)).flat();
}
