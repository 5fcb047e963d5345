// The cluster's answer to one request for a pod.

import type { Pod } from '../kube/pod.ts';
import type { PodTemplate } from '../kube/template.ts';
import type { Addon } from '../workloads/addons/addon.ts';
import type { AdmissionContext } from './context.ts';
import type { Results } from './results.ts';
import { describeViolation, type Violation } from './violation.ts';

/** A violation on a pod that is not written out as it is. */
export interface TracedViolation extends Violation {
  /** Its field comes from an injector's model, or from the pod's running copy. */
  isInjected?: 'modelled' | 'observed';
  /** Who decides the field, such as `container injected by Istio`. */
  aside?: string;
  /** What it depends on, for one that is not certain. */
  uncertainties?: readonly string[];
  /** Those of them that a key of the configuration settles. */
  unknownSettings?: readonly { setting: string; about: string }[];
  /** It would refuse the pod, were it certain. */
  mayRefuse?: boolean;
}

export function describeTraced(violation: TracedViolation): string {
  const { aside, uncertainties } = violation;
  const text = `${describeViolation(violation)}${aside ? ` (${aside})` : ''}`;
  return uncertainties ? `${text.replace(/\.$/, '')}. That depends on ${uncertainties.join(', and on ')}` : text;
}

export interface Verdict {
  admitted: boolean;
  results: Results;
  /** With paths in the template. */
  violations: TracedViolation[];
  /** The injectors that the pod asks for, each with what keeps its work from being known. */
  injectors?: readonly { addon: Addon; uncertainty: string | undefined }[];
  template: PodTemplate;
  /** The pod after defaulting and mutation: the likeliest first, then under other values of what is not known. */
  pods: [Pod, ...Pod[]];
  /** Where definitions conflict, those under which the pod fares worst. */
  context: AdmissionContext;
}
