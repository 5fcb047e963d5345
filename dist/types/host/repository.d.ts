import type { Tree } from '../tree/tree.js';
export interface Repository {
    /** The git top level, else the working folder. */
    root: string;
    tree: Tree;
    isGit: boolean;
    /** It has a .git, and git is missing or refuses to read it. */
    isUnreadable: boolean;
    remotes(): Promise<string[]>;
}
export declare function openRepository(cwd: string): Promise<Repository>;
