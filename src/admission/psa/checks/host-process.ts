// Refuses Windows host processes.

import { describeHolder, holdersOf } from '../../../kube/pod.ts';
import { podSpec } from '../../examples.ts';
import { removing } from '../../violation.ts';
import { type Check, failure, inContext, who } from '../check.ts';

export const windowsHostProcess: Check = {
  id: 'psa/windowsHostProcess',
  level: 'baseline',
  since: 0,
  summary: 'Windows containers must not run as host processes.',
  remedy: 'Remove securityContext.windowsOptions.hostProcess.',
  versions: '',
  example: {
    failing: podSpec({ hostNetwork: true, securityContext: { windowsOptions: { hostProcess: true } } }),
    passing: podSpec(),
  },
  run(pod) {
    const violations = holdersOf(pod)
      .filter(({ context }) => context.windowsOptions?.hostProcess)
      .map((holder) => {
        const place = inContext(holder, 'windowsOptions', 'hostProcess');
        const found = `${describeHolder(holder)} sets hostProcess: true`;
        return { ...place, value: 'true', found, allowed: 'allows only false', remedy: removing(place.path) };
      });
    return failure(
      violations,
      'hostProcess',
      () => `${who(violations)} must not set securityContext.windowsOptions.hostProcess=true`,
    );
  },
};
