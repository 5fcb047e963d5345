// Decides which of an instance's values sets a field of the objects that its module makes.

import { lazy, uniqueBy } from '../../base/collections.ts';
import { at, formatPath, type Json, type Path } from '../../base/json.ts';
import { type Change, type Effect, noteAt, type Origin, type Place, type Plan, type Trace } from '../../base/origin.ts';
import type { Blob } from '../../tree/blob.ts';
import { joinPath } from '../../tree/paths.ts';
import type { Sourced } from '../../yaml/source.ts';
import { cueFields } from './cue-fields.ts';

/** A line of the module that copies a value: `hostNetwork: #config.hostNetwork`. */
interface Copy extends Place {
  /** The labels that lead to it in its file. */
  labels: string[];
  value: Path;
}

function copiesIn(folder: string, files: ReadonlyMap<string, Blob>): Copy[] {
  const own = [...files].filter(
    ([path, { text }]) => path.endsWith('.cue') && !path.startsWith('cue.mod/') && text.includes('config.'),
  );
  return own.flatMap(([path, { text }]) =>
    cueFields(text).flatMap(({ path: labels, line, rest }) => {
      const value = /^[#_]?config\.([\w.]+)\s*(?:\/\/.*)?$/.exec(rest)?.[1]?.split('.');
      return value ? { file: joinPath(folder, path), line, labels, value } : [];
    }),
  );
}

interface Setter {
  value: Path;
  copy?: Copy;
}

export class InstanceValues {
  private readonly copies: () => Copy[];

  /** @param files the module's, if it is in the repository. */
  constructor(
    private readonly instance: Sourced,
    folder = '.',
    files: ReadonlyMap<string, Blob> = new Map(),
  ) {
    this.copies = lazy(() => copiesIn(folder, files));
  }

  /** By the module's text, else by the field's own name. The closest to the field come first. */
  private setters(document: Json, path: Path): Setter[] {
    const cuts = [...path.keys()]
      .reverse()
      .filter(
        (depth) =>
          typeof path[depth] === 'string' &&
          !/^(?:spec|template|metadata|labels|annotations|containers)$/.test(`${path[depth]}`),
      );
    const agrees = ({ value }: Setter): boolean => {
      const written = at(this.instance.value, 'values', ...value);
      return typeof written === 'object' || written === undefined || written === at(document, ...path);
    };
    const shared = (labels: string[], depth: number): number => {
      const keys = path.slice(0, depth + 1).filter((key) => typeof key === 'string');
      const end = keys.reverse().findIndex((key, index) => key !== labels.at(-1 - index));
      return end < 0 ? keys.length : end;
    };
    const copied = cuts.flatMap((depth) =>
      this.copies()
        .filter(({ labels }) => labels.at(-1) === path[depth])
        .sort((a, b) => shared(b.labels, depth) - shared(a.labels, depth))
        .map((copy) => ({ value: [...copy.value, ...path.slice(depth + 1)], copy })),
    );
    const named = cuts
      .map((depth) => ({ value: path.slice(depth) }))
      .filter(({ value }) => at(this.instance.value, 'values', ...value) !== undefined);
    return [...copied, ...named].filter(agrees);
  }

  private locate(document: Json, path: Path): Trace {
    const { value, origin } = this.instance;
    const setters = this.setters(document, path);
    const written = setters.find((setter) => at(value, 'values', ...setter.value) !== undefined);
    const { copy, value: key } = written ?? setters[0] ?? {};
    const note = written
      ? 'the module copies it here'
      : `the module sets it here, from its default for ${formatPath(key ?? [])}`;
    const trace = origin.locate(written ? ['values', ...written.value] : []);
    return { ...trace, related: [...trace.related, ...(copy ? [noteAt(copy, note)] : [])] };
  }

  private rewrite(document: Json, changes: Change[]): Plan[] {
    const moved = changes.flatMap(({ path, value }) => {
      const [setter] = this.setters(document, path);
      return setter ? { path: ['values', ...setter.value], value } : [];
    });
    if (moved.length < changes.length) return [];
    const effects = moved.map(
      ({ path, value }): Effect => ({
        verb: value === undefined ? 'remove' : 'set',
        name: formatPath(path.slice(1)),
        value,
      }),
    );
    return this.instance.origin
      .rewrite(uniqueBy(moved, ({ path }) => path.join('\0')))
      .map((plan) => ({ ...plan, effects }));
  }

  originOf(document: Json): Origin {
    return { locate: (path) => this.locate(document, path), rewrite: (changes) => this.rewrite(document, changes) };
  }
}
