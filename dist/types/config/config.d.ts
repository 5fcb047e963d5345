import type { JsonObject } from '../base/json.js';
import type { Origin } from '../base/origin.js';
import type { Engine } from '../cluster/cluster.js';
import type { Level, PsaSettings } from '../cluster/levels.js';
export declare const CONFIG_FILE = ".podgate.yaml";
export interface ClusterSettings {
    cluster?: string;
    /** Only under `clusters`. */
    context?: string;
    engines?: Engine[];
    level?: Level;
    namespace?: string;
    state?: string[];
    running?: string[];
    addons?: Record<string, JsonObject>;
    admissionConfiguration?: string;
    podSecurity?: {
        defaults?: PsaSettings;
        exemptions?: {
            namespaces?: string[];
            runtimeClasses?: string[];
            usernames?: string[];
        };
    };
    creator?: {
        user?: string;
        groups?: string[];
    };
    apiVersions?: string[];
    next?: string;
}
export interface NamedCluster extends ClusterSettings {
    name: string;
    paths?: string[];
}
export interface ChartSettings {
    path: string;
    release?: string;
    namespace?: string;
    values?: string[];
    set?: JsonObject;
    clusters?: string[];
}
export interface Waiver {
    rule?: string;
    workload?: string;
    path?: string;
    cluster?: string;
    switch?: string;
    reason: string;
    expires?: string;
}
export type FailOn = 'error' | 'warning' | 'never';
export interface FileSettings extends ClusterSettings {
    version?: 1;
    clusters?: NamedCluster[];
    charts?: ChartSettings[];
    openshiftValues?: string[];
    kustomizations?: string[];
    variants?: boolean;
    features?: 'ignore' | 'warning' | 'error';
    workloads?: {
        group: string;
        kind: string;
        template: string | string[];
        controller?: string;
    }[];
    dockerfiles?: {
        image: string;
        path: string;
        target?: string;
        args?: Record<string, string>;
    }[];
    mirrors?: string[];
    argoClusters?: {
        name: string;
        server?: string;
        labels?: Record<string, string>;
        annotations?: Record<string, string>;
    }[];
    helmfile?: {
        environments?: string[];
    };
    exclude?: string[];
    failOn?: FailOn;
    unchecked?: 'error' | 'warning';
    loosened?: 'error' | 'warning';
    fixes?: boolean | number;
    fetch?: {
        hosts?: string[];
    };
    waivers?: Waiver[];
}
export interface Config {
    settings: FileSettings;
    origin: Origin;
    /** The base has none, and takes what is deployed and what the cluster holds from the head's. */
    isBorrowed?: boolean;
}
