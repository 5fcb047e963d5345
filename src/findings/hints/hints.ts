import { pinned } from '../../base/origin.ts';
import { containersOf, effective } from '../../kube/pod.ts';
import type { Deployed } from '../../sources/deployed.ts';
import type { Draft, Judged } from '../draft.ts';
import { aboutWorkload, inTemplate } from '../verdicts.ts';
import { misplacedFields } from './misplaced-field.ts';

function neverStarts(judged: Judged): Draft[] {
  const { pod } = judged.ruling.template;
  return containersOf(pod).flatMap((ref): Draft[] => {
    const user = effective(pod, ref, 'runAsUser');
    const nonRoot = effective(pod, ref, 'runAsNonRoot');
    if (user.context.runAsUser !== 0 || nonRoot.context.runAsNonRoot !== true) return [];
    return [
      {
        ...aboutWorkload(judged),
        rule: 'hint/non-root-conflict',
        severity: 'warning',
        container: ref.name,
        value: '',
        message: `container "${ref.name}" has runAsUser: 0 with runAsNonRoot: true; admission may let it in, but the kubelet never starts it`,
        at: inTemplate(judged, [...user.contextPath, 'runAsUser']),
        related: [
          { address: inTemplate(judged, [...nonRoot.contextPath, 'runAsNonRoot']), note: 'root is forbidden here' },
        ],
      },
    ];
  });
}

/** Settings of a workload that silently do nothing, or do harm. */
export function workloadHints(judged: Judged): Draft[] {
  const misplaced = misplacedFields(judged.workload).map(({ path, message }): Draft => {
    const at = { origin: judged.workload.manifest.origin, path };
    return {
      ...aboutWorkload(judged),
      rule: 'hint/misplaced-field',
      severity: 'warning',
      message,
      value: message,
      at,
      related: [],
    };
  });
  return [...misplaced, ...neverStarts(judged)];
}

export function valueHints({ id, output }: Deployed, cluster: string): Draft[] {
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
