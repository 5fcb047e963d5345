// The cluster's answer to one request for a pod.

import type { PodTemplate } from '../kube/template.ts';
import type { Addon } from '../workloads/addons/addon.ts';
import type { AdmissionContext } from './context.ts';
import type { Results } from './results.ts';
import type { Violation } from './violation.ts';

/** With `isInjected`, its field comes from an injector's model, or from the pod's running copy. */
export type TracedViolation = Violation & { isInjected?: 'modelled' | 'observed' };

export interface Verdict {
  admitted: boolean;
  results: Results;
  /** With paths in the template. */
  violations: TracedViolation[];
  /** The injectors that the pod asks for, each with what keeps its work from being known. */
  injectors?: readonly { addon: Addon; doubt: string | undefined }[];
  template: PodTemplate;
  /** Where definitions conflict, those under which the pod fares worst. */
  context: AdmissionContext;
}
