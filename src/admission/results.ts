// What each engine's answer looks like in the report.

export interface PsaResult {
  allowed: boolean;
  /** What the API server says after "is forbidden: ". */
  message?: string;
  /** What the server tells whoever applies the object, under the namespace's warn level. */
  warning?: string;
  /** The enforced policy, such as `baseline:latest`. */
  level: string;
  /** Why that level applies, or why the pod is exempt. */
  reason: string;
  exempt?: boolean;
}

export interface PolicyResult {
  allowed: boolean;
  message?: string;
  /** The PSP or SCC that admits the pod. Absent when it is refused, or admission is bypassed. */
  policy?: string;
  /** For a refused pod: the usable policy that came closest, from which the findings come. */
  closest?: string;
  /** What the policy fills in, such as `spec.securityContext.fsGroup=1`. */
  filled?: string[];
  /** Why admission is bypassed. */
  reason?: string;
}

/** A key for each engine that the pod reached. */
export interface Results {
  psa?: PsaResult;
  psp?: PolicyResult;
  scc?: PolicyResult;
}
