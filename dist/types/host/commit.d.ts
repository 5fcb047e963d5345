import { type Entry, type Tree } from '../tree/tree.js';
import type { Repository } from './repository.js';
export interface Commit {
    sha: string;
    tree: Tree;
    /** The files that differ from the working copy. */
    changed: ReadonlySet<string>;
}
export declare const SUBMODULE = "160000";
/** The content of each object that is within the size limit. */
export declare function readObjects(root: string, ids: string[]): Promise<Map<string, Buffer>>;
export declare function objectEntry(path: string, mode: string, content: Buffer | undefined): Entry;
/** A commit as the working copy plus its differences, so that unchanged files are read and parsed once. */
export declare function openCommit({ root, tree, isGit }: Repository, ref: string): Promise<Commit>;
