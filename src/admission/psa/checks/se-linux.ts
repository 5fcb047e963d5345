// Refuses SELinux users, roles and unusual types.

import { plural } from '../../../base/words.ts';
import { describeHolder, holdersOf } from '../../../kube/pod.ts';
import { inPod } from '../../examples.ts';
import { removing } from '../../violation.ts';
import { type Check, failure, inContext, quoted, valuesOf, who } from '../check.ts';

export const CONTAINER_TYPES = ['container_t', 'container_init_t', 'container_kvm_t'];

export const seLinuxOptions: Check = {
  id: 'psa/seLinuxOptions',
  level: 'baseline',
  since: 0,
  summary: `SELinux user and role must be unset, and the type unset or one of ${CONTAINER_TYPES.join(', ')}.`,
  remedy: 'Remove the user, role or type; the level is free.',
  versions: 'From v1.31, container_engine_t is allowed too.',
  example: {
    failing: inPod({ seLinuxOptions: { type: 'spc_t' } }),
    passing: inPod({ seLinuxOptions: { type: 'container_t' } }),
  },
  run(pod, { policy, server }) {
    const types = policy >= 31 ? [...CONTAINER_TYPES, 'container_engine_t'] : CONTAINER_TYPES;
    const violations = holdersOf(pod).flatMap((holder) =>
      (['type', 'user', 'role'] as const).flatMap((field) => {
        const value = holder.context.seLinuxOptions?.[field];
        if (!value || (field === 'type' && types.includes(value))) return [];
        const place = inContext(holder, 'seLinuxOptions', field);
        const found = `${describeHolder(holder)} sets SELinux ${field} ${value}`;
        const allowed = field === 'type' ? `allows only ${types.join(', ')}` : `allows no ${field}`;
        return [{ ...place, field, value, found, allowed, remedy: removing(place.path) }];
      }),
    );
    return failure(violations, 'seLinuxOptions', () => {
      const bad = valuesOf(violations.filter(({ field }) => field === 'type'));
      const others = ['user', 'role']
        .filter((name) => violations.some(({ field }) => field === name))
        .map((name) => `${name} may not be set`);
      const parts =
        bad.length > 0 ? [`${plural(bad.length, 'type')} ${quoted(bad)}`, ...others] : server <= 25 ? [] : others;
      return `${who(violations)} set forbidden securityContext.seLinuxOptions: ${parts.join('; ')}`;
    });
  },
};
