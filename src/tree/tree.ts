// A read-only tree of files.

import { lazy, remember } from '../base/collections.ts';
import { InputError, tolerant } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import type { Blob } from './blob.ts';
import { ancestorsOf, folderOf, joinPath, leavesRoot, nameOf } from './paths.ts';

export type Entry =
  | { type: 'file'; read(): Blob; isExecutable?(): boolean }
  | { type: 'folder' }
  | { type: 'link'; target: string }
  /** A submodule or file that git knows by `id`, and whose content is not on this machine. */
  | { type: 'unavailable'; id: string; error: InputError };

/** The entries of one folder by name. It is only asked for folders reached without a link. */
export type FolderReader = (folder: string) => ReadonlyMap<string, Entry>;

interface Resolved {
  path: string;
  entry: Entry;
}

const MAX_LINKS = 40;

export function fileEntry(blob: Blob): Entry {
  return { type: 'file', read: () => blob };
}

/** A read-only file tree. It follows links itself, so nothing outside it can be reached. */
export class Tree {
  private readonly folders = new Map<string, ReadonlyMap<string, Entry>>();
  private readonly resolved = new Map<string, Resolved | undefined>();

  /**
   * @param files what discovery looks at. Other files, such as ignored ones, can still be read by name.
   * @param isTracked false for a file that is in no commit, such as an archive that a build step downloaded.
   */
  constructor(
    private readonly reader: FolderReader,
    readonly files: () => readonly string[],
    readonly isTracked: (path: string) => boolean = () => true,
  ) {}

  static of(files: Iterable<[string, Blob]>): Tree {
    return Tree.ofEntries(new Map([...files].map(([path, blob]) => [path, fileEntry(blob)])));
  }

  static ofEntries(entries: ReadonlyMap<string, Entry>, isTracked?: Tree['isTracked']): Tree {
    return new Tree(
      () => new Map(),
      () => [],
      isTracked,
    ).overlay(entries);
  }

  /** The same tree, in which discovery looks at other files. */
  listing(files: readonly string[]): Tree {
    return new Tree(
      (folder) => this.entries(folder),
      () => files,
      this.isTracked,
    );
  }

  /** This tree with some entries replaced, added, or removed (null). */
  overlay(changes: ReadonlyMap<string, Entry | null>): Tree {
    const byFolder = new Map<string, Map<string, Entry | null>>();
    const change = (path: string, entry: Entry | null): void => {
      const siblings = remember(byFolder, folderOf(path), () => new Map());
      if (entry || !siblings.has(nameOf(path))) siblings.set(nameOf(path), entry);
    };
    for (const [path, entry] of changes) {
      change(path, entry);
      if (entry) for (const folder of ancestorsOf(path).slice(0, -1)) change(folder, { type: 'folder' });
    }
    const reader: FolderReader = (folder) => {
      const own = byFolder.get(folder);
      const isFolder = folder === '.' || this.entry(folder)?.type === 'folder';
      const inherited = isFolder ? this.entries(folder) : new Map<string, Entry>();
      if (!own) return inherited;
      return new Map([...new Map([...inherited, ...own])].filter((pair): pair is [string, Entry] => pair[1] !== null));
    };
    const added = [...changes].flatMap(([path, entry]) => (entry ? [path] : []));
    return new Tree(
      reader,
      lazy(() => [...this.files().filter((path) => !changes.has(path)), ...added].sort()),
      this.isTracked,
    );
  }

  private entries(folder: string): ReadonlyMap<string, Entry> {
    return remember(this.folders, folder, () => this.reader(folder));
  }

  /** The entry itself, with no link followed. */
  entry(path: string): Entry | undefined {
    if (leavesRoot(path)) return undefined;
    const folder = folderOf(path);
    if (folder !== '.' && this.entry(folder)?.type !== 'folder') return undefined;
    return this.entries(folder).get(nameOf(path));
  }

  private follow(path: string): Resolved | undefined {
    return remember(this.resolved, path, () => this.resolve(path, 0));
  }

  private resolve(path: string, links: number): Resolved | undefined {
    if (leavesRoot(path)) throw new InputError(`${path} is outside the repository`);
    let here: Resolved | undefined = { path: '.', entry: { type: 'folder' } };
    for (const name of path === '.' ? [] : path.split('/')) {
      const folder: string = here.path;
      const entry: Entry | undefined = here.entry.type === 'folder' ? this.entries(folder).get(name) : undefined;
      if (!entry) return undefined;
      here = { path: folder === '.' ? name : `${folder}/${name}`, entry };
      if (entry.type === 'unavailable') throw entry.error;
      if (entry.type !== 'link') continue;
      const target = leavesRoot(entry.target) && !entry.target.startsWith('..') ? '..' : joinPath(folder, entry.target);
      if (leavesRoot(target)) throw new InputError(`${here.path} is a symbolic link that leaves the repository`);
      if (links >= MAX_LINKS) throw new InputError(`${here.path} is a loop of symbolic links`);
      here = this.resolve(target, links + 1);
      if (!here) return undefined;
    }
    return here;
  }

  /** The path with its links resolved. Like every method here, it throws `InputError` for one that leaves the tree. */
  realPath(path: string): string {
    return this.follow(path)?.path ?? path;
  }

  typeOf(path: string): 'file' | 'folder' | undefined {
    const type = this.follow(path)?.entry.type;
    return type === 'file' || type === 'folder' ? type : undefined;
  }

  read(path: string): Blob | undefined {
    const entry = this.follow(path)?.entry;
    return entry?.type === 'file' ? entry.read() : undefined;
  }

  /** The names in a folder, sorted. */
  list(folder: string): string[] {
    const found = this.follow(folder);
    return found?.entry.type === 'folder' ? [...this.entries(found.path).keys()].sort() : [];
  }

  /** Every file below `folder`, relative to it. `skip` sees folders with a trailing slash. */
  walk(folder: string, skip: (path: string) => boolean = () => false): string[] {
    const found: string[] = [];
    let visited = 0;
    const visit = (prefix: string, above: string[]): void => {
      const real = this.realPath(joinPath(folder, prefix));
      if (above.includes(real)) throw new InputError(`${joinPath(folder, prefix)} is a loop of symbolic links`);
      for (const name of this.list(real)) {
        if (skip(prefix + name)) continue;
        if (++visited > LIMITS.unitFiles)
          throw new InputError(`${folder} is over the limit of ${LIMITS.unitFiles} files`);
        const type = this.typeOf(joinPath(real, name));
        if (type === 'file') found.push(prefix + name);
        else if (type && !skip(`${prefix}${name}/`)) visit(`${prefix}${name}/`, [...above, real]);
      }
    };
    visit('', []);
    return found;
  }
}

/** The text of a file, or nothing when it cannot be read: whichever unit needs the file will say why. */
export function peekText(tree: Tree, path: string): string {
  return tolerant(() => tree.read(path)?.text) ?? '';
}
