// Decides whether the API accepts a PSP.

import { at, type Json, type Path } from '../base/json.ts';
import { isProfileName } from '../kube/profiles.ts';
import type { FieldError } from '../kube/shape.ts';
import { VOLUME_SOURCES } from '../kube/template.ts';
import { commonErrors, isBadRange, strategyErrors } from './constraints.ts';
import { type Psp, profileRulePath, pspVolumeName } from './psp.ts';

const GROUP_RULES = ['MustRunAs', 'MayRunAs', 'RunAsAny'];
const VOLUME_TYPES = ['*', ...VOLUME_SOURCES.filter((source) => source !== 'image').map(pspVolumeName)];
const SYSCTL_PATTERN = /^(?:[a-z0-9](?:[-_a-z0-9]*[a-z0-9])?\.)*(?:[a-z0-9][-_a-z0-9]*)?[a-z0-9*]$/;
const DNS_NAME = /^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?(?:\.[a-z0-9](?:[-a-z0-9]*[a-z0-9])?)*$/;

function itemErrors(
  field: Path,
  items: string[],
  isBad: (item: string, index: number) => boolean,
  text: string,
): FieldError[] {
  return items.flatMap((item, index) =>
    isBad(item, index) ? [{ path: ['spec', ...field, index], message: `"${item}" ${text}` }] : [],
  );
}

function* profileErrors(psp: Psp): Iterable<FieldError> {
  for (const kind of ['seccomp', 'apparmor'] as const) {
    const { allowed, byDefault } = psp[kind];
    const isBad = (name: string): boolean => !isProfileName(kind, name) && !(kind === 'seccomp' && name === '*');
    const bad = allowed ? allowed.split(',').find(isBad) : undefined;
    if (bad !== undefined) yield { path: profileRulePath(kind), message: `"${bad}" is not a valid ${kind} profile` };
    if (byDefault && !isProfileName(kind, byDefault)) {
      yield {
        path: profileRulePath(kind, 'defaultProfileName'),
        message: `"${byDefault}" is not a valid ${kind} profile`,
      };
    }
  }
}

function* idErrors(psp: Psp, spec: Json | undefined): Iterable<FieldError> {
  yield* strategyErrors(spec, ['spec'], 'rule', {
    runAsUser: ['MustRunAs', 'MustRunAsNonRoot', 'RunAsAny'],
    seLinux: ['MustRunAs', 'RunAsAny'],
    fsGroup: GROUP_RULES,
    supplementalGroups: GROUP_RULES,
    ...(at(spec, 'runAsGroup') && { runAsGroup: GROUP_RULES }),
  });
  const { rule, ranges } = psp.runAsGroup;
  if ((rule === 'RunAsAny') !== (ranges.length === 0) || ranges.some(isBadRange)) {
    yield {
      path: ['spec', 'runAsGroup'],
      message: 'runAsGroup needs valid ranges under MustRunAs and MayRunAs, and none under RunAsAny',
    };
  }
}

function* volumeErrors({
  volumes,
  allowedCSIDrivers,
  allowedFlexVolumes,
  allowedHostPaths,
}: Psp): Iterable<FieldError> {
  yield* itemErrors(['allowedFlexVolumes'], allowedFlexVolumes, (driver) => !driver, "is not a flex driver's name");
  yield* itemErrors(['volumes'], volumes, (type) => !VOLUME_TYPES.includes(type), 'is not a volume type');
  yield* itemErrors(
    ['allowedCSIDrivers'],
    allowedCSIDrivers,
    (name) => !DNS_NAME.test(name.toLowerCase()),
    "is not a CSI driver's name",
  );
  for (const [index, { prefix }] of allowedHostPaths.entries()) {
    if (prefix && !prefix.split('/').includes('..')) continue;
    yield {
      path: ['spec', 'allowedHostPaths', index, 'pathPrefix'],
      message: 'a pathPrefix must be set, and must not hold ".."',
    };
  }
}

function* runtimeClassErrors({ runtimeClass }: Psp): Iterable<FieldError> {
  const { allowed = [], byDefault } = runtimeClass ?? {};
  const field = ['runtimeClass', 'allowedRuntimeClassNames'];
  const isBad = (name: string): boolean => (name === '*' ? allowed.length > 1 : !DNS_NAME.test(name));
  yield* itemErrors(field, allowed, isBad, "is neither a runtime class's name nor a lone *");
  yield* itemErrors(field, allowed, (name, index) => allowed.indexOf(name) < index, 'is listed twice');
  if (byDefault && !allowed.includes(byDefault) && !allowed.includes('*')) {
    yield {
      path: ['spec', 'runtimeClass', 'defaultRuntimeClassName'],
      message: 'the default runtime class is not among the allowed ones',
    };
  }
}

function* sysctlErrors(psp: Psp): Iterable<FieldError> {
  for (const field of ['allowedUnsafeSysctls', 'forbiddenSysctls'] as const) {
    const isBad = (pattern: string): boolean =>
      pattern === '*' ? psp[field].length > 1 : !SYSCTL_PATTERN.test(pattern);
    yield* itemErrors(
      [field],
      psp[field],
      isBad,
      "is not a sysctl's dotted name, a prefix that ends in *, or a lone *",
    );
  }
}

/** Why the API refuses a policy whose values have the right types. */
export function pspErrors(psp: Psp, spec: Json | undefined): FieldError[] {
  return [
    ...idErrors(psp, spec),
    ...volumeErrors(psp),
    ...runtimeClassErrors(psp),
    ...sysctlErrors(psp),
    ...commonErrors(psp, ['spec']),
    ...profileErrors(psp),
  ];
}
