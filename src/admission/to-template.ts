// Maps a violation's path in the admitted pod to its path in the written template.

import type { Change } from '../base/origin.ts';
import type { Pod } from '../kube/pod.ts';
import { fieldOf, inTemplate, writtenPath } from '../kube/written.ts';
import type { Mutator } from './plugin.ts';
import type { Violation } from './violation.ts';

const IMPLIED_PORT = {
  aside: 'hostNetwork makes every containerPort one',
  causes: [{ path: ['spec', 'hostNetwork'], note: 'hostNetwork implies the host port' }],
};

function changesInTemplate(template: Pod, pod: Pod, changes: Change[]): Change[] {
  return changes.flatMap((change): Change[] => {
    const { path, by } = writtenPath(template, pod, change.path);
    const isOtherSpelling = path[0] !== change.path[0];
    const own = inTemplate(template, pod, change.path);
    if (change.value !== undefined) return own ? [{ ...change, path: by || isOtherSpelling ? own : path }] : [];
    // Only what is written can be removed.
    return by || isOtherSpelling || fieldOf(template, path) === undefined ? [] : [{ path }];
  });
}

/** Moves a violation from the pod that was judged to the template that a person wrote. */
export function toTemplate(violation: Violation, template: Pod, pod: Pod, mutator?: Mutator): Violation {
  const { path, by } = writtenPath(template, pod, violation.path);
  const { found, allowed, remedy, causes = [] } = violation;
  const source =
    by === 'hostNetwork'
      ? IMPLIED_PORT
      : by === 'policy' && mutator
        ? { aside: `filled in by ${mutator.label}`, causes: mutator.causes }
        : undefined;
  const changes = remedy ? changesInTemplate(template, pod, remedy.changes) : [];
  return {
    ...violation,
    path,
    found: source && allowed !== undefined ? `${found} (${source.aside})` : found,
    causes: [...(source?.causes ?? []), ...causes],
    remedy: remedy && changes.length > 0 ? { ...remedy, changes } : undefined,
  };
}
