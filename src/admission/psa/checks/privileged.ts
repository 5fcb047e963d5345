// Refuses privileged containers.

import { containersOf } from '../../../kube/pod.ts';
import { inContainer } from '../../examples.ts';
import { setting } from '../../violation.ts';
import { type Check, failure, inContext, who } from '../check.ts';

export const privileged: Check = {
  id: 'psa/privileged',
  level: 'baseline',
  since: 0,
  summary: 'Containers must not be privileged.',
  remedy: 'Set securityContext.privileged to false, and add only the capabilities that the program needs.',
  versions: '',
  example: { failing: inContainer({ privileged: true }), passing: inContainer({ privileged: false }) },
  run(pod) {
    const violations = containersOf(pod)
      .filter(({ context }) => context.privileged)
      .map((ref) => ({
        ...inContext(ref, 'privileged'),
        value: 'true',
        found: `container "${ref.name}" sets privileged: true`,
        allowed: 'allows only false',
        remedy: setting([...ref.contextPath, 'privileged'], false),
      }));
    return failure(violations, 'privileged', () => `${who(violations)} must not set securityContext.privileged=true`);
  },
};
