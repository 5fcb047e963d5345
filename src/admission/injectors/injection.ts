// The record of an injection, from which a violation is traced to whoever added its field.

import type { Pod } from '../../kube/pod.ts';
import type { Addon } from '../../workloads/addons/addon.ts';
import type { Field } from '../../workloads/fields/field.ts';
import type { Cause } from '../violation.ts';

/** What one injector did to a pod. */
export interface Injection {
  /** Undefined for what only the running copy shows. */
  addon: Addon | undefined;
  optIn: Cause | undefined;
  before: Pod;
  pod: Field;
  causes: Cause[];
  uncertainty: string | undefined;
}
