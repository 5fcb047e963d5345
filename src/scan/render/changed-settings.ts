// Decides whether a change edits something that every verdict may rest on, and that is no unit's input.

import { isDeepStrictEqual } from 'node:util';
import { lazy } from '../../base/collections.ts';
import { tolerant } from '../../base/errors.ts';
import { evidenceKind, suggestsBuilds } from '../../images/evidence/files.ts';
import { folderOf, normalizePath } from '../../tree/paths.ts';
import { marksLibrary } from '../admit/own-policies.ts';
import type { ScanInput } from '../settings/settings.ts';

export function changesSettings({ head, base }: Pick<ScanInput, 'head' | 'base'>): boolean {
  const { settings } = head.config;
  if (!base || !isDeepStrictEqual(settings, base.config.settings)) return true;
  const clusters = [settings, ...(settings.clusters ?? [])];
  const named = [
    head.config.origin.locate([]).file,
    ...clusters.flatMap(({ state = [] }) => state),
    ...(settings.dockerfiles ?? []).map(({ path }) => path),
  ].flatMap((written) => [normalizePath(written), tolerant(() => head.tree.realPath(normalizePath(written)))]);
  // An AdmissionConfiguration may lead to another file beside it.
  const folders = clusters.flatMap(({ admissionConfiguration: file }) => (file ? folderOf(normalizePath(file)) : []));
  const hasBuilds = lazy(
    () => settings.dockerfiles !== undefined || [head, base].some(({ tree }) => tree.files().some(suggestsBuilds)),
  );
  const mayChangeImageUser = (file: string): boolean =>
    Boolean(suggestsBuilds(file) || evidenceKind(file)) && hasBuilds();
  return [...base.changed].some(
    (file) =>
      named.includes(file) || folders.includes(folderOf(file)) || marksLibrary(file) || mayChangeImageUser(file),
  );
}
