import { Blob } from '../tree/blob.js';
import type { Cache } from './cache.js';
export interface Program {
    name: string;
    /** Prints the version without touching the network. */
    versionArgs: string[];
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
/** Keeps helm from loading plugins or finding a cluster. */
export declare function isolatedTools(folder: string): NodeJS.ProcessEnv;
/** Runs renderers on copies of their inputs, in parallel, once for each distinct job. */
export declare class Renderer {
    private readonly cache;
    private readonly seconds?;
    private readonly limit;
    private readonly results;
    private readonly paths;
    private readonly versions;
    /** How many renders really ran. */
    runs: number;
    constructor(cache: Cache | undefined, seconds?: number | undefined);
    find(name: string): string | undefined;
    render(job: RenderJob): Promise<ProgramOutput>;
    private version;
    private renderOnce;
}
