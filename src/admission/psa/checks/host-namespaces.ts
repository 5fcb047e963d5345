// Refuses hostNetwork, hostPID and hostIPC.

import { HOST_NAMESPACES } from '../../../kube/pod.ts';
import { podSpec } from '../../examples.ts';
import { setting } from '../../violation.ts';
import { type Check, failure } from '../check.ts';

export const hostNamespaces: Check = {
  id: 'psa/hostNamespaces',
  level: 'baseline',
  since: 0,
  summary: "A pod must not share the node's network, process or IPC namespace.",
  remedy: 'Remove hostNetwork, hostPID and hostIPC, or set them to false.',
  versions: '',
  example: { failing: podSpec({ hostNetwork: true }), passing: podSpec() },
  run(pod) {
    const violations = HOST_NAMESPACES.filter((field) => pod.spec[field]).map((field) => ({
      path: ['spec', field],
      value: field,
      found: `the pod sets ${field}: true`,
      allowed: 'allows only false',
      remedy: setting(['spec', field], false),
    }));
    return failure(violations, 'host namespaces', () => violations.map(({ value }) => `${value}=true`).join(', '));
  },
};
