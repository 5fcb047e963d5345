import type { JsonObject } from '../yaml/json.ts';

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
}

/** What users are told about a rule. One table of these feeds `explain`, SARIF and the rule reference. */
export interface Rule {
  id: string;
  /** One sentence: what must hold. */
  summary: string;
  /** One sentence: what to change. */
  remedy: string;
  /** Where it applies, and how it differs between versions. */
  versions: string;
  example?: Example;
}
