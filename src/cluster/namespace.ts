// Reads what a Namespace says to admission.

import { at, type Path, stringAt } from '../base/json.ts';
import { annotationOf, type Manifest } from '../kube/manifest.ts';
import type { FieldError } from '../kube/shape.ts';
import type { OptInReader, OptIns } from '../workloads/addons/addon.ts';
import { PSA_KEYS, PSA_PREFIX, type PsaSettings, setPsa } from './levels.ts';

export const RUN_LEVEL_LABEL = 'openshift.io/run-level';
export const ALLOCATION_PREFIX = 'openshift.io/sa.scc.';
const SYNC_LABEL = 'security.openshift.io/scc.podSecurityLabelSync';

/** What OpenShift has allocated to a namespace, as written in its annotations. */
export interface Allocation {
  uids?: string;
  groups?: string;
  mcs?: string;
}

export interface Namespace {
  psa: PsaSettings;
  runLevel: string | undefined;
  labelSync: string | undefined;
  allocation: Allocation;
  optIns?: OptIns;
  /** Why the API would refuse it, so that nothing can be deployed into it. */
  fieldErrors: FieldError[];
}

export const UNKNOWN_NAMESPACE: Namespace = {
  psa: {},
  runLevel: undefined,
  labelSync: undefined,
  allocation: {},
  fieldErrors: [],
};

export function labelPath(key: string): Path {
  return ['metadata', 'labels', key];
}

/** @param stored the Namespace is in the cluster already, where a bad label from before PSA stays. */
export function readNamespace(manifest: Manifest, stored: boolean, optInsOf?: OptInReader): Namespace {
  const { value, name } = manifest;
  const psa: PsaSettings = {};
  const fieldErrors: FieldError[] = [];
  for (const key of PSA_KEYS) {
    const path = labelPath(PSA_PREFIX + key);
    const label = at(value, ...path);
    const problem = label === undefined ? undefined : setPsa(psa, key, label ?? '');
    if (!problem) continue;
    if (stored) setPsa(psa, key, key.endsWith('-version') ? 'latest' : key === 'enforce' ? 'restricted' : 'privileged');
    else
      fieldErrors.push({
        path,
        message: `Namespace "${name}" has ${PSA_PREFIX}${key}: ${JSON.stringify(label ?? '')}, which ${problem}`,
      });
  }
  const allocated = (key: string): string | undefined => annotationOf(manifest, ALLOCATION_PREFIX + key);
  return {
    psa,
    runLevel: stringAt(value, ...labelPath(RUN_LEVEL_LABEL)),
    labelSync: stringAt(value, ...labelPath(SYNC_LABEL)),
    allocation: { uids: allocated('uid-range'), groups: allocated('supplemental-groups'), mcs: allocated('mcs') },
    optIns: optInsOf?.(at(value, 'metadata')),
    fieldErrors,
  };
}

/** The labels and annotations through which a Namespace may have more injected than it had. */
export function gainedOptIns(before: Namespace, after: Namespace): Path[] {
  return (['labels', 'annotations'] as const).flatMap((field) =>
    Object.entries(after.optIns?.[field] ?? {})
      .filter(([key, value]) => before.optIns?.[field][key] !== value && !/^(?:disabled|false)$/.test(value))
      .map(([key]) => ['metadata', field, key]),
  );
}
