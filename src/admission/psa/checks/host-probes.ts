// Refuses probes and hooks that name a host.

import { plural } from '../../../base/words.ts';
import { containersOf } from '../../../kube/pod.ts';
import { fieldOf } from '../../../kube/written.ts';
import { podSpec } from '../../examples.ts';
import { removing } from '../../violation.ts';
import { type Check, containerList, containerNames, failure, quoted, valuesOf } from '../check.ts';

const HANDLERS = [
  ['livenessProbe'],
  ['readinessProbe'],
  ['startupProbe'],
  ['lifecycle', 'postStart'],
  ['lifecycle', 'preStop'],
];
const HOST_FIELDS = HANDLERS.flatMap((handler) =>
  ['httpGet', 'tcpSocket'].map((action) => [...handler, action, 'host']),
);

export const hostProbes: Check = {
  id: 'psa/hostProbesAndHostLifecycle',
  level: 'baseline',
  since: 34,
  summary: 'Probes and lifecycle hooks must not name a host, not even localhost.',
  remedy: "Remove the host field; the pod's own address is the default.",
  versions: '',
  example: {
    failing: podSpec({}, { livenessProbe: { httpGet: { host: '127.0.0.1', port: 8080 } } }),
    passing: podSpec({}, { livenessProbe: { httpGet: { port: 8080 } } }),
  },
  run(pod) {
    const violations = containersOf(pod).flatMap((ref) =>
      HOST_FIELDS.flatMap((field) => {
        const path = [...ref.path, ...field];
        const value = fieldOf(pod, path);
        if (typeof value !== 'string' || value === '') return [];
        const found = `container "${ref.name}" sets ${field.join('.')} to "${value}"`;
        return [{ path, container: ref.name, value, found, allowed: 'allows no host there', remedy: removing(path) }];
      }),
    );
    return failure(violations, 'probe or lifecycle host', () => {
      const names = containerNames(violations).sort();
      const hosts = valuesOf(violations);
      return `${containerList(names)} ${plural(names.length, 'uses', 'use')} probe or lifecycle ${plural(hosts.length, 'host')} ${quoted(hosts)}`;
    });
  },
};
