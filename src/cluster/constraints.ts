// Reads the fields that PSPs and SCCs share.

import { at, type Json, listAt, objectAt, type Path, stringAt, stringsAt } from '../base/json.ts';
import type { SeLinuxOptions } from '../kube/pod.ts';
import type { PolicyEngine } from '../kube/rbac.ts';
import type { FieldError, Shape } from '../kube/shape.ts';

/** Both ends are inclusive. */
export interface Range {
  min: number;
  max: number;
}

export interface IdRule {
  rule: string;
  ranges: Range[];
}

/** What PSPs and SCCs have in common, under PSP's field names. */
export interface Constraints {
  engine: PolicyEngine;
  name: string;
  privileged: boolean;
  hostNetwork: boolean;
  hostPID: boolean;
  hostIPC: boolean;
  allowedCapabilities: string[];
  defaultAddCapabilities: string[];
  requiredDropCapabilities: string[];
  volumes: string[];
  allowedFlexVolumes: string[];
  readOnlyRootFilesystem: boolean;
  allowPrivilegeEscalation: boolean;
  defaultAllowPrivilegeEscalation: boolean | undefined;
  forbiddenSysctls: string[];
  allowedUnsafeSysctls: string[];
  runAsUser: IdRule;
  fsGroup: IdRule;
  supplementalGroups: IdRule;
  /** The options that pods must have; undefined when any will do. */
  seLinux: SeLinuxOptions | undefined;
  /** The API accepts the policy, but admission cannot build it. */
  broken: FieldError | undefined;
}

export const RANGES: Shape = [{ min: 'integer', max: 'integer' }];
export const COMMON_SHAPE: Record<string, Shape> = {
  allowedCapabilities: ['string'],
  defaultAddCapabilities: ['string'],
  requiredDropCapabilities: ['string'],
  volumes: ['string'],
  allowedFlexVolumes: [{ driver: 'string' }],
  readOnlyRootFilesystem: 'boolean',
  allowPrivilegeEscalation: 'boolean',
  defaultAllowPrivilegeEscalation: 'boolean',
  forbiddenSysctls: ['string'],
  allowedUnsafeSysctls: ['string'],
};

export function rangesAt(value: Json | undefined, ...path: Path): Range[] {
  return listAt(value, ...path).map((range) => ({
    min: Number(at(range, 'min') ?? 0),
    max: Number(at(range, 'max') ?? 0),
  }));
}

export function inRanges(id: number, ranges: readonly Range[]): boolean {
  return ranges.some(({ min, max }) => id >= min && id <= max);
}

export function seLinuxOptionsAt(value: Json | undefined, ...path: Path): SeLinuxOptions {
  return objectAt(value, ...path, 'seLinuxOptions');
}

/** An exact name, or a prefix that ends in `*`. */
export function matchesSysctl(pattern: string, name: string): boolean {
  return pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : pattern === name;
}

/** The fields that both kinds spell alike. `fields` has been through `conform`. */
export function readCommon(fields: Json | undefined): Pick<Constraints, CommonField> {
  const byDefault = at(fields, 'defaultAllowPrivilegeEscalation');
  return {
    allowedCapabilities: stringsAt(fields, 'allowedCapabilities'),
    defaultAddCapabilities: stringsAt(fields, 'defaultAddCapabilities'),
    requiredDropCapabilities: stringsAt(fields, 'requiredDropCapabilities'),
    allowedFlexVolumes: listAt(fields, 'allowedFlexVolumes').map((entry) => stringAt(entry, 'driver') ?? ''),
    readOnlyRootFilesystem: at(fields, 'readOnlyRootFilesystem') === true,
    allowPrivilegeEscalation: at(fields, 'allowPrivilegeEscalation') !== false,
    defaultAllowPrivilegeEscalation: typeof byDefault === 'boolean' ? byDefault : undefined,
    forbiddenSysctls: stringsAt(fields, 'forbiddenSysctls'),
    allowedUnsafeSysctls: stringsAt(fields, 'allowedUnsafeSysctls'),
  };
}

type CommonField = Extract<
  keyof Constraints,
  `${string}${'Capabilities' | 'Sysctls' | 'Escalation' | 'FlexVolumes' | 'Filesystem'}`
>;

/** The contradictions for which the API refuses either kind. `base` is the path to the policy's fields. */
export function* commonErrors(policy: Constraints, base: Path): Iterable<FieldError> {
  const { requiredDropCapabilities: dropped, allowedCapabilities: allowed, defaultAddCapabilities: added } = policy;
  const path = [...base, 'requiredDropCapabilities'];
  const both = dropped.find((name) => allowed.includes(name) || added.includes(name));
  if (dropped.length > 0 && allowed.includes('*'))
    yield { path, message: 'requiredDropCapabilities must be empty when all capabilities are allowed' };
  if (both) yield { path, message: `capability ${both} must be dropped, and is also allowed or added` };
  if (policy.defaultAllowPrivilegeEscalation && !policy.allowPrivilegeEscalation) {
    yield {
      path: [...base, 'defaultAllowPrivilegeEscalation'],
      message: 'privilege escalation is on by default, and also forbidden',
    };
  }
  const overlap = policy.allowedUnsafeSysctls.find((one) =>
    policy.forbiddenSysctls.some(
      (other) => matchesSysctl(one, other.replace(/\*$/, '')) || matchesSysctl(other, one.replace(/\*$/, '')),
    ),
  );
  if (overlap)
    yield { path: [...base, 'allowedUnsafeSysctls'], message: `sysctl ${overlap} is both allowed and forbidden` };
  for (const field of ['runAsUser', 'fsGroup', 'supplementalGroups'] as const) {
    if (policy[field].ranges.some(isBadRange))
      yield { path: [...base, field], message: `${field} has a range that is negative or ends before it starts` };
  }
}

export function isBadRange({ min, max }: Range): boolean {
  return min < 0 || max < min;
}

export function* strategyErrors(
  fields: Json | undefined,
  base: Path,
  key: string,
  allowed: Record<string, string[]>,
): Iterable<FieldError> {
  for (const [field, rules] of Object.entries(allowed)) {
    if (rules.includes(stringAt(fields, field, key) ?? '')) continue;
    yield {
      path: [...base, field, key],
      message: `${field}.${key} must be one of ${rules.filter(Boolean).join(', ')}`,
    };
  }
}
