// Tells which containers each webhook adds to a pod.

import type { Stages } from '../../admission/chain.ts';
import { containersOf } from '../../kube/pod.ts';
import type { Entry } from '../../report/explain/decision.ts';
import { containerNamesIn } from '../../scan/admit/copies.ts';
import { entry } from './entries.ts';

export function injectionStage({ responses }: Stages): Entry[] {
  const details = responses
    .flatMap(({ injections = [] }) => injections)
    .flatMap(({ addon, before, pod }) => {
      const had = containersOf(before).map(({ name }) => name);
      const added = containerNamesIn(pod.value ?? null).filter((name) => !had.includes(name));
      return added.length > 0
        ? entry(`${addon ? `${addon.title} adds` : 'the running pod also has'} ${added.join(', ')}`)
        : [];
    });
  return details.length > 0 ? [entry('Injection', undefined, details)] : [];
}
