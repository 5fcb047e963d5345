import type { InputError } from '../base/errors.js';
import type { Place } from '../base/origin.js';
import type { ProblemCode, SetAsideCode } from '../base/reasons.js';
/** Something that should have been judged and was not. */
export interface Problem extends Place {
    code: ProblemCode;
    reason: string;
}
/** Something that is left out on purpose. */
export interface SetAside extends Place {
    code: SetAsideCode;
    reason: string;
}
export declare function problemOf({ place, code, message }: InputError, fallback: () => Place): Problem;
