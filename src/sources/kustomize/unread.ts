// Decides what a build that failed still depends on, and what it no longer stands for.

import { tolerant } from '../../base/errors.ts';
import { listAt, stringAt, stringsAt } from '../../base/json.ts';
import { joinPath } from '../../tree/paths.ts';
import { readDocuments } from '../../yaml/source.ts';
import { canonical, isInline, kustomizationIn, type Reference, referencesOf, referencesOfBuiltin } from './fields.ts';
import { type Kustomization, readKustomization } from './layer.ts';
import { isRemote } from './remote.ts';

function chartFiles({ fileSource, folder, spec }: Kustomization): string[] {
  const home = joinPath(folder, stringAt(spec, 'helmGlobals', 'chartHome') ?? 'charts');
  return listAt(spec, 'helmCharts').flatMap((entry) => {
    const values = [stringAt(entry, 'valuesFile') ?? [], stringsAt(entry, 'additionalValuesFiles')].flat();
    const chart = joinPath(home, stringAt(entry, 'name') ?? '');
    const own = tolerant(() => fileSource.tree.walk(chart)) ?? [];
    return [
      ...values.filter((one) => !isRemote(one)).map((one) => joinPath(folder, one)),
      ...own.map((one) => joinPath(chart, one)),
    ];
  });
}

function localTargets(references: Reference[]): Reference[] {
  return references.filter(({ target }) => !isRemote(target) && !isInline(target));
}

/** Reads the files that the build would have gone on to read. Returns the kustomizations that it reaches. */
export function recordUnread(start: Kustomization): Kustomization[] {
  const { fileSource } = start;
  const reached = new Map([[start.folder, start]]);
  const follow = (folder: string, { target, role }: Reference): void => {
    const path = fileSource.tree.realPath(joinPath(folder, target));
    if (fileSource.tree.typeOf(path) === 'folder') {
      const inner = readKustomization(fileSource, path);
      if (inner && !reached.has(path)) reached.set(path, inner);
      return;
    }
    const blob = fileSource.read(path);
    if (blob) fileSource.claim(path);
    const configs = blob && role === 'config' ? readDocuments(fileSource.home(path), blob.text, 'kustomize') : [];
    for (const inner of configs.flatMap(({ value }) => localTargets(referencesOfBuiltin(canonical(value)))))
      follow(folder, inner);
  };
  for (const kustomization of reached.values()) {
    const { folder, spec } = kustomization;
    for (const reference of localTargets(referencesOf(spec))) {
      // An unavailable submodule is an input too.
      if (!tolerant(() => [follow(folder, reference)])) fileSource.dependOn(joinPath(folder, reference.target));
    }
    for (const path of chartFiles(kustomization)) tolerant(() => fileSource.read(path));
  }
  return [...reached.values()];
}

/** An overlay stands for its bases only if it was built, so these are now judged on their own. */
export function disclaimBases(bases: readonly Kustomization[]): void {
  for (const { fileSource, folder, spec } of bases) {
    const file = stringAt(spec, 'kind') === 'Component' ? undefined : kustomizationIn(fileSource.tree, folder);
    if (file) fileSource.disclaim(file);
  }
}
