import type { Change } from '../base/origin.ts';
import type { Pod } from '../kube/pod.ts';
import { fieldOf, writtenPath } from '../kube/written.ts';
import type { Cause, Violation } from './violation.ts';

const HOST_NETWORK = ['spec', 'hostNetwork'];

function changesInTemplate(template: Pod, pod: Pod, changes: Change[]): Change[] {
  return changes.flatMap((change): Change[] => {
    const { path, by } = writtenPath(template, pod, change.path);
    const isTwin = path[0] !== change.path[0];
    if (change.value !== undefined) return [by || isTwin ? change : { ...change, path }];
    // Only what is written can be removed.
    return by || isTwin || fieldOf(template, path) === undefined ? [] : [{ path }];
  });
}

/**
 * Moves a violation from the pod that was judged to the template that a person wrote.
 * @param filler the policy that filled the pod in, with its line if it has one.
 */
export function toTemplate<V extends Violation>(
  violation: V,
  template: Pod,
  pod: Pod,
  filler?: { label: string; causes: Cause[] },
): V {
  const { path, by } = writtenPath(template, pod, violation.path);
  const { remedy } = violation;
  let { message, causes = [] } = violation;
  if (by === 'hostNetwork') {
    message = message.replace('; ', ' (hostNetwork makes every containerPort one); ');
    causes = [{ path: HOST_NETWORK, note: 'hostNetwork implies the host port' }, ...causes];
  } else if (by === 'policy' && filler) {
    message = message.replace('; ', ` (filled in by ${filler.label}); `);
    causes = [...filler.causes, ...causes];
  }
  const changes = remedy ? changesInTemplate(template, pod, remedy.changes) : [];
  return {
    ...violation,
    path,
    message,
    causes,
    remedy: remedy && changes.length > 0 ? { ...remedy, changes } : undefined,
  };
}
