// A cluster, as admission knows it.

import type { Identity, PolicyEngine } from '../kube/rbac.ts';
import type { PsaConfig } from './levels.ts';
import type { Platform } from './platform.ts';

/** The name of one or more admission plugins, as `--engines` takes it. */
export type Engine = string;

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
}

export const ORDINARY_USER: Identity = { user: '', groups: ['system:authenticated'] };

/** The engine that picks a policy for each pod. No cluster runs both. */
export function policyEngineOf({ engines }: Cluster): PolicyEngine | undefined {
  return engines.find((engine): engine is PolicyEngine => engine === 'psp' || engine === 'scc');
}
