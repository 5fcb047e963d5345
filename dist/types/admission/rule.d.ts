import type { JsonObject } from '../base/json.js';
import type { RuleId } from '../base/rule-id.js';
/** What one side of an example holds besides its pod's spec. */
export interface Scene {
    /** The pod's own. */
    annotations?: JsonObject;
    /** Applied with the pod. */
    objects?: JsonObject[];
    /** By path. Anything but text is written as YAML. */
    files?: Record<string, JsonObject | string>;
}
/** A pod that breaks a rule and one that keeps it, with the cluster that tells them apart. */
export interface Example {
    /** Pod specs. */
    failing: JsonObject;
    passing: JsonObject;
    /** Default: the newest plain Kubernetes. */
    cluster?: string;
    level?: 'baseline' | 'restricted';
    /** For PSP and SCC rules: fields of the only policy that the pod may use. Its other fields allow everything. */
    policy?: JsonObject;
    engine?: 'psp';
    scenes?: {
        failing?: Scene;
        passing?: Scene;
    };
    /** For a rule about a change: the scene of the commit that both sides are compared with. */
    base?: Scene;
}
/** What users are told about a rule. One table of these feeds `explain`, SARIF and the rule reference. */
export interface Rule {
    id: RuleId;
    /** One sentence: what must hold. */
    summary: string;
    /** One sentence: what to change. */
    remedy: string;
    /** Where it applies, and how it differs between versions. */
    versions: string;
    example?: Example;
}
