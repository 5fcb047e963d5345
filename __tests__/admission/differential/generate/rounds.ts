import { ACCOUNTS, grants } from './grants.ts';
import { EXEMPT_NAMESPACE, namespace } from './namespaces.ts';
import { randomPsp } from './policies.ts';
import { seeded } from './random.ts';
import { workload } from './workloads.ts';

// A round is a cluster's state and the workloads sent to it. It depends on its seed and number alone.

/** Names whose byte order is not their natural one. */
const POLICY_NAMES = ['10-a', '9-a', 'psp-a', 'psp.b', 'restricted', 'zz'];

export function psaRound(seed, round, { size = 250, mistakes = 0.12 } = {}) {
  const random = seeded(seed * 10_007 + round);
  const names = random.times(20, 20, (index) => `round-${round}-${index}`);
  const options = { namespaces: [...names, EXEMPT_NAMESPACE], mistakes };
  return {
    state: names.map((name) => namespace(random, name, { mistakes: mistakes / 3 })),
    workloads: random.times(size, size, (index) => workload(random, `w-${round}-${index}`, options)),
  };
}

export function pspRound(seed, round, { size = 100, mistakes = 0.05, policies = POLICY_NAMES.length } = {}) {
  const random = seeded(seed * 10_007 + round);
  const namespaces = random.times(5, 5, (index) => `round-${round}-${index}`);
  const options = { namespaces, accounts: [undefined, ...ACCOUNTS], hardened: 0.3, mistakes };
  return {
    state: [
      ...namespaces.map((name) => namespace(random, name, { labelled: 0.5 })),
      ...POLICY_NAMES.slice(0, policies).map((name) => randomPsp(random, name, 2 * mistakes)),
      ...grants(random, POLICY_NAMES, namespaces),
    ],
    workloads: random.times(size, size, (index) => workload(random, `w-${round}-${index}`, options)),
  };
}
