// Decides what a build that failed still depends on, and what it no longer stands for.

import { tolerant } from '../../base/errors.ts';
import { type Json, stringAt, stringsAt } from '../../base/json.ts';
import { joinPath } from '../../tree/paths.ts';
import { readDocuments } from '../../yaml/source.ts';
import { chartEntries, chartHomeOf, isChartGenerator } from './chart-entries.ts';
import { canonical, isInline, kustomizationIn, type Reference, referencesOf, referencesOfBuiltin } from './fields.ts';
import { type Kustomization, readKustomization } from './layer.ts';
import { isRemote } from './remote.ts';

function readChartFiles(kustomization: Kustomization, entry: Json): void {
  const { fileSource, folder } = kustomization;
  const values = [stringAt(entry, 'valuesFile') ?? [], stringsAt(entry, 'additionalValuesFiles')].flat();
  const chart = joinPath(chartHomeOf(kustomization, entry), stringAt(entry, 'name') ?? '');
  const own = tolerant(() => fileSource.tree.walk(chart)) ?? [];
  const paths = [
    ...values.filter((one) => !isRemote(one)).map((one) => joinPath(folder, one)),
    ...own.map((one) => joinPath(chart, one)),
  ];
  for (const path of paths) tolerant(() => fileSource.read(path));
}

function localTargets(references: Reference[]): Reference[] {
  return references.filter(({ target }) => !isRemote(target) && !isInline(target));
}

/** Reads the files that the build would have gone on to read. Returns the kustomizations that it reaches. */
export function recordUnread(start: Kustomization): Kustomization[] {
  const { fileSource } = start;
  const reached = new Map([[start.folder, start]]);
  const follow = (user: Kustomization, { target, role }: Reference): void => {
    const path = fileSource.tree.realPath(joinPath(user.folder, target));
    if (fileSource.tree.typeOf(path) === 'folder') {
      const inner = readKustomization(fileSource, path);
      if (inner && !reached.has(path)) reached.set(path, inner);
      return;
    }
    const blob = fileSource.read(path);
    if (blob) fileSource.claim(path);
    const configs = blob && role === 'config' ? readDocuments(fileSource.home(path), blob.text, 'kustomize') : [];
    for (const inner of configs.flatMap(({ value }) => localTargets(referencesOfBuiltin(canonical(value)))))
      follow(user, inner);
    for (const { value } of configs) if (isChartGenerator(value)) readChartFiles(user, value);
  };
  for (const kustomization of reached.values()) {
    const { folder, spec } = kustomization;
    for (const reference of localTargets(referencesOf(spec))) {
      // An unavailable submodule is an input too.
      if (!tolerant(() => [follow(kustomization, reference)])) fileSource.dependOn(joinPath(folder, reference.target));
    }
    for (const { value } of chartEntries(kustomization)) readChartFiles(kustomization, value);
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
