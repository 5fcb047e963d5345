// Reads a PodSecurityPolicy.

import { at, type Json, listAt, type Path, stringAt, stringsAt } from '../base/json.ts';
import type { Manifest } from '../kube/manifest.ts';
import { conform, type FieldError, type Shape } from '../kube/shape.ts';
import { SELINUX_SHAPE } from '../kube/template.ts';
import type { Constraints, IdRule, Range } from './constraints.ts';
import { COMMON_SHAPE, RANGES, rangesAt, readCommon, seLinuxOptionsAt } from './constraints.ts';

/** A pair of annotations: the list of allowed profiles as written, and the default. */
export interface ProfileRule {
  allowed: string | undefined;
  byDefault: string | undefined;
}

export interface Psp extends Constraints {
  engine: 'psp';
  runAsGroup: IdRule;
  hostPorts: Range[];
  allowedHostPaths: { prefix: string; readOnly: boolean }[];
  allowedCSIDrivers: string[];
  runtimeClass: { allowed: string[]; byDefault: string | undefined } | undefined;
  seccomp: ProfileRule;
  apparmor: ProfileRule;
}

const PROFILE_PREFIXES = {
  seccomp: 'seccomp.security.alpha.kubernetes.io/',
  apparmor: 'apparmor.security.beta.kubernetes.io/',
};
const STRATEGY: Shape = { rule: 'string', ranges: RANGES };
const SPEC: Shape = {
  ...COMMON_SHAPE,
  privileged: 'boolean',
  hostNetwork: 'boolean',
  hostPID: 'boolean',
  hostIPC: 'boolean',
  hostPorts: RANGES,
  runAsUser: STRATEGY,
  runAsGroup: STRATEGY,
  fsGroup: STRATEGY,
  supplementalGroups: STRATEGY,
  seLinux: { rule: 'string', seLinuxOptions: SELINUX_SHAPE },
  allowedHostPaths: [{ pathPrefix: 'string', readOnly: 'boolean' }],
  allowedCSIDrivers: [{ name: 'string' }],
  allowedProcMountTypes: ['string'],
  runtimeClass: { allowedRuntimeClassNames: ['string'], defaultRuntimeClassName: 'string' },
};

export function pspVolumeName(source: string): string {
  return source === 'cephfs' ? 'cephFS' : source;
}

export function profileRulePath(kind: 'seccomp' | 'apparmor', key = 'allowedProfileNames'): Path {
  return ['metadata', 'annotations', PROFILE_PREFIXES[kind] + key];
}

function brokenStrategy(spec: Json | undefined): FieldError | undefined {
  const needsRanges = (field: string): boolean => /^M\w+RunAs$/.test(stringAt(spec, field, 'rule') ?? '');
  const field = ['runAsUser', 'fsGroup', 'supplementalGroups'].find(
    (one) => needsRanges(one) && listAt(spec, one, 'ranges').length === 0,
  );
  if (field) return { path: ['spec', field, 'rule'], message: `${field} has no ranges` };
  const lacksOptions = needsRanges('seLinux') && !at(spec, 'seLinux', 'seLinuxOptions');
  return lacksOptions ? { path: ['spec', 'seLinux', 'rule'], message: 'seLinux has no seLinuxOptions' } : undefined;
}

/** Adds to `faults` the values of the wrong type; `pspFaults` gives the API's other reasons to refuse the policy. */
export function readPsp({ value, name }: Manifest, fieldErrors: FieldError[]): Psp {
  const spec = conform(at(value, 'spec'), SPEC, ['spec'], fieldErrors);
  const idRule = (field: string): IdRule => ({
    rule: stringAt(spec, field, 'rule') ?? 'RunAsAny',
    ranges: rangesAt(spec, field, 'ranges'),
  });
  const profileRule = (kind: 'seccomp' | 'apparmor'): ProfileRule => {
    const allowed = at(value, ...profileRulePath(kind));
    return {
      allowed: typeof allowed === 'string' ? allowed : undefined,
      byDefault: stringAt(value, ...profileRulePath(kind, 'defaultProfileName')),
    };
  };
  const runtimeClass = at(spec, 'runtimeClass');
  return {
    ...readCommon(spec),
    engine: 'psp',
    name,
    privileged: at(spec, 'privileged') === true,
    hostNetwork: at(spec, 'hostNetwork') === true,
    hostPID: at(spec, 'hostPID') === true,
    hostIPC: at(spec, 'hostIPC') === true,
    hostPorts: rangesAt(spec, 'hostPorts'),
    volumes: stringsAt(spec, 'volumes'),
    runAsUser: idRule('runAsUser'),
    runAsGroup: idRule('runAsGroup'),
    fsGroup: idRule('fsGroup'),
    supplementalGroups: idRule('supplementalGroups'),
    seLinux: stringAt(spec, 'seLinux', 'rule') === 'MustRunAs' ? seLinuxOptionsAt(spec, 'seLinux') : undefined,
    allowedHostPaths: listAt(spec, 'allowedHostPaths').map((entry) => ({
      prefix: stringAt(entry, 'pathPrefix') ?? '',
      readOnly: at(entry, 'readOnly') === true,
    })),
    allowedCSIDrivers: listAt(spec, 'allowedCSIDrivers').map((entry) => stringAt(entry, 'name') ?? ''),
    runtimeClass: runtimeClass
      ? {
          allowed: stringsAt(runtimeClass, 'allowedRuntimeClassNames'),
          byDefault: stringAt(runtimeClass, 'defaultRuntimeClassName'),
        }
      : undefined,
    seccomp: profileRule('seccomp'),
    apparmor: profileRule('apparmor'),
    broken: brokenStrategy(spec),
  };
}
