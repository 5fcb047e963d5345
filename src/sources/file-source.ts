import { remember } from '../base/collections.ts';
import { blamed, InputError } from '../base/errors.ts';
import type { Place, Trace } from '../base/origin.ts';
import type { Blob } from '../tree/blob.ts';
import type { Tree } from '../tree/tree.ts';
import { requireContent } from '../tree/unreadable.ts';
import type { Dialect } from '../yaml/scalars.ts';
import {
  documentOrigin,
  fileHome,
  foreignHome,
  parseFirstDocument,
  type Sourced,
  type TextHome,
} from '../yaml/source.ts';

type Parsed = WeakMap<Blob, ReturnType<typeof parseFirstDocument>>;
const parsed: Record<Dialect, Parsed> = { kubectl: new WeakMap(), kustomize: new WeakMap() };

/** What one unit does with the repository's files. */
export interface FileRecord {
  inputs: Set<string>;
  claims: Set<string>;
}

/** A tree that a unit reads from: the repository, or an archive or download that it brings in. */
export class FileSource {
  private constructor(
    readonly tree: Tree,
    readonly home: (path: string) => TextHome,
    readonly isLocal: boolean,
    private readonly record?: FileRecord,
  ) {}

  static local(tree: Tree, record?: FileRecord): FileSource {
    return new FileSource(tree, (path) => fileHome(tree.realPath(path)), true, record);
  }

  /** Files that users cannot edit here. Their lines are reported at `entry`, the line that brings them in. */
  static foreign(tree: Tree, label: string, entry: () => Trace): FileSource {
    return new FileSource(tree, (path) => foreignHome(label ? `${label}/${path}` : path, entry), false);
  }

  /** Records that a change to this path would change the unit. */
  dependOn(path: string): void {
    this.record?.inputs.add(path);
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
    if (!blob) throw new InputError(`${path} does not exist`, namedAt());
    blamed(namedAt, () => requireContent(path, blob));
    return blob;
  }

  /** Records that the unit deploys this file. */
  claim(path: string): void {
    this.record?.claims.add(path).add(this.tree.realPath(path));
  }

  /** Takes a claim back: the unit turned out not to stand for this file. */
  disclaim(path: string): void {
    this.record?.claims.delete(path);
  }

  /** A file of settings. It is parsed once, however many units, clusters and commits read it. */
  document(path: string, blob: Blob, dialect: Dialect = 'kubectl'): Sourced {
    const home = this.home(path);
    const { chunk, value } = remember(parsed[dialect], blob, () => parseFirstDocument(home, blob.text, dialect));
    return { value, origin: documentOrigin(home, chunk, dialect) };
  }
}
