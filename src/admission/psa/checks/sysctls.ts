// Refuses sysctls that are not known to be safe.

import { POD_CONTEXT } from '../../../kube/pod.ts';
import { inPod } from '../../examples.ts';
import { removing } from '../../violation.ts';
import { type Check, failure } from '../check.ts';

function ipv4(since: number, ...names: string[]): [string, number][] {
  return names.map((name) => [`net.ipv4.${name}`, since]);
}

/** Each safe sysctl, with the first policy version that allows it. */
const SAFE_SINCE = new Map<string, number>([
  ['kernel.shm_rmid_forced', 0],
  ...ipv4(0, 'ip_local_port_range', 'tcp_syncookies', 'ping_group_range', 'ip_unprivileged_port_start'),
  ...ipv4(27, 'ip_local_reserved_ports'),
  ...ipv4(29, 'tcp_keepalive_time', 'tcp_fin_timeout', 'tcp_keepalive_intvl', 'tcp_keepalive_probes'),
  ...ipv4(32, 'tcp_rmem', 'tcp_wmem'),
  ...ipv4(37, 'tcp_slow_start_after_idle', 'tcp_notsent_lowat'),
]);

export function safeSysctls(policy: number): string[] {
  return [...SAFE_SINCE].filter(([, since]) => since <= policy).map(([name]) => name);
}

export const sysctls: Check = {
  id: 'psa/sysctls',
  level: 'baseline',
  since: 0,
  summary: `A pod may set only safe sysctls: ${safeSysctls(0).join(', ')}.`,
  remedy: 'Remove the sysctl, or set it on the nodes.',
  versions: `Added later: ${[...SAFE_SINCE].flatMap(([name, since]) => (since ? [`${name} (v1.${since})`] : [])).join(', ')}.`,
  example: {
    failing: inPod({ sysctls: [{ name: 'net.core.somaxconn', value: '1024' }] }),
    passing: inPod({ sysctls: [{ name: 'net.ipv4.tcp_syncookies', value: '1' }] }),
  },
  run(pod, { policy }) {
    const violations = (pod.spec.securityContext?.sysctls ?? []).flatMap(({ name = '' }, index) => {
      const path = [...POD_CONTEXT, 'sysctls', index];
      const since = SAFE_SINCE.get(name);
      if (since !== undefined && since <= policy) return [];
      const allowed = since ? `allows it only from v1.${since}` : 'allows only the safe sysctls';
      return [
        { path: [...path, 'name'], value: name, found: `the pod sets sysctl ${name}`, allowed, remedy: removing(path) },
      ];
    });
    return failure(violations, 'forbidden sysctls', () => violations.map(({ value }) => value).join(', '));
  },
};
