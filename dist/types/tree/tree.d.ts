import { InputError } from '../base/errors.js';
import type { Blob } from './blob.js';
export type Entry = {
    type: 'file';
    read(): Blob;
    isExecutable?(): boolean;
} | {
    type: 'folder';
} | {
    type: 'link';
    target: string;
}
/** A submodule or file that git knows by `id`, and whose content is not on this machine. */
 | {
    type: 'unavailable';
    id: string;
    error: InputError;
};
/** The entries of one folder by name. It is only asked for folders reached without a link. */
export type FolderReader = (folder: string) => ReadonlyMap<string, Entry>;
export declare function fileEntry(blob: Blob): Entry;
/** A read-only file tree. It follows links itself, so nothing outside it can be reached. */
export declare class Tree {
    private readonly reader;
    readonly files: () => readonly string[];
    readonly isTracked: (path: string) => boolean;
    private readonly folders;
    private readonly resolved;
    /**
     * @param files what discovery looks at. Other files, such as ignored ones, can still be read by name.
     * @param isTracked false for a file that is in no commit, such as an archive that a build step downloaded.
     */
    constructor(reader: FolderReader, files: () => readonly string[], isTracked?: (path: string) => boolean);
    static of(files: Iterable<[string, Blob]>): Tree;
    static ofEntries(entries: ReadonlyMap<string, Entry>, isTracked?: Tree['isTracked']): Tree;
    /** The same tree, in which discovery looks at other files. */
    listing(files: readonly string[]): Tree;
    /** This tree with some entries replaced, added, or removed (null). */
    overlay(changes: ReadonlyMap<string, Entry | null>): Tree;
    private entries;
    /** The entry itself, with no link followed. */
    entry(path: string): Entry | undefined;
    private follow;
    private resolve;
    /** The path with its links resolved. Like every method here, it throws `InputError` for one that leaves the tree. */
    realPath(path: string): string;
    typeOf(path: string): 'file' | 'folder' | undefined;
    read(path: string): Blob | undefined;
    /** The names in a folder, sorted. */
    list(folder: string): string[];
    /** Every file below `folder`, relative to it. `skip` sees folders with a trailing slash. */
    walk(folder: string, skip?: (path: string) => boolean): string[];
}
/** The text of a file, or nothing when it cannot be read: whichever unit needs the file will say why. */
export declare function peekText(tree: Tree, path: string): string;
