import type { EngineResult } from '../results.js';
export interface PsaResult extends EngineResult {
    /** What the server tells whoever applies the object, under the namespace's warn level. */
    warning?: string;
    /** The enforced policy, such as `baseline:latest`. */
    level: string;
    /** Why that level applies, or why the pod is exempt. */
    reason: string;
    exempt?: boolean;
    /** The level that refuses it is only podgate's default. */
    assumed?: boolean;
}
declare module '../results.js' {
    interface Results {
        psa?: PsaResult;
    }
}
