// Ties a bundle's fields to the lines of its CUE files, and edits its values there.

import { groupBy, lazy, unique } from '../../base/collections.ts';
import { type Path, startsWith } from '../../base/json.ts';
import { approximately, type Change, type Origin, type Plan, type Trace } from '../../base/origin.ts';
import type { Blob } from '../../tree/blob.ts';
import { type CueField, closestField, cueFields } from './cue-fields.ts';

type Written = CueField & { file: string; text: string };

const SCALAR = String.raw`(?:"(?:[^"\\]|\\.)*"|true|false|-?\d+)`;

function labelOf(key: string | number): string {
  return /^[a-zA-Z]\w*$/.test(`${key}`) ? `${key}` : JSON.stringify(key);
}

export class BundleOrigin implements Origin {
  private readonly fields: () => Written[];

  constructor(private readonly files: ReadonlyMap<string, Blob>) {
    this.fields = lazy(() =>
      [...files].flatMap(([file, { text }]) => {
        const lines = text.split(/\r?\n/);
        return cueFields(text).map((field) => ({ ...field, file, text: lines[field.line - 1] ?? '' }));
      }),
    );
  }

  locate(path: Path): Trace {
    const field = closestField(this.fields(), path);
    if (!field) return approximately({ file: [...this.files.keys()][0] ?? '', line: 1 });
    return { file: field.file, line: field.line, related: [] };
  }

  private planFor({ path, value }: Change): Plan | undefined {
    const field = closestField(this.fields(), path);
    if (!field || path.some((key) => typeof key === 'number')) return undefined;
    const { file, line, text, rest } = field;
    const edit = (...insert: string[]): Plan => ({ edits: [{ file, line, remove: 1, insert }], way: 'value' });
    const below = path.slice(field.path.length);
    const written = JSON.stringify(value);
    if (below.length === 0) {
      if (!new RegExp(`^${SCALAR}\\s*(?://.*)?$`).test(rest)) return undefined;
      const start = text.lastIndexOf(rest);
      return value === undefined
        ? edit()
        : edit(text.slice(0, start) + rest.replace(new RegExp(SCALAR), () => written));
    }
    if (value === undefined) return undefined;
    const indent = /^\s*/.exec(text)?.[0] ?? '';
    const entry = (keys: Path): string => `${keys.map(labelOf).join(': ')}: ${written}`;
    if (rest === '{') return edit(text, `${indent}${indent.includes(' ') ? '  ' : '\t'}${entry(below)}`);
    // CUE unifies a field that is written twice, so a new line before this one can start with the same labels.
    const labels = this.fields().filter(
      (one) => one.file === file && one.line === line && startsWith(field.path, one.path),
    );
    return edit(indent + entry(path.slice(field.path.length - labels.length)), text);
  }

  rewrite(changes: Change[]): Plan[] {
    const plans = changes.map((change) => this.planFor(change));
    if (!plans.every((plan) => plan !== undefined)) return [];
    // Additions below one line become one edit, which keeps that line once.
    const edits = [
      ...groupBy(
        plans.flatMap((plan) => plan.edits).filter((edit) => 'insert' in edit),
        ({ file, line }) => `${file}:${line}`,
      ).values(),
    ];
    return [
      {
        way: 'value',
        edits: edits.map(([first, ...others]) => ({
          ...first,
          insert: unique([first, ...others].flatMap(({ insert }) => insert)),
        })),
      },
    ];
  }
}
