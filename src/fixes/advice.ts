// Says what to do where no edit may be made: what replaces a container that needs root, or how else a field is reached.

import { at, listAt } from '../base/json.ts';
import type { Change } from '../base/origin.ts';
import { describeUser, userRemedy, writtenContainer } from '../findings/kubelet.ts';
import { addressInPod, type PodReview } from '../findings/review.ts';
import { describeEffects, effectsOf } from '../kube/effects.ts';
import { containersOf, effective } from '../kube/pod.ts';
import { patchEntry } from '../sources/kustomize/patch-plan.ts';
import { toYaml } from '../yaml/write.ts';
import type { Fix } from './fix.ts';
import type { Chore, Need } from './needs.ts';

const INSTEAD: Record<Exclude<Chore, 'ownership'>, string> = {
  sysctl: "the pod's securityContext.sysctls, or a setting on the node",
  network: 'a CNI plugin or a NetworkPolicy',
  mount: 'a volume, through a CSI driver if need be',
  packages: 'an image that has those packages',
  node: 'a step in setting up the node, or a user of its own',
};

export function advice(summary: string, more: Partial<Fix> = {}): Fix {
  return { summary, kind: 'advice', verified: false, ...more };
}

export const AGENT_ADVICE = advice('Run this node agent in a namespace of its own that allows it', {
  note: 'It cannot do without that access to the node, so no edit takes it away.',
});

function labelOf({ ref }: Need): string {
  return `${ref.list === 'initContainers' ? 'init ' : ''}container "${ref.name}"`;
}

/** The group that the container hands the files to, else the user that the others run as. */
function groupOf(review: PodReview, { ref }: Need): string | undefined {
  const written = writtenContainer(review, ref);
  const script = [...listAt(written, 'command'), ...listAt(written, 'args')].join(' ');
  const { pod } = review.verdict.template;
  const users = containersOf(pod).map((other) => effective(pod, other, 'runAsUser').context.runAsUser);
  return (
    /\bch(?:own|grp) +(?:-\S+ +)*["']?(?:\w+[:.])?([1-9]\d*)\b/.exec(script)?.[1] ?? users.find(Boolean)?.toString()
  );
}

/** What takes over a container's chore. */
function replacementOf(review: PodReview, need: Need, chore: Chore): string {
  if (chore !== 'ownership') return INSTEAD[chore];
  const fsGroup = at(review.request.pod, 'spec', 'securityContext', 'fsGroup');
  if (review.verdict.context.engine === 'scc') return 'the fsGroup that the SCC assigns';
  if (fsGroup) return `the pod's fsGroup: ${fsGroup}`;
  const group = groupOf(review, need);
  return `fsGroup${group ? `: ${group}` : ''} in the pod's securityContext`;
}

const OWNERSHIP = 'The kubelet gives most types of volume to that group, but not hostPath or NFS.';

/** For a fix that switches the container off. */
export function dropNote(review: PodReview, need: Need): string {
  const { command } = need;
  if (!command) return `That leaves out ${labelOf(need)}.`;
  return `That leaves out ${labelOf(need)}, which runs ${command.name}. Its work falls to ${replacementOf(review, need, command.chore)}.`;
}

/** For a container that no edit may touch. */
export function needAdvice(review: PodReview, need: Need): Fix {
  const { command, asksRoot, asksPrivilege, image } = need;
  const label = labelOf(need);
  if (command) {
    const why = `It runs ${command.name}, which would fail without its rights.`;
    const note = command.chore === 'ownership' ? `${why} ${OWNERSHIP}` : why;
    return advice(`Replace ${label} with ${replacementOf(review, need, command.chore)}`, { note });
  }
  if (image && !asksRoot && !asksPrivilege) {
    const where = image.place ? ` (${image.place.file}:${image.place.line})` : '';
    return advice(`Give ${label} a numeric user, and then runAsNonRoot: true`, {
      note: `Its image ${describeUser(image)}${where}, so runAsNonRoot alone would keep it from starting: ${userRemedy(image)}.`,
    });
  }
  return advice(`Run ${label} from an image that needs no root, or grant it what it asks for`, {
    note: `It asks for ${asksRoot ? 'root' : 'privilege'}, so no edit gives it another user. If root is only for the files of a volume, fsGroup replaces it.`,
  });
}

/** For a chart in which neither a value nor a template edit makes the changes. */
export function postRenderAdvice(review: PodReview, changes: readonly Change[]): Fix | undefined {
  const { request, workload, unit } = review;
  if (
    unit.type === 'generated' ||
    request.isRunning ||
    unit.type === 'manifest' ||
    unit.variant ||
    !request.templatePath
  )
    return undefined;
  const { value, origin } = workload.manifest;
  const why = origin.locate([]).foreign
    ? 'No value reaches this, and its template is not in the repository.'
    : 'No edit of the values or the template was found that does this.';
  const routed = changes.map((one) => ({ ...one, path: addressInPod(review, one.path).path }));
  return advice(`Add a post-render patch to ${describeEffects(effectsOf(request.pod, changes))}`, {
    note: why,
    manifest: toYaml({ patches: [patchEntry(value, routed)] }),
  });
}
