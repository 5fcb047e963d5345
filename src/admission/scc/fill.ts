// Decides what an SCC fills into a pod.

import type { Scc } from '../../cluster/scc.ts';
import { clonePod, containersOf, fillContext, fillPodContext, type Pod } from '../../kube/pod.ts';
import { profileField, profileText, SECCOMP_POD_KEY, seccompKey } from '../../kube/profiles.ts';
import { fillCapabilities } from '../shared/capabilities.ts';
import { fillId, fillNonRoot, fillPodIds } from '../shared/ids.ts';
import { fillFlags } from '../shared/privileges.ts';

function fillPodSeccomp(pod: Pod, scc: Scc, release: number): void {
  const { annotations } = pod.metadata;
  const field = release >= 11 ? pod.spec.securityContext?.seccompProfile : undefined;
  const text =
    annotations[SECCOMP_POD_KEY] || (field && profileText(field)) || scc.seccompProfiles.find((name) => name !== '*');
  if (!text) return;
  annotations[SECCOMP_POD_KEY] = text;
  const seccompProfile = release >= 13 && profileField(text);
  if (seccompProfile) fillPodContext(pod, { seccompProfile });
}

/** A copy of the pod with the SCC's defaults. The SCC has its namespace's values in place. */
export function fillFromScc(original: Pod, scc: Scc, release: number): Pod {
  const pod = clonePod(original);
  fillPodIds(pod, scc);
  fillPodSeccomp(pod, scc, release);
  for (const ref of containersOf(pod)) {
    fillId(pod, ref, 'runAsUser', scc.runAsUser);
    fillNonRoot(pod, ref, scc, release >= 11);
    fillCapabilities(ref, scc);
    const seccompProfile = release >= 13 && profileField(pod.metadata.annotations[seccompKey(ref)]);
    if (seccompProfile) fillContext(ref, { seccompProfile });
    fillFlags(ref, scc, !ref.context.privileged && !ref.context.capabilities?.add?.includes('CAP_SYS_ADMIN'));
  }
  return pod;
}
