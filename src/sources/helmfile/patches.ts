// Applies a release's `strategicMergePatches`, `jsonPatches` and `transformers`, which helmfile hands to kustomize.

import { at, type Json, type Path } from '../../base/json.ts';
import { pinned, within } from '../../base/origin.ts';
import type { Manifest } from '../../kube/manifest.ts';
import { Blob } from '../../tree/blob.ts';
import type { Sourced } from '../../yaml/source.ts';
import { FileSource } from '../file-source.ts';
import { postRender } from '../gitops/post-render.ts';
import type { RenderedObjects, Text } from '../kustomize/layer.ts';
import type { RenderSession } from '../session.ts';

export interface ReleasePatches {
  merges: Sourced[];
  operations: Sourced[];
  transformers: Sourced[];
}

/** YAML's flow style with one entry to a line, each with its path. */
function linesOf(value: Json, path: Path = [], key = ''): [string, Path][] {
  if (typeof value !== 'object' || value === null) return [[`${key}${JSON.stringify(value)},`, path]];
  const entries = Array.isArray(value)
    ? value.flatMap((item, index) => linesOf(item, [...path, index]))
    : Object.entries(value).flatMap(([name, item]) => linesOf(item, [...path, name], `${JSON.stringify(name)}: `));
  const [opening, closing] = Array.isArray(value) ? '[]' : '{}';
  return [[key + opening, path], ...entries, [`${closing},`, path]];
}

/** A value as a file of its own, whose lines lead back to where the value is written. */
function asFile({ value, origin }: Sourced): Text {
  const lines = linesOf(value);
  const text = lines
    .map(([line]) => line)
    .join('\n ')
    .replace(/,(\n [\]}]|$)/g, '$1');
  return {
    blob: new Blob(text),
    home: {
      trace: (line) => origin.locate(lines[line - 1]?.[1] ?? []),
      rewrite: (_, changes) => origin.rewrite(changes),
    },
  };
}

export function withPatches(
  given: RenderedObjects,
  { merges, operations, transformers }: ReleasePatches,
  session: RenderSession,
): Promise<Manifest[]> | Manifest[] {
  const [first] = [...merges, ...operations, ...transformers];
  if (!first) return given.manifests;
  const files = new Map<string, Text>();
  const named = (content: Sourced): string => {
    const name = `${files.size}.json`;
    files.set(name, asFile(content));
    return name;
  };
  const patches = [
    ...operations.map(({ value, origin }) => ({
      target: at(value, 'target') ?? {},
      path: named({ value: at(value, 'patch') ?? [], origin: within(origin, 'patch') }),
    })),
    ...merges.map((merge) => ({ path: named(merge) })),
  ];
  const from = {
    value: { patches, transformers: transformers.map(named) },
    origin: pinned(() => first.origin.locate([])),
  };
  const overrides = ['patches', 'transformers'].map((field) => ({ field, from, path: [field] }));
  return postRender(given, overrides, { origin: from.origin, path: [] }, session, FileSource.generated(files));
}
