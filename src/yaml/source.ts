// Ties parsed values to their lines.

import { remember } from '../base/collections.ts';
import { InputError } from '../base/errors.ts';
import { at, type Json, type Path } from '../base/json.ts';
import {
  type Address,
  type Change,
  locate,
  type Origin,
  type Plan,
  type TextHome,
  type Trace,
} from '../base/origin.ts';
import { type Mark, type Marked, parseDocument, parseMarked, YamlError } from './parse.ts';
import { FIRST_CONTENT } from './peek.ts';
import type { Dialect } from './scalars.ts';
import { type Chunk, countLines, lineCounter, splitDocuments } from './split.ts';

export type { TextHome };

export interface Sourced {
  value: Json;
  origin: Origin;
}

export function fileHome(file: string): TextHome {
  return {
    trace: (line) => ({ file, line, related: [] }),
    rewrite: (document, changes) => [
      { edits: changes.map(({ path, value }) => ({ file, steps: [{ document, path }], value })) },
    ],
  };
}

/** Text that is not in the repository: every line is reported at the one that brings it in. */
export function foreignHome(name: string, entry: () => Trace): TextHome {
  return {
    trace(line) {
      const { file, line: entryLine, related } = entry();
      const note = { file, line: entryLine, note: `written in ${name}, line ${line}` };
      return { file, line: entryLine, related: [note, ...related], foreign: true };
    },
    rewrite: () => [],
  };
}

/** The string at `address`, such as an inline patch or a ConfigMap's values file. */
export function embeddedHome(address: Address): TextHome {
  return {
    trace(line) {
      const { textLine, text, ...outer } = locate(address);
      if (text) return text.trace(line);
      if (textLine !== undefined) return { ...outer, line: textLine + line - 1 };
      return line === 1 || outer.foreign ? outer : { ...outer, approximate: true };
    },
    rewrite(document, changes) {
      const { text } = locate(address);
      if (text) return text.rewrite(document, changes);
      // Asking how to replace the whole string reveals where it is written.
      const [edit, other] = address.origin.rewrite([{ path: address.path, value: '' }])[0]?.edits ?? [];
      if (!edit || other || !('steps' in edit)) return [];
      const edits = changes.map(({ path, value }) => ({ ...edit, steps: [...edit.steps, { document, path }], value }));
      return [{ edits }];
    },
  };
}

/** The mark of the deepest entry on `path`, and how many keys of the path it covers. */
export function deepestMark({ value, marks }: Marked, path: Path): { mark: Mark | undefined; depth: number } {
  let current: Json | undefined = value;
  let found: Mark | undefined;
  let depth = 0;
  for (const key of path) {
    const mark: Mark | undefined = typeof current === 'object' && current ? marks.get(current)?.get(key) : undefined;
    if (!mark) break;
    found = mark;
    current = at(current, key);
    depth++;
  }
  return { mark: found, depth };
}

interface Positions extends Marked {
  /** How many lines of the document come before an offset. */
  linesBefore(offset: number): number;
}

const MAX_KEPT = 64;
// Positions cost several times a document's size, and its findings are located together, so few are kept.
const recent: Record<Dialect, Map<Chunk, Positions>> = { kubectl: new Map(), kustomize: new Map() };

function positionsOf(chunk: Chunk, dialect: Dialect): Positions {
  const kept = recent[dialect];
  const positions = remember(kept, chunk, () => {
    const marked = parseMarked(chunk.text, dialect);
    return { ...marked, linesBefore: lineCounter(marked.text) };
  });
  kept.delete(chunk);
  kept.set(chunk, positions);
  const [oldest] = kept.keys();
  if (oldest && kept.size > MAX_KEPT) kept.delete(oldest);
  return positions;
}

class DocumentOrigin implements Origin {
  constructor(
    private readonly home: TextHome,
    private readonly chunk: Chunk,
    private readonly dialect: Dialect,
  ) {}

  locate(path: Path): Trace {
    const { chunk, home } = this;
    if (path.length === 0) return home.trace(chunk.line + countLines(chunk.text, 0, chunk.text.search(FIRST_CONTENT)));
    const positions = positionsOf(chunk, this.dialect);
    const { mark, depth } = deepestMark(positions, path);
    const traceAt = (offset: number): Trace => home.trace(chunk.line + positions.linesBefore(offset));
    const trace = mark ? traceAt(mark.scalarAlias ? mark.value : mark.key) : this.locate([]);
    if (depth < path.length) return { ...trace, missing: true };
    return mark?.literal && !trace.approximate && !trace.foreign
      ? { ...trace, textLine: traceAt(mark.value).line }
      : trace;
  }

  rewrite(changes: Change[]): Plan[] {
    return this.home.rewrite(this.chunk.index, changes);
  }
}

export function documentOrigin(home: TextHome, chunk: Chunk, dialect: Dialect): Origin {
  return new DocumentOrigin(home, chunk, dialect);
}

/** A document before it is tied to a home. */
export interface ParsedDocument {
  chunk: Chunk;
  value: Json;
}

/** Every document of a stream that is not empty. Throws an `InputError` at the line of a syntax error. */
export function parseDocuments(home: TextHome, text: string, dialect: Dialect): ParsedDocument[] {
  const parse = (chunk: Chunk): ParsedDocument => {
    try {
      return { chunk, value: parseDocument(chunk.text, dialect) };
    } catch (error) {
      if (!(error instanceof YamlError)) throw error;
      throw new InputError(`invalid YAML: ${error.message}`, home.trace(chunk.line + error.line));
    }
  };
  return splitDocuments(text)
    .filter((chunk) => !/^%YAML /m.test(chunk.text))
    .map(parse)
    .filter(({ value }) => value !== null);
}

const EMPTY: ParsedDocument = { chunk: { index: 0, offset: 0, line: 1, text: '' }, value: null };

/** Without a document, the value is null. */
export function placedIn(home: TextHome, dialect: Dialect, { chunk, value } = EMPTY): Sourced {
  return { value, origin: documentOrigin(home, chunk, dialect) };
}

export function readDocuments(home: TextHome, text: string, dialect: Dialect = 'kubectl'): Sourced[] {
  return parseDocuments(home, text, dialect).map((document) => placedIn(home, dialect, document));
}

/** A file of settings, such as values or a kustomization. */
export function readFirstDocument(home: TextHome, text: string, dialect: Dialect = 'kubectl'): Sourced {
  return placedIn(home, dialect, parseDocuments(home, text, dialect)[0]);
}
