// PSA's levels, versions and labels.

import type { Address } from '../base/origin.ts';

export const LEVELS = ['privileged', 'baseline', 'restricted'] as const;
export type Level = (typeof LEVELS)[number];
export const MODES = ['enforce', 'warn', 'audit'] as const;
export type Mode = (typeof MODES)[number];

export const PSA_PREFIX = 'pod-security.kubernetes.io/';
export const PSA_KEYS = MODES.flatMap((mode) => [mode, `${mode}-version`] as const);
export type PsaKey = (typeof PSA_KEYS)[number];

/** The six settings, as a namespace's labels or as the cluster's defaults. */
export type PsaSettings = Partial<Record<Mode, Level> & Record<`${Mode}-version`, string>>;

export interface Exemptions {
  namespaces: readonly string[];
  runtimeClasses: readonly string[];
  usernames: readonly string[];
}

/** The cluster's own PSA configuration. */
export interface PsaConfig {
  defaults: PsaSettings;
  exemptions: Exemptions;
  /** Where the default enforce level comes from, such as `the default on talos`. */
  source: string;
  address?: Address;
  /** The default enforce level was asked for, so OpenShift's label syncer does not replace it. */
  forced?: boolean;
  /** Nothing says that the cluster has this default, and Kubernetes itself has none. */
  isAssumed?: boolean;
  /** Set where the platform was only inferred. Then only the exemptions that the user stated overrule a label. */
  inferred?: { stated: Exemptions };
  /** For an audit's plan: the levels that some namespaces are taken to enforce, whatever their labels. */
  planned?: ReadonlyMap<string, Level>;
  /** The namespaces that this default does not reach, with the one that does. */
  except?: { namespaces: readonly string[]; config: PsaConfig };
}

export function isLevel(value: unknown): value is Level {
  return LEVELS.some((level) => level === value);
}

function isPolicyVersion(value: unknown): value is string {
  return typeof value === 'string' && /^(?:latest|v1\.(?:0|[1-9]\d*))$/.test(value);
}

export function strictness(level: Level | undefined): number {
  return level ? LEVELS.indexOf(level) : 0;
}

/** The minor version whose checks apply: the label's, but never beyond the server's. */
export function policyMinor(version: string, server: number): number {
  return version === 'latest' ? server : Math.min(Number(version.slice('v1.'.length)), server);
}

/** Stores a setting if its value is valid; otherwise says what it must be. */
export function setPsa(settings: PsaSettings, key: PsaKey, value: unknown): string | undefined {
  if (key === 'enforce' || key === 'warn' || key === 'audit') {
    if (!isLevel(value)) return `must be one of ${LEVELS.join(', ')}`;
    settings[key] = value;
  } else if (isPolicyVersion(value)) settings[key] = value;
  else return 'must be "latest" or "v1.x"';
  return undefined;
}
