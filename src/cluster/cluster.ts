// Decides which engines a cluster runs.

import type { Engine, Identity, PolicyEngine } from '../kube/rbac.ts';
import type { PsaConfig } from './levels.ts';
import { FIRST_WITH_PSA, LAST_WITH_PSP, type Platform } from './platform.ts';

/** What admission needs to know besides the cluster's objects. */
export interface Cluster {
  name: string;
  platform: Platform;
  engines: readonly Engine[];
  psa: PsaConfig;
  /** Whoever applies a bare Pod. */
  creator: Identity;
}

export const ENGINES: readonly Engine[] = ['psa', 'psp', 'scc'];
export const ORDINARY_USER: Identity = { user: '', groups: ['system:authenticated'] };

export function canRun(engine: Engine, { server, openshift }: Platform): boolean {
  if (engine === 'scc') return openshift !== undefined;
  return engine === 'psa'
    ? server.minor >= FIRST_WITH_PSA - 1
    : server.minor <= LAST_WITH_PSP && openshift === undefined;
}

/** What the platform runs unless told otherwise. PSP objects do not prove that PSP is on, but they suggest it. */
export function defaultEngines(platform: Platform, knowsPsp: boolean): Engine[] {
  const isOn = { psa: platform.server.minor >= FIRST_WITH_PSA, psp: platform.runsPsp || knowsPsp, scc: true };
  return ENGINES.filter((engine) => canRun(engine, platform) && isOn[engine]);
}

/** The engine that picks a policy for each pod. No cluster runs both. */
export function policyEngineOf({ engines }: Cluster): PolicyEngine | undefined {
  return engines.find((engine) => engine === 'psp' || engine === 'scc');
}
