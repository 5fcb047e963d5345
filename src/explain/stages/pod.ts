// Explains where a pod comes from, its defaults and its validation.

import { INVALID, type Stages } from '../../admission/chain.ts';
import { describeChanges } from '../../admission/filled.ts';
import { addressOf } from '../../cluster/definitions.ts';
import { addressInPod, type PodReview } from '../../findings/review.ts';
import type { Pod } from '../../kube/pod.ts';
import type { Entry } from '../../report/explain/decision.ts';
import { entry, violationEntry } from './entries.ts';

export function sourceStage(review: PodReview): Entry {
  const { workload, unit, verdict } = review;
  const { request, definition, creator } = verdict.context;
  const { origin, namespace } = workload.manifest;
  const { serviceAccountName, serviceAccount } = verdict.template.pod.spec;
  const accountField = serviceAccountName ? 'serviceAccountName' : serviceAccount && 'serviceAccount';
  const placed = namespace ? '' : ', as the object names none';
  const maker =
    creator.user.replace(/^system:serviceaccount:(kube-system):/, "$1's ") || 'a user with no grants of their own';
  return entry('Source', undefined, [
    entry('written at', { origin, path: [] }),
    ...unit.chain.flatMap((one) => (one.type === 'manifest' ? [] : { text: `through ${one.id}`, place: one.place() })),
    entry(
      `namespace "${request.namespace}"${placed}${definition ? '' : '; the scan holds no such Namespace'}`,
      addressOf(definition, ['metadata', 'name']),
    ),
    entry(
      `service account "${request.account}"`,
      accountField ? addressInPod(review, ['spec', accountField]) : undefined,
    ),
    entry(`the pod is created by ${maker}`),
  ]);
}

/** Volumes are told by name, since claims shift their positions. */
function changesBetween(before: Pod, after: Pod): string[] {
  const withoutVolumes = (pod: Pod): Pod => ({ ...pod, spec: { ...pod.spec, volumes: [] } });
  const old = withoutVolumes(before);
  const now = withoutVolumes(after);
  const pathOf = (change: string): string => change.replace(/=.*/s, '');
  const set = describeChanges(old, now);
  const dropped = describeChanges(now, old)
    .map(pathOf)
    .filter((path) => !set.map(pathOf).includes(path));
  const had = before.spec.volumes ?? [];
  const has = after.spec.volumes ?? [];
  const added = has.filter(
    ({ name, writtenAt }) => !had.some((one) => one.name === name && one.writtenAt === writtenAt),
  );
  const lost = had.filter(({ name }) => !has.some((one) => one.name === name));
  return [
    ...set.map((change) => `sets ${change}${/\.hostPort=/.test(change) ? ', because of hostNetwork' : ''}`),
    ...dropped.map((path) => `drops ${path}`),
    ...added.map(({ name, projected }) =>
      projected
        ? 'adds the service account token, a projected volume'
        : `makes volume "${name}" from its claim template`,
    ),
    ...lost.map(({ name }) => `drops volume "${name}"`),
  ];
}

export function defaultingStage({ verdict }: PodReview, { created }: Stages): Entry {
  const changes = changesBetween(verdict.template.pod, created);
  const texts = changes.length > 0 ? changes : ['changes nothing that admission reads'];
  return entry(
    'Defaulting',
    undefined,
    texts.map((text) => entry(text)),
  );
}

/** Absent when the server has nothing to change or to object to. */
export function validationStage(review: PodReview, { created, responses, prepared }: Stages): Entry[] {
  const { violations, context } = review.verdict;
  const details = [
    ...(prepared ? changesBetween(responses.at(-1)?.pod ?? created, prepared) : []).map((text) => entry(text)),
    ...context.namespace.fieldErrors.map(({ message, path }) =>
      entry(`${message} [${INVALID}]`, addressOf(context.definition, path)),
    ),
    ...violations.filter(({ rule }) => rule === INVALID).map((one) => violationEntry(review, one)),
  ];
  return details.length > 0 ? [entry('API server', undefined, details)] : [];
}
