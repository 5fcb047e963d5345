import type { Severity, Violation } from '../admission/violation.js';
import type { Path } from '../base/json.js';
import type { Address } from '../base/origin.js';
import type { RuleId } from '../base/rule-id.js';
import type { PodReview } from './review.js';
/** A finding before its lines are looked up, which is the costly part and is not done for the base. */
export interface PendingFinding {
    rule: RuleId;
    severity: Severity;
    unit: string;
    cluster: string;
    message: string;
    /** What was found, in a form that survives moving and reordering. */
    value: string;
    at: Address;
    related: {
        address: Address;
        note: string;
    }[];
    container?: string;
    review?: PodReview;
    violation?: Violation;
}
/** What makes two findings the same one, wherever their lines are. */
export declare function identityOf({ cluster, review, rule, container, value, severity }: PendingFinding, name?: string): string;
/** Tells the same finding in two units apart. */
export declare function identityInUnit(finding: PendingFinding): string;
/** A finding on a field of a Namespace, policy or grant. */
export interface PolicyNote {
    rule: RuleId;
    severity: Severity;
    path: Path;
    message: string;
}
