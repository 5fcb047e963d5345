// Reads files for a unit, and records them as its inputs.

import { remember } from '../base/collections.ts';
import { blamed, InputError } from '../base/errors.ts';
import type { Place, Trace } from '../base/origin.ts';
import type { Blob } from '../tree/blob.ts';
import { Tree } from '../tree/tree.ts';
import { requireContent } from '../tree/unreadable.ts';
import type { Dialect } from '../yaml/scalars.ts';
import {
  fileHome,
  foreignHome,
  type ParsedDocument,
  parseDocuments,
  placedIn,
  type Sourced,
  type TextHome,
} from '../yaml/source.ts';

const parsed: Record<Dialect, WeakMap<Blob, ParsedDocument[]>> = { kubectl: new WeakMap(), kustomize: new WeakMap() };

/** A file of settings is parsed once, however many units, clusters and commits read it. */
export function documentsIn(home: TextHome, blob: Blob, dialect: Dialect = 'kubectl'): Sourced[] {
  const documents = remember(parsed[dialect], blob, () => parseDocuments(home, blob.text, dialect));
  return documents.map((document) => placedIn(home, dialect, document));
}

/** What one unit does with the repository's files. */
export interface FileRecord {
  inputs: Set<string>;
  claims: Set<string>;
}

/** Where a path of an assembled tree comes from. */
export type Route = (path: string) => { source: FileSource; path: string } | undefined;

type Recorder = (action: 'dependOn' | 'claim' | 'disclaim', path: string) => void;

/** A tree that a unit reads from: the repository, an archive or download that it brings in, or a view of those. */
export class FileSource {
  private constructor(
    readonly tree: Tree,
    readonly home: (path: string) => TextHome,
    readonly isLocal: boolean,
    private readonly record?: Recorder,
    /** Says why a file that the repository has is not in this tree. */
    private readonly whyAbsent?: (path: string) => string | undefined,
  ) {}

  static local(tree: Tree, files?: FileRecord): FileSource {
    const record: Recorder = (action, path) => {
      if (action === 'dependOn') files?.inputs.add(path);
      else if (action === 'claim') files?.claims.add(path).add(tree.realPath(path));
      else files?.claims.delete(path);
    };
    return new FileSource(tree, (path) => fileHome(tree.realPath(path)), true, record);
  }

  /** Files that users cannot edit here. Their lines are reported at `entry`, the line that brings them in. */
  static foreign(tree: Tree, label: string, entry: () => Trace): FileSource {
    return new FileSource(tree, (path) => foreignHome(label ? `${label}/${path}` : path, entry), false);
  }

  /** A tree that is put together from others. Each file keeps its own lines. */
  static assembled(tree: Tree, route: Route, isLocal: boolean): FileSource {
    const home = (path: string): TextHome => {
      const from = route(path);
      return from ? from.source.home(from.path) : fileHome(path);
    };
    return new FileSource(tree, home, isLocal, (action, path) => {
      const from = route(path);
      from?.source[action](from.path);
    });
  }

  /** Files that podgate writes from parts of others. */
  static generated(files: ReadonlyMap<string, { blob: Blob; home: TextHome }>): FileSource {
    const tree = Tree.of([...files].map(([path, { blob }]) => [path, blob]));
    return new FileSource(tree, (path) => files.get(path)?.home ?? fileHome(path), false);
  }

  /** The same files, of which `tree` shows only some. */
  narrowed(tree: Tree, why: string): FileSource {
    return new FileSource(tree, this.home, this.isLocal, this.record, (path) => this.tree.typeOf(path) && why);
  }

  /** What is read through this is an input, and still stands alone. */
  borrowed(): FileSource {
    return new FileSource(
      this.tree,
      this.home,
      this.isLocal,
      (action, path) => action === 'dependOn' && this.dependOn(path),
    );
  }

  /** Records that a change to this path would change the unit. */
  dependOn(path: string): void {
    this.record?.('dependOn', path);
  }

  /** For a path that this tree lacks. */
  describeAbsent(path: string): string {
    return `${path} ${this.whyAbsent?.(path) ?? 'does not exist'}`;
  }

  /** An absent file counts as an input too: adding it would change the unit. */
  read(path: string): Blob | undefined {
    this.dependOn(path);
    const blob = this.tree.read(path);
    if (blob) this.dependOn(this.tree.realPath(path));
    return blob;
  }

  require(path: string, namedAt: () => Place): Blob {
    const blob = blamed(namedAt, () => this.read(path));
    if (!blob) throw new InputError(this.describeAbsent(path), namedAt());
    blamed(namedAt, () => requireContent(path, blob));
    return blob;
  }

  /** Records that the unit deploys this file. */
  claim(path: string): void {
    this.record?.('claim', path);
  }

  /** Takes a claim back: the unit turned out not to stand for this file. */
  disclaim(path: string): void {
    this.record?.('disclaim', path);
  }

  /** The first document of a file of settings. */
  document(path: string, blob: Blob, dialect: Dialect = 'kubectl'): Sourced {
    const home = this.home(path);
    return documentsIn(home, blob, dialect)[0] ?? placedIn(home, dialect);
  }
}
