// Refuses user 0.

import { describeHolder, holdersOf } from '../../../kube/pod.ts';
import { restrictedExample } from '../../examples.ts';
import { NOBODY, setting } from '../../violation.ts';
import { type Check, failure, inContext, sparesUserNamespace, who } from '../check.ts';

export const runAsUser: Check = {
  id: 'psa/runAsUser',
  level: 'restricted',
  since: 23,
  summary: 'Neither the pod nor a container may set runAsUser to 0.',
  remedy: 'Run as a user other than 0.',
  versions: 'From v1.35, pods with hostUsers: false are spared.',
  example: restrictedExample({ runAsUser: 0 }),
  run(pod, versions) {
    const violations = (sparesUserNamespace(pod, versions) ? [] : holdersOf(pod))
      .filter(({ context }) => context.runAsUser === 0)
      .map((holder) => {
        const place = inContext(holder, 'runAsUser');
        const found = `${describeHolder(holder)} sets runAsUser: 0`;
        return { ...place, value: '0', found, allowed: 'allows any other user', remedy: setting(place.path, NOBODY) };
      });
    return failure(violations, 'runAsUser=0', () => `${who(violations)} must not set runAsUser=0`);
  },
};
