// A chart's variants that are refused on purpose: they run as root, or are for OpenShift. They must not block the
// hardening of the chart's defaults, nor be broken by it.

import { unique } from '../base/collections.ts';
import { tolerant } from '../base/errors.ts';
import { nodesIn, type Path } from '../base/json.ts';
import { listed } from '../base/words.ts';
import { isNamedForOpenShift } from '../sources/helm/openshift-values.ts';
import { requestOf } from '../sources/helm/unit.ts';
import type { RenderedUnit } from '../sources/rendered-unit.ts';
import { peekText, type Tree } from '../tree/tree.ts';
import { fileHome, readDocuments } from '../yaml/source.ts';
import type { Option } from './task.ts';
import { withNote } from './task.ts';

export function isOpenShiftVariant({ definition, variant }: RenderedUnit): boolean {
  return (
    variant && (requestOf(definition)?.files ?? []).some((file) => 'path' in file && isNamedForOpenShift(file.path))
  );
}

/** The keys with which a variant's own file asks for user 0. */
export function rootKeysOf({ definition, variant }: RenderedUnit, tree: Tree): { file: string; path: Path }[] {
  const files = variant ? (requestOf(definition)?.files ?? []) : [];
  return files.flatMap((source) => {
    const file = 'path' in source ? source.path : '';
    const value =
      file && peekText(tree, file).includes('runAsUser')
        ? tolerant(() => readDocuments(fileHome(file), peekText(tree, file))[0]?.value)
        : undefined;
    return nodesIn(value).flatMap(([path, user]) =>
      path.at(-1) === 'runAsUser' && user === 0 && path.every((key) => typeof key === 'string') ? { file, path } : [],
    );
  });
}

/** A default of `runAsNonRoot: true` would keep such a variant from starting, so the variant sets it to false. */
export function sparingRootVariants(
  option: Option,
  roots: readonly { file: string; path: Path }[],
  defaults: string,
): Option {
  const componentOf = (path: Path): string =>
    path
      .slice(
        0,
        path.findIndex((name) => /securityContext$/i.test(`${name}`)),
      )
      .join();
  const more = option.edits.flatMap((edit) => {
    const path = 'steps' in edit && edit.file === defaults && edit.value === true ? (edit.steps[0]?.path ?? []) : [];
    return roots.flatMap((root) =>
      path.at(-1) === 'runAsNonRoot' && componentOf(root.path) === componentOf(path)
        ? { file: root.file, steps: [{ document: 0, path }], value: false }
        : [],
    );
  });
  const files = listed(unique(more.map(({ file }) => file)));
  return more.length === 0
    ? option
    : withNote(
        { ...option, edits: [...option.edits, ...more] },
        `${files} runs as root on purpose, and goes on doing so.`,
      );
}
