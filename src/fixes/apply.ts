// Turns edits into changes of whole files, without writing any.

import { groupBy, lazy, uniqueBy } from '../base/collections.ts';
import { InputError, tolerant } from '../base/errors.ts';
import type { Json } from '../base/json.ts';
import { assign } from '../base/json.ts';
import type { Edit } from '../base/origin.ts';
import { Blob } from '../tree/blob.ts';
import { fileEntry, type Tree } from '../tree/tree.ts';
import { fieldSplices } from '../yaml/edit.ts';
import { parseDocument } from '../yaml/parse.ts';
import { applySplices, lineSplice, orderSplices, type Splice } from '../yaml/splice.ts';
import { toYaml } from '../yaml/write.ts';
import { withComments } from './comments.ts';
import { withoutEmptyBlocks } from './empty-blocks.ts';

export interface FileChange {
  file: string;
  /** Empty for a new file. */
  before: Blob;
  isNew?: boolean;
  /** In order, and not overlapping. */
  splices: Splice[];
  after(): Blob;
}

/** Undefined unless the edits may create the file. */
function newFile(file: string, edits: Edit[]): FileChange | undefined {
  const fields = edits.filter((edit) => 'steps' in edit);
  const header = fields.find((edit) => edit.header)?.header;
  if (!header) return undefined;
  const value = uniqueBy(fields, (edit) => JSON.stringify(edit)).reduce<Json>(
    (all, one) => assign(all, one.steps[0]?.path ?? [], one.value ?? null),
    {},
  );
  const text = `# ${header}\n${toYaml(value)}`;
  return {
    file,
    before: new Blob(''),
    isNew: true,
    splices: [{ start: 0, end: 0, text }],
    after: lazy(() => new Blob(text)),
  };
}

function changeFile(tree: Tree, file: string, edits: Edit[]): FileChange {
  const before = tree.read(file);
  const created = before ? undefined : newFile(file, edits);
  if (created) return created;
  if (!before) throw new InputError(`cannot edit ${file}, which does not exist`);
  if (!before.isUtf8) throw new InputError(`cannot edit ${file}, which is not saved as UTF-8`);
  const { text } = before;
  const fields = edits.filter((edit) => 'steps' in edit);
  const lines = withoutEmptyBlocks(
    text,
    edits.filter((edit) => 'insert' in edit),
  );
  if (fields.some(({ steps }) => steps.length === 0)) throw new InputError(`cannot replace the whole of ${file}`);
  const splices = orderSplices([
    ...(fields.length > 0
      ? withComments(
          fieldSplices(text, fields),
          fields,
          lazy(() => parseDocument(text)),
        )
      : []),
    ...lines.map((edit) => lineSplice(text, edit)),
  ]).filter(({ start, end, text: inserted }) => text.slice(start, end) !== inserted);
  if (splices.some(({ start }, index) => start < (splices[index - 1]?.end ?? 0)))
    throw new InputError(`cannot make overlapping edits in ${file}`);
  return { file, before, splices, after: lazy(() => before.withText(applySplices(text, splices))) };
}

/** What the edits come to, without writing anything. Undefined where a file's layout does not allow them. */
export function planChanges(tree: Tree, edits: readonly Edit[]): FileChange[] | undefined {
  const changes = tolerant(() =>
    [...groupBy(edits, ({ file }) => file)]
      .map(([file, own]) => changeFile(tree, file, own))
      .filter(({ splices }) => splices.length > 0),
  );
  return changes?.length ? changes : undefined;
}

/** The files whose layout does not allow their edits, or in which those overlap. */
export function unplannedFiles(tree: Tree, edits: readonly Edit[]): string[] {
  return [...groupBy(edits, ({ file }) => file)].flatMap(([file, own]) => (planChanges(tree, own) ? [] : file));
}

export function withChanges(tree: Tree, changes: readonly FileChange[]): Tree {
  return tree.overlay(new Map(changes.map(({ file, after }) => [file, fileEntry(after())])));
}
