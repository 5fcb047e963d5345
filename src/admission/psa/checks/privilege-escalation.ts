// Requires allowPrivilegeEscalation: false.

import { containersOf } from '../../../kube/pod.ts';
import { restrictedExample } from '../../examples.ts';
import { setting } from '../../violation.ts';
import { type Check, failure, inContext, sparesWindows, who } from '../check.ts';

export const allowPrivilegeEscalation: Check = {
  id: 'psa/allowPrivilegeEscalation',
  level: 'restricted',
  since: 8,
  summary: 'Every container must forbid privilege escalation.',
  remedy: "Set allowPrivilegeEscalation to false in each container's securityContext; the pod's has no such field.",
  versions: 'From v1.25, Windows pods are spared.',
  example: restrictedExample({ allowPrivilegeEscalation: null }),
  run(pod, versions) {
    const violations = (sparesWindows(pod, versions) ? [] : containersOf(pod)).flatMap((ref) => {
      const { allowPrivilegeEscalation: value, privileged, capabilities } = ref.context;
      if (value === false) return [];
      const place = inContext(ref, 'allowPrivilegeEscalation');
      const found = `container "${ref.name}" ${value ? 'sets allowPrivilegeEscalation: true' : 'leaves allowPrivilegeEscalation unset'}`;
      const isAskedFor = value || privileged || capabilities?.add?.includes('CAP_SYS_ADMIN');
      return [
        {
          ...place,
          value: `${value ?? ''}`,
          found,
          allowed: 'requires false',
          remedy: setting(place.path, false, !isAskedFor),
        },
      ];
    });
    return failure(
      violations,
      'allowPrivilegeEscalation != false',
      () => `${who(violations)} must set securityContext.allowPrivilegeEscalation=false`,
    );
  },
};
