import type { EngineResult } from '../admission/results.js';
import type { PodReview } from '../findings/review.js';
export interface ServerResult extends EngineResult {
    /** The server gave this verdict. Otherwise `allowed` is the prediction, and `reason` says why. */
    confirmed: boolean;
    /** The prediction was the opposite. */
    disagrees?: boolean;
}
declare module '../admission/results.js' {
    interface Results {
        server?: ServerResult;
    }
}
export declare const SERVER_REFUSED = "server/refused";
export declare function notConfirmed(review: PodReview, reason: string): PodReview;
export declare function admittedByServer(review: PodReview): PodReview;
/** @param isExisting the server refuses the base's pod too. */
export declare function refusedByServer(review: PodReview, message: string, isExisting?: boolean): PodReview;
