// Reads a SecurityContextConstraints object.

import { at, type Json, stringAt, stringsAt } from '../base/json.ts';
import type { Manifest } from '../kube/manifest.ts';
import { conform, type FieldError, type Shape } from '../kube/shape.ts';
import { SELINUX_SHAPE, VOLUME_SOURCES } from '../kube/template.ts';
import type { Constraints, IdRule } from './constraints.ts';
import {
  COMMON_SHAPE,
  commonErrors,
  RANGES,
  rangesAt,
  readCommon,
  seLinuxOptionsAt,
  strategyErrors,
} from './constraints.ts';

/** An id rule with no ranges, and SELinux options with no level, take the namespace's. */
export interface Scc extends Constraints {
  engine: 'scc';
  priority: number;
  hostPorts: boolean;
  seccompProfiles: string[];
  requiresUserNamespace: boolean;
  users: string[];
  groups: string[];
}

const VOLUME_NAMES: Record<string, string> = { cephfs: 'cephFS', vsphereVolume: 'vsphere', storageos: 'storageOS' };
const GROUP_STRATEGY: Shape = { type: 'string', ranges: RANGES };
const FIELDS: Shape = {
  ...COMMON_SHAPE,
  priority: 'integer',
  allowPrivilegedContainer: 'boolean',
  allowHostNetwork: 'boolean',
  allowHostPorts: 'boolean',
  allowHostPID: 'boolean',
  allowHostIPC: 'boolean',
  allowHostDirVolumePlugin: 'boolean',
  runAsUser: { type: 'string', uid: 'integer', uidRangeMin: 'integer', uidRangeMax: 'integer' },
  seLinuxContext: { type: 'string', seLinuxOptions: SELINUX_SHAPE },
  fsGroup: GROUP_STRATEGY,
  supplementalGroups: GROUP_STRATEGY,
  seccompProfiles: ['string'],
  userNamespaceLevel: 'string',
  users: ['string'],
  groups: ['string'],
};

export function sccVolumeName(source: string): string {
  return VOLUME_NAMES[source] ?? source;
}

/** `allowHostDirVolumePlugin` overrules the list. */
function normalVolumes(fields: Json | undefined): string[] {
  const written = at(fields, 'volumes') === undefined ? ['*'] : stringsAt(fields, 'volumes');
  if (at(fields, 'allowHostDirVolumePlugin') === true)
    return written.includes('*') ? written : [...written, 'hostPath'];
  return (written.includes('*') ? VOLUME_SOURCES.map(sccVolumeName) : written).filter((type) => type !== 'hostPath');
}

function userRule(fields: Json | undefined): { rule: IdRule; missing?: string } {
  const rule = stringAt(fields, 'runAsUser', 'type') ?? '';
  const [uid, min, max] = ['uid', 'uidRangeMin', 'uidRangeMax'].map((field) => at(fields, 'runAsUser', field));
  const open = { rule, ranges: [] };
  if (rule === 'MustRunAs')
    return typeof uid === 'number'
      ? { rule: { rule, ranges: [{ min: uid, max: uid }] } }
      : { rule: open, missing: 'UID' };
  if (rule !== 'MustRunAsRange' || (min === undefined && max === undefined)) return { rule: open };
  if (typeof min === 'number' && typeof max === 'number') return { rule: { rule, ranges: [{ min, max }] } };
  return { rule: open, missing: min === undefined ? 'UIDRangeMin' : 'UIDRangeMax' };
}

function* sccErrors(scc: Scc, fields: Json | undefined): Iterable<FieldError> {
  yield* strategyErrors(fields, [], 'type', {
    runAsUser: ['MustRunAs', 'MustRunAsRange', 'MustRunAsNonRoot', 'RunAsAny'],
    seLinuxContext: ['MustRunAs', 'RunAsAny'],
    fsGroup: ['', 'MustRunAs', 'RunAsAny'],
    supplementalGroups: ['', 'MustRunAs', 'RunAsAny'],
  });
  if (scc.priority < 0) yield { path: ['priority'], message: 'priority must not be negative' };
  if (scc.volumes.includes('none') && scc.volumes.length > 1)
    yield { path: ['volumes'], message: '"none" cannot stand beside other volumes' };
  if (scc.allowedFlexVolumes.length > 0 && !scc.volumes.includes('flexVolume') && !scc.volumes.includes('*')) {
    yield { path: ['allowedFlexVolumes'], message: 'allowedFlexVolumes needs flexVolume among the volumes' };
  }
}

/** Adds to `faults` whatever makes the API refuse the SCC. */
export function readScc({ value, name }: Manifest, fieldErrors: FieldError[]): Scc {
  const fields = conform(value, FIELDS, [], fieldErrors);
  const groupRule = (field: string): IdRule => ({
    rule: stringAt(fields, field, 'type') ?? 'RunAsAny',
    ranges: rangesAt(fields, field, 'ranges'),
  });
  const { rule: runAsUser, missing } = userRule(fields);
  const scc: Scc = {
    ...readCommon(fields),
    engine: 'scc',
    name,
    priority: Number(at(fields, 'priority') ?? 0),
    privileged: at(fields, 'allowPrivilegedContainer') === true,
    hostNetwork: at(fields, 'allowHostNetwork') === true,
    hostPorts: at(fields, 'allowHostPorts') === true,
    hostPID: at(fields, 'allowHostPID') === true,
    hostIPC: at(fields, 'allowHostIPC') === true,
    volumes: normalVolumes(fields),
    runAsUser,
    fsGroup: groupRule('fsGroup'),
    supplementalGroups: groupRule('supplementalGroups'),
    seLinux:
      stringAt(fields, 'seLinuxContext', 'type') === 'MustRunAs'
        ? seLinuxOptionsAt(fields, 'seLinuxContext')
        : undefined,
    seccompProfiles: stringsAt(fields, 'seccompProfiles'),
    requiresUserNamespace: stringAt(fields, 'userNamespaceLevel') === 'RequirePodLevel',
    users: stringsAt(fields, 'users'),
    groups: stringsAt(fields, 'groups'),
    broken: missing ? { path: ['runAsUser', 'type'], message: `${runAsUser.rule} requires a ${missing}` } : undefined,
  };
  fieldErrors.push(...sccErrors(scc, fields), ...commonErrors(scc, []));
  return scc;
}
