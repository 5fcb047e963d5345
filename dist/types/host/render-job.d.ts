import type { Blob } from '../tree/blob.js';
export interface Program {
    name: string;
    /** Prints the version without touching the network. */
    versionArgs: string[];
    /** Tells the real program from a broken installation, or a wrapper that does not run it. */
    probe?: {
        args: string[];
        /** An input that the real program renders to one object. */
        files: Record<string, string>;
        /** Matches any output of the real program that is not blank. */
        output: RegExp;
    };
}
export interface RenderJob {
    program: Program;
    args: string[];
    /** Everything that the program may read. It runs in a folder that holds nothing else. */
    files: ReadonlyMap<string, Blob>;
}
export type ProgramOutput = {
    output: Blob;
    error?: undefined;
} | {
    error: string;
};
