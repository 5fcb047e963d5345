import type { Identity, PolicyEngine } from '../kube/rbac.js';
import type { PsaConfig } from './levels.js';
import type { Platform } from './platform.js';
/** The name of one or more admission plugins, as `--engines` takes it. */
export type Engine = string;
/** Runs a program in a new folder that holds these files. */
export type ProgramRunner = (args: readonly string[], files: Record<string, string>) => Promise<{
    stdout: string;
    stderr: string;
}>;
/** What admission needs to know besides the cluster's objects. */
export interface Cluster {
    name: string;
    /** What waivers call it. It differs where a change of its settings has it judged twice. */
    configuredName?: string;
    platform: Platform;
    engines: readonly Engine[];
    psa: PsaConfig;
    /** Whoever applies a bare Pod. */
    creator: Identity;
    /** Kyverno's CLI, if that engine is on and the CLI is on PATH. */
    kyverno?: ProgramRunner;
}
export declare const ORDINARY_USER: Identity;
/** The engine that picks a policy for each pod. No cluster runs both. */
export declare function policyEngineOf({ engines }: Cluster): PolicyEngine | undefined;
