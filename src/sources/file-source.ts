import { remember } from '../base/collections.ts';
import { InputError } from '../base/errors.ts';
import type { Place, Trace } from '../base/origin.ts';
import type { Blob } from '../tree/blob.ts';
import type { Tree } from '../tree/tree.ts';
import type { Dialect } from '../yaml/scalars.ts';
import {
  documentOrigin,
  fileHome,
  foreignHome,
  parseFirstDocument,
  type Sourced,
  type TextHome,
} from '../yaml/source.ts';
import type { Output } from './unit.ts';

type Parsed = WeakMap<Blob, ReturnType<typeof parseFirstDocument>>;
const parsed: Record<Dialect, Parsed> = { kubectl: new WeakMap(), kustomize: new WeakMap() };

/** A tree that a unit reads from: the repository, or an archive or download that it brings in. */
export class FileSource {
  private constructor(
    readonly tree: Tree,
    readonly home: (path: string) => TextHome,
    private readonly output: Output | undefined,
  ) {}

  /** The repository. What is read is recorded among the unit's inputs. */
  static local(tree: Tree, output: Output): FileSource {
    return new FileSource(tree, (path) => fileHome(tree.realPath(path)), output);
  }

  /** Files that users cannot edit here. Their lines are reported at `entry`, the line that brings them in. */
  static foreign(tree: Tree, label: string, entry: () => Trace): FileSource {
    return new FileSource(tree, (path) => foreignHome(label ? `${label}/${path}` : path, entry), undefined);
  }

  get isLocal(): boolean {
    return this.output !== undefined;
  }

  /** An absent file counts as an input too: adding it would change the unit. */
  read(path: string): Blob | undefined {
    this.output?.inputs.add(path);
    const blob = this.tree.read(path);
    if (blob) this.output?.inputs.add(this.tree.realPath(path));
    return blob;
  }

  require(path: string, namedAt: () => Place): Blob {
    const blob = blamed(namedAt, () => this.read(path));
    if (!blob) throw new InputError(`${path} does not exist`, namedAt());
    return blob;
  }

  /** Records that the unit deploys this file. */
  claim(path: string): void {
    this.output?.claims.add(path).add(this.tree.realPath(path));
  }

  /** A file of settings. It is parsed once, however many units, clusters and commits read it. */
  document(path: string, blob: Blob, dialect: Dialect = 'kubectl'): Sourced {
    const home = this.home(path);
    const { chunk, value } = remember(parsed[dialect], blob, () => parseFirstDocument(home, blob.text, dialect));
    return { value, origin: documentOrigin(home, chunk, dialect) };
  }
}

/** Gives an `InputError` that has no place of its own the line that led to it. */
export function placed(error: unknown, place: () => Place): unknown {
  return error instanceof InputError && !error.place ? new InputError(error.message, place()) : error;
}

export function blamed<T>(place: () => Place, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw placed(error, place);
  }
}

export function blamedLater<T>(place: () => Place, work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => Promise.reject(placed(error, place)));
}
