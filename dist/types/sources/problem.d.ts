import type { InputError } from '../base/errors.js';
import type { Place } from '../base/origin.js';
import type { ProblemCode, SetAsideCode } from '../base/reasons.js';
/** Something that should have been judged and was not. */
export interface Problem extends Place {
    code: ProblemCode;
    reason: string;
    /** The key that a chart asks for. */
    missingKey?: string;
}
/** Something that is left out on purpose. */
export interface SetAside extends Place {
    code: SetAsideCode;
    reason: string;
    /** For a release: where it deploys. */
    namespace?: string;
    /** Absent when it is a whole file or unit. */
    object?: {
        kind: string;
        name: string;
    };
}
export declare function problemOf({ place, code, message, missingKey }: InputError, fallback: () => Place): Problem;
