// Puts a comment above each key that some edits add.

import type { Json } from '../base/json.ts';
import { at } from '../base/json.ts';
import type { FieldEdit } from '../base/origin.ts';
import type { Splice } from '../yaml/splice.ts';

/** @param document the file's content before the edits, from which the outermost new key of an edit is told. */
export function withComments(splices: Splice[], edits: readonly FieldEdit[], document: () => Json): Splice[] {
  const comments = new Map(
    edits.flatMap(({ steps: [step], comment }) => {
      const key =
        comment && step?.path.find((_, depth) => at(document(), ...step.path.slice(0, depth + 1)) === undefined);
      return comment && key
        ? [[`${key}\0${comment}`, { key, comment, depth: step?.path.indexOf(key) ?? 0 }] as const]
        : [];
    }),
  );
  const open = [...comments.values()];
  return splices.map((splice) => {
    // The keys that a splice adds are its least indented lines.
    const indent = /^( *)[\w"']/m.exec(splice.text)?.[1] ?? '';
    const eol = splice.text.includes('\r\n') ? '\r\n' : '\n';
    const text = splice.text.replace(new RegExp(`^${indent}(\\w+):(?=\\r?$)`, 'gm'), (line, key: string) => {
      const index = open.findIndex((one) => one.key === key && (one.depth === 0) === (indent === ''));
      const [own] = index < 0 ? [] : open.splice(index, 1);
      return own ? `${indent === '' ? eol : ''}${indent}${own.comment}${eol}${line}` : line;
    });
    return { ...splice, text };
  });
}
