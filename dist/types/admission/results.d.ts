export interface EngineResult {
    allowed: boolean;
    /** What the API server says after "is forbidden: ". */
    message?: string;
    /** Why the engine judges as it does, or why it skips the pod. */
    reason?: string;
    /** What it fills in, such as `spec.securityContext.fsGroup=1`. */
    filled?: string[];
}
/** A key for each engine that the pod reached. A plugin whose result has more fields declares its key. */
export interface Results {
    [engine: string]: EngineResult | undefined;
}
/** An engine may answer several times. Its first refusal counts, else its last answer, and all that it filled in. */
export declare function mergedResult(earlier: EngineResult | undefined, later: EngineResult): EngineResult;
