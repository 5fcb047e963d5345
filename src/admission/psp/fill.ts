// Decides what a PSP fills into a pod.

import type { Psp } from '../../cluster/psp.ts';
import { clonePod, containersOf, type Pod } from '../../kube/pod.ts';
import { APPARMOR_PREFIX, profileText, SECCOMP_POD_KEY } from '../../kube/profiles.ts';
import { fillCapabilities } from '../shared/capabilities.ts';
import { fillId, fillNonRoot, fillPodIds } from '../shared/ids.ts';
import { fillFlags } from '../shared/privileges.ts';

/** A copy of the pod with the policy's defaults. */
export function fillFromPsp(original: Pod, psp: Psp): Pod {
  const pod = clonePod(original);
  const { annotations } = pod.metadata;
  fillPodIds(pod, psp);
  const field = pod.spec.securityContext?.seccompProfile;
  const seccomp = annotations[SECCOMP_POD_KEY] || (field ? profileText(field) : psp.seccomp.byDefault);
  if (seccomp) annotations[SECCOMP_POD_KEY] = seccomp;
  if (psp.runtimeClass?.byDefault) pod.spec.runtimeClassName ??= psp.runtimeClass.byDefault;
  for (const ref of containersOf(pod)) {
    fillId(pod, ref, 'runAsUser', psp.runAsUser);
    fillId(pod, ref, 'runAsGroup', psp.runAsGroup);
    if (psp.apparmor.byDefault) annotations[APPARMOR_PREFIX + ref.name] ||= psp.apparmor.byDefault;
    fillNonRoot(pod, ref, psp, false);
    fillCapabilities(ref, psp);
    fillFlags(ref, psp, true);
  }
  return pod;
}
