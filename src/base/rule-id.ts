// The ids that findings carry.

/** A family, then Kubernetes' check id or the policy field that refuses; podgate's own rules are spelled out. */
export type RuleId =
  | `${'psa' | 'psp' | 'scc' | 'kube' | 'autopilot' | 'vap' | 'kyverno' | 'server'}/${string}`
  | 'kubelet/runAsNonRoot'
  | `policy/${'loosened' | 'conflict' | 'unusable'}`
  | `hint/${'unused-value' | 'misplaced-field' | 'namespace-label' | 'non-root-conflict' | 'unjudged-change' | 'unlisted-grant'}`
  | `waiver/${'expired' | 'unused'}`;
