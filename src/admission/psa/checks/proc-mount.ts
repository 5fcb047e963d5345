// Refuses an unmasked /proc.

import { containersOf, type Pod } from '../../../kube/pod.ts';
import { podSpec, restrictedExample } from '../../examples.ts';
import { removing } from '../../violation.ts';
import { type Check, type Failure, failure, inContext, quoted, sparesUserNamespace, valuesOf, who } from '../check.ts';

function unmasked(pod: Pod): Failure | undefined {
  const violations = containersOf(pod).flatMap((ref) => {
    const value = ref.context.procMount ?? 'Default';
    const place = inContext(ref, 'procMount');
    const found = `container "${ref.name}" sets procMount: ${value}`;
    return value === 'Default'
      ? []
      : [{ ...place, value, found, allowed: 'allows only Default', remedy: removing(place.path) }];
  });
  return failure(
    violations,
    'procMount',
    () => `${who(violations)} must not set securityContext.procMount to ${quoted(valuesOf(violations))}`,
  );
}

export const procMount: Check = {
  id: 'psa/procMount',
  level: 'baseline',
  since: 0,
  summary: 'Containers must keep the default masks on /proc.',
  remedy: 'Remove securityContext.procMount.',
  versions: 'Servers before 1.33 reset the field, so it passes. From v1.35, pods with hostUsers: false are spared.',
  example: {
    cluster: 'kubernetes@1.34',
    failing: podSpec({ hostUsers: false }, { securityContext: { procMount: 'Unmasked' } }),
    passing: podSpec({ hostUsers: false }),
  },
  run: (pod, versions) => (sparesUserNamespace(pod, versions) ? undefined : unmasked(pod)),
};

export const procMountRestricted: Check = {
  id: 'psa/procMount_restricted',
  level: 'restricted',
  since: 35,
  replaces: procMount,
  summary: 'Containers must keep the default masks on /proc, even in a user namespace.',
  remedy: procMount.remedy,
  versions: '',
  example: restrictedExample({ procMount: 'Unmasked' }, { hostUsers: false }),
  run: unmasked,
};
