// Requires runAsNonRoot: true.

import { containersOf, describeHolder, effective, holdersOf, POD_CONTEXT, type Pod } from '../../../kube/pod.ts';
import { restrictedExample } from '../../examples.ts';
import { setting } from '../../violation.ts';
import { type Check, type CheckViolation, failure, inContext, sparesUserNamespace, who } from '../check.ts';

function setToFalse(pod: Pod): CheckViolation[] {
  return holdersOf(pod)
    .filter(({ context }) => context.runAsNonRoot === false)
    .map((holder) => {
      const place = inContext(holder, 'runAsNonRoot');
      const found = `${describeHolder(holder)} sets runAsNonRoot: false`;
      return { ...place, value: 'false', found, allowed: 'requires true', remedy: setting(place.path, true) };
    });
}

function leftUnset(pod: Pod): CheckViolation[] {
  const containers = containersOf(pod);
  const asksForRoot = containers.map((ref) => effective(pod, ref, 'runAsUser').context.runAsUser === 0);
  return containers.flatMap((ref, index) => {
    if (effective(pod, ref, 'runAsNonRoot').context.runAsNonRoot !== undefined) return [];
    const place = inContext(ref, 'runAsNonRoot');
    // Beside runAsUser: 0 the setting would keep that container from starting.
    const podLevel = asksForRoot.includes(true) ? undefined : [{ path: [...POD_CONTEXT, 'runAsNonRoot'], value: true }];
    const remedy = { ...setting(place.path, true, !asksForRoot[index]), podLevel };
    return [
      {
        ...place,
        value: '',
        found: `container "${ref.name}" leaves runAsNonRoot unset`,
        allowed: 'requires true, here or on the pod',
        remedy,
      },
    ];
  });
}

export const runAsNonRoot: Check = {
  id: 'psa/runAsNonRoot',
  level: 'restricted',
  since: 0,
  summary:
    'Every container must have runAsNonRoot: true, of its own or from the pod. A non-zero runAsUser is no substitute.',
  remedy: 'Set runAsNonRoot to true in the securityContext of the pod, or of each container.',
  versions: 'From v1.35, pods with hostUsers: false are spared.',
  example: restrictedExample({ runAsNonRoot: null }),
  run(pod, versions) {
    if (sparesUserNamespace(pod, versions)) return undefined;
    const refusing = setToFalse(pod);
    const silent = leftUnset(pod);
    return failure([...refusing, ...silent], 'runAsNonRoot != true', () =>
      refusing.length > 0
        ? `${who(refusing)} must not set securityContext.runAsNonRoot=false`
        : `pod or ${who(silent)} must set securityContext.runAsNonRoot=true`,
    );
  },
};
