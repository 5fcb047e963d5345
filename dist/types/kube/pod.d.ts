import type { Json, Path } from '../base/json.js';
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
    windowsOptions?: {
        hostProcess?: boolean;
    };
}
export interface PodContext extends SharedContext {
    fsGroup?: number;
    fsGroupChangePolicy?: string;
    seLinuxChangePolicy?: string;
    supplementalGroupsPolicy?: string;
    supplementalGroups?: number[];
    sysctls?: {
        name?: string;
        value?: string;
    }[];
}
export interface ContainerContext extends SharedContext {
    privileged?: boolean;
    allowPrivilegeEscalation?: boolean;
    readOnlyRootFilesystem?: boolean;
    procMount?: string;
    capabilities?: {
        add?: string[];
        drop?: string[];
    };
}
export interface Handler {
    httpGet?: {
        host?: string;
    };
    tcpSocket?: {
        host?: string;
    };
}
export interface Container {
    name?: string;
    securityContext?: ContainerContext;
    ports?: {
        containerPort?: number;
        hostPort?: number;
        protocol?: string;
    }[];
    volumeMounts?: {
        name?: string;
        mountPath?: string;
        readOnly?: boolean;
        mountPropagation?: string;
    }[];
    livenessProbe?: Handler;
    readinessProbe?: Handler;
    startupProbe?: Handler;
    lifecycle?: {
        postStart?: Handler;
        preStop?: Handler;
    };
}
export interface Volume {
    name?: string;
    hostPath?: {
        path?: string;
    };
    flexVolume?: {
        driver?: string;
    };
    csi?: {
        driver?: string;
    };
    projected?: {
        sources?: Json[];
    };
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
    os?: {
        name?: string;
    };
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
    metadata: {
        annotations: Record<string, string>;
        labels?: Record<string, string>;
    };
    spec: PodSpec;
}
export declare const CONTAINER_LISTS: readonly ['initContainers', 'containers', 'ephemeralContainers'];
export declare const HOST_NAMESPACES: readonly ['hostNetwork', 'hostPID', 'hostIPC'];
export declare const POD_CONTEXT: Path;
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
export declare function containersOf({ spec }: Pod): ContainerRef[];
export declare function podHolder({ spec }: Pod): Holder & {
    context: PodContext;
};
export declare function holdersOf(pod: Pod): Holder[];
/** Whose value of a field counts for a container: its own, else the pod's. The container when neither sets it. */
export declare function effective(pod: Pod, container: Holder, field: keyof SharedContext): Holder;
/** Sets fields of a container's security context, creating it if need be. */
export declare function fillContext(ref: ContainerRef, fields: ContainerContext): void;
export declare function fillPodContext({ spec }: Pod, fields: PodContext): void;
export declare function isWindows(pod: Pod): boolean;
export declare function serviceAccountOf({ spec }: Pod): string;
export declare function sourcesOf(volume: Volume): string[];
/** The source's field name. A volume with no source is an emptyDir. */
export declare function volumeType(volume: Volume): string;
/** Every policy tries its own copy, and this is several times faster than `structuredClone`. */
export declare function clonePod(pod: Pod): Pod;
/** `container "web"`, or `the pod`. */
export declare function describeHolder({ name }: Pick<Holder, 'name'>): string;
export declare function hostPortsOf({ container, path }: ContainerRef): {
    port: number;
    path: Path;
}[];
