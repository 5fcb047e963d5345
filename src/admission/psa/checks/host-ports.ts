// Refuses host ports.

import { plural } from '../../../base/words.ts';
import { containersOf, hostPortsOf } from '../../../kube/pod.ts';
import { podSpec } from '../../examples.ts';
import { removingHostPort } from '../../violation.ts';
import { type Check, containerNames, failure, valuesOf, who } from '../check.ts';

export const hostPorts: Check = {
  id: 'psa/hostPorts',
  level: 'baseline',
  since: 0,
  summary: 'Containers must not use host ports. With hostNetwork, every containerPort is one.',
  remedy: 'Remove hostPort and hostNetwork, and expose the port through a Service.',
  versions: 'From server 1.28, the warning on a Deployment omits implied host ports; the pod is refused all the same.',
  example: {
    failing: podSpec({}, { ports: [{ containerPort: 8080, hostPort: 8080 }] }),
    passing: podSpec({}, { ports: [{ containerPort: 8080 }] }),
  },
  run(pod) {
    const violations = containersOf(pod).flatMap((ref) =>
      hostPortsOf(ref).map(({ port, path }) => ({
        path,
        container: ref.name,
        value: `${port}`,
        found: `container "${ref.name}" uses host port ${port}`,
        allowed: 'allows none',
        remedy: removingHostPort(pod, path),
      })),
    );
    return failure(violations, 'hostPort', () => {
      const ports = valuesOf(violations);
      return `${who(violations)} ${plural(containerNames(violations).length, 'uses', 'use')} ${plural(ports.length, 'hostPort')} ${ports.join(', ')}`;
    });
  },
};
