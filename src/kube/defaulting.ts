// Fills in what the API server and controllers add to a pod before admission.

import type { Pod, Volume } from './pod.ts';
import { clonePod, containersOf, fillContext, fillPodContext, holdersOf, isWindows, podHolder } from './pod.ts';
import { APPARMOR_PREFIX, profileField, profileText, seccompKey } from './profiles.ts';
import type { PodTemplate } from './template.ts';

/** What of the API server changes a pod. */
export interface Server {
  /** Kubernetes' minor version. */
  minor: number;
  imageVolumes: boolean;
}

const TOKEN_PATH = '/var/run/secrets/kubernetes.io/serviceaccount';
const TOKEN_VOLUME: Volume = {
  name: 'kube-api-access-token',
  projected: { sources: [{ serviceAccountToken: { path: 'token' } }] },
};

function dropUnknownFields(pod: Pod, { minor }: Server): void {
  if (minor < 22) for (const { context } of holdersOf(pod)) delete context.windowsOptions?.hostProcess;
  if (minor < 23) delete pod.spec.os;
  if (minor < 25) delete pod.spec.hostUsers;
  if (minor < 30) for (const { context } of holdersOf(pod)) delete context.appArmorProfile;
  if (minor < 31) for (const volume of pod.spec.volumes ?? []) delete volume.image;
}

function dropGatedFields(pod: Pod, { minor, imageVolumes }: Server): void {
  if (minor < 23) delete pod.spec.ephemeralContainers;
  if (minor < 24) delete pod.spec.os;
  if (!imageVolumes) pod.spec.volumes &&= pod.spec.volumes.filter((volume) => !volume.image);
  if (minor >= 33) return;
  delete pod.spec.hostUsers;
  delete pod.spec.securityContext?.supplementalGroupsPolicy;
  delete pod.spec.securityContext?.seLinuxChangePolicy;
  for (const { context } of containersOf(pod)) if (context.procMount !== undefined) context.procMount = 'Default';
}

function implyHostPorts(pod: Pod): void {
  for (const { container } of pod.spec.hostNetwork ? containersOf(pod) : []) {
    for (const port of container.ports ?? []) port.hostPort ||= port.containerPort;
  }
}

/** The template as the server validates it, which is also what warnings on a workload object are computed from. */
export function storedTemplate({ pod: written, bare }: PodTemplate, server: Server): Pod {
  const pod = clonePod(written);
  dropUnknownFields(pod, server);
  if (bare) return pod;
  dropGatedFields(pod, server);
  if (server.minor < 28) implyHostPorts(pod);
  return pod;
}

/** A StatefulSet's claims come first, and replace the volumes of the same name. */
export function withClaims(pod: Pod, { claims }: PodTemplate): Pod {
  const own = (pod.spec.volumes ?? []).filter(({ name }) => !claims.includes(name ?? ''));
  return {
    ...pod,
    spec: { ...pod.spec, volumes: [...claims.map((name) => ({ name, persistentVolumeClaim: {} })), ...own] },
  };
}

function needsToken(pod: Pod, accountMounts: boolean): boolean {
  if (!(pod.spec.automountServiceAccountToken ?? accountMounts)) return false;
  if (pod.spec.volumes?.some(({ name }) => name?.startsWith('kube-api-access-'))) return false;
  return containersOf(pod).some(
    ({ container }) => !container.volumeMounts?.some((one) => one.mountPath === TOKEN_PATH),
  );
}

/** The pod that reaches PSP or SCC: created by its controller, defaulted, and given its token. */
export function createdPod(template: PodTemplate, server: Server, accountMounts: boolean): Pod {
  const pod = withClaims(storedTemplate(template, server), template);
  const context = pod.spec.securityContext;
  // An empty list does not survive storage.
  if (!template.bare && context?.supplementalGroups?.length === 0) delete context.supplementalGroups;
  if (needsToken(pod, accountMounts)) pod.spec.volumes?.push(TOKEN_VOLUME);
  implyHostPorts(pod);
  return pod;
}

function syncSeccomp(pod: Pod, minor: number): void {
  const { annotations } = pod.metadata;
  for (const holder of [podHolder(pod), ...containersOf(pod)]) {
    const key = seccompKey(holder);
    const field = holder.context.seccompProfile;
    const seccompProfile = field ? undefined : profileField(annotations[key]);
    if (minor <= 24 && field && annotations[key] === undefined && profileText(field))
      annotations[key] = profileText(field);
    if (minor > 26 || !seccompProfile || seccompProfile.localhostProfile === '') continue;
    if ('container' in holder) fillContext(holder, { seccompProfile });
    else fillPodContext(pod, { seccompProfile });
  }
}

function syncAppArmor(pod: Pod, minor: number): void {
  const { annotations } = pod.metadata;
  const inherited = pod.spec.securityContext?.appArmorProfile;
  for (const ref of containersOf(pod)) {
    const annotation = annotations[APPARMOR_PREFIX + ref.name];
    const own = ref.context.appArmorProfile;
    if (annotation === undefined) {
      const text = profileText(own ?? inherited ?? {});
      if (minor <= 33 && text) annotations[APPARMOR_PREFIX + ref.name] = text;
    } else if (!own && annotation !== 'docker/default' && annotation !== profileText(inherited ?? {})) {
      const appArmorProfile = profileField(annotation);
      if (appArmorProfile && appArmorProfile.localhostProfile !== '') fillContext(ref, { appArmorProfile });
    }
  }
}

/** What the server does after mutating admission, and before validation and PSA. */
export function preparedPod(admitted: Pod, server: Server): Pod {
  const pod = clonePod(admitted);
  dropGatedFields(pod, server);
  syncSeccomp(pod, server.minor);
  if (server.minor >= 30 && !isWindows(pod)) syncAppArmor(pod, server.minor);
  return pod;
}
