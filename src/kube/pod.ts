// A pod. It holds every field; these types name those that `template.ts` has checked, and `fieldOf` reads the others.

import type { Json, Path } from '../base/json.ts';

export interface Profile {
  type?: string;
  localhostProfile?: string;
}

export interface SeLinuxOptions {
  user?: string;
  role?: string;
  type?: string;
  level?: string;
}

/** What can be set on the pod and on a container alike. */
export interface SharedContext {
  runAsUser?: number;
  runAsGroup?: number;
  runAsNonRoot?: boolean;
  seLinuxOptions?: SeLinuxOptions;
  seccompProfile?: Profile;
  appArmorProfile?: Profile;
  windowsOptions?: { hostProcess?: boolean };
}

export interface PodContext extends SharedContext {
  fsGroup?: number;
  fsGroupChangePolicy?: string;
  seLinuxChangePolicy?: string;
  supplementalGroupsPolicy?: string;
  supplementalGroups?: number[];
  sysctls?: { name?: string; value?: string }[];
}

export interface ContainerContext extends SharedContext {
  privileged?: boolean;
  allowPrivilegeEscalation?: boolean;
  readOnlyRootFilesystem?: boolean;
  procMount?: string;
  capabilities?: { add?: string[]; drop?: string[] };
}

export interface Handler {
  httpGet?: { host?: string };
  tcpSocket?: { host?: string };
}

export interface Container {
  name?: string;
  securityContext?: ContainerContext;
  ports?: { containerPort?: number; hostPort?: number; protocol?: string }[];
  volumeMounts?: { name?: string; mountPath?: string; readOnly?: boolean; mountPropagation?: string }[];
  livenessProbe?: Handler;
  readinessProbe?: Handler;
  startupProbe?: Handler;
  lifecycle?: { postStart?: Handler; preStop?: Handler };
}

export interface Volume {
  name?: string;
  hostPath?: { path?: string };
  flexVolume?: { driver?: string };
  csi?: { driver?: string };
  projected?: { sources?: Json[] };
  image?: object;
  persistentVolumeClaim?: object;
  /** Its index in the template. Absent for a volume that the cluster adds. */
  writtenAt?: number;
}

export interface PodSpec {
  hostNetwork?: boolean;
  hostPID?: boolean;
  hostIPC?: boolean;
  hostUsers?: boolean;
  shareProcessNamespace?: boolean;
  os?: { name?: string };
  serviceAccountName?: string;
  serviceAccount?: string;
  automountServiceAccountToken?: boolean;
  runtimeClassName?: string;
  securityContext?: PodContext;
  initContainers?: Container[];
  containers?: Container[];
  ephemeralContainers?: Container[];
  volumes?: Volume[];
}

export interface Pod {
  metadata: { annotations: Record<string, string>; labels?: Record<string, string> };
  spec: PodSpec;
}

export const CONTAINER_LISTS = ['initContainers', 'containers', 'ephemeralContainers'] as const;
export const HOST_NAMESPACES = ['hostNetwork', 'hostPID', 'hostIPC'] as const;
export const POD_CONTEXT: Path = ['spec', 'securityContext'];

/** A place that holds a security context: the pod, or one of its containers. */
export interface Holder {
  /** Absent for the pod. */
  name?: string;
  context: SharedContext;
  contextPath: Path;
}

export interface ContainerRef extends Holder {
  name: string;
  container: Container;
  context: ContainerContext;
  list: (typeof CONTAINER_LISTS)[number];
  index: number;
  path: Path;
}

/** Init containers, then containers, then ephemeral ones: the order of every engine's messages. */
export function containersOf({ spec }: Pod): ContainerRef[] {
  const refs: ContainerRef[] = [];
  for (const list of CONTAINER_LISTS) {
    // Every check calls this, mostly before V8 has optimised iterators away.
    spec[list]?.forEach((container, index) => {
      refs.push({
        name: container.name ?? '',
        container,
        context: container.securityContext ?? {},
        list,
        index,
        path: ['spec', list, index],
        contextPath: ['spec', list, index, 'securityContext'],
      });
    });
  }
  return refs;
}

export function podHolder({ spec }: Pod): Holder & { context: PodContext } {
  return { context: spec.securityContext ?? {}, contextPath: POD_CONTEXT };
}

export function holdersOf(pod: Pod): Holder[] {
  return [podHolder(pod), ...containersOf(pod)];
}

/** Whose value of a field counts for a container: its own, else the pod's. The container when neither sets it. */
export function effective(pod: Pod, container: Holder, field: keyof SharedContext): Holder {
  const inherited = container.context[field] === undefined && pod.spec.securityContext?.[field] !== undefined;
  return inherited ? podHolder(pod) : container;
}

/** Sets fields of a container's security context, creating it if need be. */
export function fillContext(ref: ContainerRef, fields: ContainerContext): void {
  ref.container.securityContext = Object.assign(ref.context, fields);
}

export function fillPodContext({ spec }: Pod, fields: PodContext): void {
  spec.securityContext = { ...spec.securityContext, ...fields };
}

export function isWindows(pod: Pod): boolean {
  return pod.spec.os?.name === 'windows';
}

export function serviceAccountOf({ spec }: Pod): string {
  return spec.serviceAccountName || spec.serviceAccount || 'default';
}

export function sourcesOf(volume: Volume): string[] {
  return Object.keys(volume).filter((key) => key !== 'name' && key !== 'writtenAt');
}

/** The source's field name. A volume with no source is an emptyDir. */
export function volumeType(volume: Volume): string {
  return volume.hostPath ? 'hostPath' : (sourcesOf(volume)[0] ?? 'emptyDir');
}

function cloned(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(cloned);
  const copy: Record<string, unknown> = { ...value };
  for (const key in copy) if (typeof copy[key] === 'object') copy[key] = cloned(copy[key]);
  return copy;
}

/** Every policy tries its own copy, and this is several times faster than `structuredClone`. */
export function clonePod(pod: Pod): Pod {
  return cloned(pod) as Pod;
}

/** `container "web"`, or `the pod`. */
export function describeHolder({ name }: Pick<Holder, 'name'>): string {
  return name === undefined ? 'the pod' : `container "${name}"`;
}

export function hostPortsOf({ container, path }: ContainerRef): { port: number; path: Path }[] {
  return (container.ports ?? []).flatMap(({ hostPort }, index) =>
    hostPort ? [{ port: hostPort, path: [...path, 'ports', index, 'hostPort'] }] : [],
  );
}
