import type { Engine, Identity, PolicyEngine } from '../kube/rbac.js';
import type { PsaConfig } from './levels.js';
import { type Platform } from './platform.js';
/** What admission needs to know besides the cluster's objects. */
export interface Cluster {
    name: string;
    platform: Platform;
    engines: readonly Engine[];
    psa: PsaConfig;
    /** Whoever applies a bare Pod. */
    creator: Identity;
}
export declare const ENGINES: readonly Engine[];
export declare const ORDINARY_USER: Identity;
export declare function canRun(engine: Engine, { server, openshift }: Platform): boolean;
/** What the platform runs unless told otherwise. PSP objects do not prove that PSP is on, but they suggest it. */
export declare function defaultEngines(platform: Platform, knowsPsp: boolean): Engine[];
/** The engine that picks a policy for each pod. No cluster runs both. */
export declare function policyEngineOf({ engines }: Cluster): PolicyEngine | undefined;
