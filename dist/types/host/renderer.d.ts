import type { Cache } from './cache.js';
import type { ProgramOutput, RenderJob } from './render-job.js';
/** Keeps helm from loading plugins or finding a cluster. */
export declare function isolatedTools(folder: string): NodeJS.ProcessEnv;
/** Runs renderers on copies of their inputs, in parallel, once for each distinct job. */
export declare class Renderer {
    private readonly cache;
    private readonly seconds?;
    private readonly limit;
    private readonly results;
    private readonly paths;
    private readonly identities;
    private readonly probes;
    /** How many renders really ran. */
    runs: number;
    constructor(cache: Cache | undefined, seconds?: number | undefined);
    find(name: string): string | undefined;
    render(job: RenderJob): Promise<ProgramOutput>;
    /** The file tells a wrapper from the program behind it, and the version tells what a version manager's shim runs. */
    private identityOf;
    private pathOf;
    private renderOnce;
    /** An error or an empty output is the input's doing only if the same program renders a known input. */
    private requireRealProgram;
    private inCopy;
}
