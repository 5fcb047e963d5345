// Gathers the hints on a workload and on a chart's values.

import { pinned } from '../../base/origin.ts';
import { containersOf, effective } from '../../kube/pod.ts';
import type { RenderedUnit } from '../../sources/rendered-unit.ts';
import type { PendingFinding } from '../pending.ts';
import { addressInPod, type PodReview } from '../review.ts';
import { aboutWorkload } from '../verdicts.ts';
import { misplacedFields } from './misplaced-field.ts';

function neverStarts(review: PodReview): PendingFinding[] {
  const { pod } = review.verdict.template;
  return containersOf(pod).flatMap((ref): PendingFinding[] => {
    const user = effective(pod, ref, 'runAsUser');
    const nonRoot = effective(pod, ref, 'runAsNonRoot');
    if (user.context.runAsUser !== 0 || nonRoot.context.runAsNonRoot !== true) return [];
    return [
      {
        ...aboutWorkload(review),
        rule: 'hint/non-root-conflict',
        severity: 'warning',
        container: ref.name,
        value: '',
        message: `container "${ref.name}" has runAsUser: 0 with runAsNonRoot: true; admission may let it in, but the kubelet never starts it`,
        at: addressInPod(review, [...user.contextPath, 'runAsUser']),
        related: [
          { address: addressInPod(review, [...nonRoot.contextPath, 'runAsNonRoot']), note: 'root is forbidden here' },
        ],
      },
    ];
  });
}

/** Settings of a workload that silently do nothing, or do harm. */
export function workloadHints(review: PodReview): PendingFinding[] {
  const misplaced = misplacedFields(review.workload.manifest, review.request).map(
    ({ path, message }): PendingFinding => {
      const at = { origin: review.workload.manifest.origin, path };
      return {
        ...aboutWorkload(review),
        rule: 'hint/misplaced-field',
        severity: 'warning',
        message,
        value: message,
        at,
        related: [],
      };
    },
  );
  return [...misplaced, ...neverStarts(review)];
}

export function valueHints({ id, output }: RenderedUnit, cluster: string): PendingFinding[] {
  return output.unusedValues().map(({ key, nearest, trace }) => ({
    rule: 'hint/unused-value',
    severity: 'warning',
    unit: id,
    cluster,
    value: key,
    message: `the chart never reads ${key}${nearest ? `; the nearest value that it does read is ${nearest}` : ''}`,
    at: { origin: pinned(() => trace), path: [] },
    related: [],
  }));
}
