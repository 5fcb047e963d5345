// Refuses added capabilities and, under restricted, containers that do not drop all.

import { containersOf, type Pod } from '../../../kube/pod.ts';
import { inContainer, restrictedExample } from '../../examples.ts';
import { removing, setting } from '../../violation.ts';
import { type Check, type CheckViolation, failure, inContext, quoted, sparesWindows, valuesOf, who } from '../check.ts';

export const BASELINE_CAPABILITIES = [
  ...['AUDIT_WRITE', 'CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'FSETID', 'KILL', 'MKNOD', 'NET_BIND_SERVICE'],
  ...['SETFCAP', 'SETGID', 'SETPCAP', 'SETUID', 'SYS_CHROOT'],
];

function added(pod: Pod, permitted: string[], allowed: string): CheckViolation[] {
  return containersOf(pod).flatMap((ref) =>
    (ref.context.capabilities?.add ?? []).flatMap((value, index) => {
      if (permitted.includes(value)) return [];
      const place = inContext(ref, 'capabilities', 'add', index);
      const plain = value.toUpperCase().replace(/^CAP_/, '');
      const found = `container "${ref.name}" adds capability ${value || '""'}`;
      if (!permitted.includes(plain)) return [{ ...place, value, found, allowed, remedy: removing(place.path) }];
      return [{ ...place, value, found, allowed: `knows it only as ${plain}`, remedy: setting(place.path, plain) }];
    }),
  );
}

function notDropping(pod: Pod): CheckViolation[] {
  return containersOf(pod).flatMap((ref) => {
    const { drop = [] } = ref.context.capabilities ?? {};
    if (drop.includes('ALL')) return [];
    const place = inContext(ref, 'capabilities', 'drop');
    const misspelt = drop.find((name) => name.toUpperCase() === 'ALL');
    const found = `container "${ref.name}" ${misspelt ? `drops "${misspelt}", and case matters` : 'does not drop all capabilities'}`;
    return [
      {
        ...place,
        value: 'drop',
        found,
        allowed: 'requires capabilities.drop: [ALL]',
        remedy: setting(place.path, ['ALL'], true),
      },
    ];
  });
}

function addedDetail(violations: CheckViolation[]): string {
  return `${who(violations)} must not include ${quoted(valuesOf(violations))} in securityContext.capabilities.add`;
}

export const capabilitiesBaseline: Check = {
  id: 'psa/capabilities_baseline',
  level: 'baseline',
  since: 0,
  summary: `Containers may add only these capabilities: ${BASELINE_CAPABILITIES.join(', ')}.`,
  remedy: 'Remove the capability from securityContext.capabilities.add.',
  versions: 'Names are exact: CAP_CHOWN and chown both fail.',
  example: {
    failing: inContainer({ capabilities: { add: ['NET_ADMIN'] } }),
    passing: inContainer({ capabilities: { add: ['CHOWN'] } }),
  },
  run(pod) {
    const violations = added(
      pod,
      BASELINE_CAPABILITIES,
      'allows only the default set, such as CHOWN and NET_BIND_SERVICE',
    );
    return failure(violations, 'non-default capabilities', () => addedDetail(violations));
  },
};

export const capabilitiesRestricted: Check = {
  id: 'psa/capabilities_restricted',
  level: 'restricted',
  since: 22,
  replaces: capabilitiesBaseline,
  summary: 'Every container must drop ALL capabilities, and may add only NET_BIND_SERVICE.',
  remedy: 'Set securityContext.capabilities.drop to [ALL], and add nothing but NET_BIND_SERVICE.',
  versions: 'From v1.25, Windows pods are spared.',
  example: restrictedExample({ capabilities: null }),
  run(pod, versions) {
    if (sparesWindows(pod, versions)) return undefined;
    const kept = notDropping(pod);
    const extra = added(pod, ['NET_BIND_SERVICE'], 'allows only NET_BIND_SERVICE');
    return failure([...kept, ...extra], 'unrestricted capabilities', () =>
      [
        kept.length > 0 && `${who(kept)} must set securityContext.capabilities.drop=["ALL"]`,
        extra.length > 0 && addedDetail(extra),
      ]
        .filter(Boolean)
        .join('; '),
    );
  },
};
