// Turns `PROFILE@VERSION` into all that is known of such a cluster.

import { UsageError } from '../base/errors.ts';
import type { JsonObject } from '../base/json.ts';
import { nearest } from '../base/words.ts';
import type { Server } from '../kube/defaulting.ts';
import type { PsaConfig } from './levels.ts';
import { BUILT_IN_ROLES } from './objects.ts';
import {
  ENFORCING_OPENSHIFT,
  KUBERNETES_OFFSET,
  NEWEST_OPENSHIFT,
  OLDEST_OPENSHIFT,
  OPENSHIFT_API_GROUPS,
  openShiftObjects,
  openShiftPsa,
} from './openshift.ts';
import { PROFILES } from './profiles.ts';
import { servedApis } from './served-apis.ts';

export const NEWEST_KUBERNETES = 37;
export const LAST_WITH_PSP = 24;
export const FIRST_WITH_PSA = 23;
const OLDEST_KUBERNETES = 19;

/** A profile at a version. */
export interface Platform {
  /** Such as `talos@1.32`. */
  label: string;
  profile: string;
  server: Server;
  /** Such as `1.32.0`. */
  kubeVersion: string;
  /** The minor version of OpenShift 4. */
  openshift: number | undefined;
  psa: PsaConfig;
  runsPsp: boolean;
  /** The policies, roles and bindings that it ships. */
  objects: JsonObject[];
  apiVersions: string[];
  /** For objects that name none. */
  namespace: string;
  assumptions: string[];
}

function openShift(major: number, minor: number): Platform {
  const release = major === 5 ? ENFORCING_OPENSHIFT + minor : minor;
  if ((major !== 4 && major !== 5) || release < OLDEST_OPENSHIFT) {
    throw new UsageError(`openshift@${major}.${minor} is not supported; use 4.${OLDEST_OPENSHIFT} or later`);
  }
  const kubernetes = release + KUBERNETES_OFFSET;
  return {
    label: `openshift@${major}.${minor}`,
    profile: 'openshift',
    server: { minor: kubernetes, imageVolumes: release >= 20 },
    kubeVersion: `1.${kubernetes}.0`,
    openshift: release,
    psa: openShiftPsa(release),
    runsPsp: false,
    objects: [...BUILT_IN_ROLES, ...openShiftObjects(release)],
    apiVersions: servedApis(kubernetes, OPENSHIFT_API_GROUPS),
    // SCC admission skips `default`, which would pass everything.
    namespace: 'my-project',
    assumptions: release > NEWEST_OPENSHIFT ? [`Defaults after OpenShift 4.${NEWEST_OPENSHIFT} are provisional.`] : [],
  };
}

/** Reads `PROFILE@VERSION`. Either part may be left out: the default is the newest plain Kubernetes. */
export function parsePlatform(text: string): Platform {
  const [name = '', version, ...more] = (/^v?\d/.test(text) ? `kubernetes@${text}` : text)
    .trim()
    .toLowerCase()
    .split('@');
  const profile = Object.hasOwn(PROFILES, name) ? PROFILES[name] : undefined;
  if (!profile && name !== 'openshift') {
    const names = [...Object.keys(PROFILES), 'openshift'];
    const guess = nearest(name, names, 3);
    throw new UsageError(
      `unknown cluster profile "${name}"; ${guess ? `did you mean ${guess}?` : `use one of ${names.join(', ')}`}`,
    );
  }
  const written = version ?? (profile ? `1.${NEWEST_KUBERNETES}` : `4.${NEWEST_OPENSHIFT}`);
  const [, major, minorText, patch] =
    (more.length === 0 && /^v?(\d+)\.(\d+)(?:\.(\d+))?(?:[-+].*)?$/.exec(written)) || [];
  const minor = Number(minorText);
  if (major === undefined)
    throw new UsageError(`"${text}" is not PROFILE@VERSION, such as kubernetes@1.34 or openshift@4.16`);
  if (!profile) return openShift(Number(major), minor);
  if (major !== '1' || minor < OLDEST_KUBERNETES) {
    throw new UsageError(`${text} is not supported; give the Kubernetes version, 1.${OLDEST_KUBERNETES} or later`);
  }
  const { enforce, warn, exempt } =
    minor >= (profile.since ?? 0) ? profile : { ...profile, enforce: undefined, warn: undefined, exempt: undefined };
  const tooNew =
    minor > NEWEST_KUBERNETES ? [`Checks added after Kubernetes 1.${NEWEST_KUBERNETES} are not known.`] : [];
  return {
    label: `${name}@1.${minor}${patch ? `.${patch}` : ''}`,
    profile: name,
    server: { minor, imageVolumes: minor >= 35 },
    kubeVersion: `1.${minor}.${patch ?? 0}`,
    openshift: undefined,
    psa: {
      defaults: { enforce, warn, audit: warn },
      exemptions: {
        namespaces: exempt?.(minor, patch ? Number(patch) : Number.MAX_SAFE_INTEGER) ?? [],
        runtimeClasses: [],
        usernames: [],
      },
      source: name === 'kubernetes' ? 'the assumed default' : `the default on ${name}`,
      isAssumed: name === 'kubernetes',
    },
    runsPsp: minor <= LAST_WITH_PSP && profile.runsPsp === true,
    objects: [...BUILT_IN_ROLES, ...(minor <= LAST_WITH_PSP ? (profile.policies ?? []) : [])],
    apiVersions: servedApis(minor),
    namespace: 'default',
    assumptions: [...tooNew, ...(profile.assumption ? [profile.assumption] : [])],
  };
}
