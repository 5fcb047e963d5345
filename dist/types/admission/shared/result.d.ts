import type { EngineResult } from '../results.js';
export interface PolicyResult extends EngineResult {
    /** The PSP or SCC that admits the pod. Absent when it is refused, or admission is bypassed. */
    policy?: string;
    /** For a refused pod: the usable policy that came closest, from which the findings come. */
    closest?: string;
}
declare module '../results.js' {
    interface Results {
        psp?: PolicyResult;
        scc?: PolicyResult;
    }
}
