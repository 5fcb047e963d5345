// Reads the files that the configuration names.

import { asUsage, UsageError } from '../../base/errors.ts';
import type { Manifest } from '../../kube/manifest.ts';
import { normalizePath } from '../../tree/paths.ts';
import { fileHome } from '../../yaml/source.ts';
import type { Rendering } from '../render/render.ts';

/** The objects of a file that the configuration names. At the base it may not exist yet. */
export function readNamed({ discovery: { revision }, context }: Rendering, written: string, key: string): Manifest[] {
  const path = normalizePath(written);
  const blob = asUsage(() => revision.tree.read(path));
  if (!blob && !revision.isBase)
    throw new UsageError(`${key} names ${written}, which does not exist; paths start at the repository root`);
  const { manifests = [], problems = [] } = blob ? context.reader.read(fileHome(path), blob) : {};
  if (problems[0] && !revision.isBase)
    throw new UsageError(`${problems[0].file}:${problems[0].line}: ${problems[0].reason}`);
  return manifests;
}
