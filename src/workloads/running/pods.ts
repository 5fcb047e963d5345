// Reads the pods of a file that `running` names: one for each owner and shape.

import { uniqueBy } from '../../base/collections.ts';
import { at, type JsonObject, objectAt } from '../../base/json.ts';
import { annotationOf, type Manifest, typeOf } from '../../kube/manifest.ts';
import type { PolicyEngine } from '../../kube/rbac.ts';
import type { OptInReader } from '../addons/addon.ts';
import { isGenerated, type OwnerName, ownersOf, willStartAgain } from './owners.ts';
import { ADDED_KEY, POLICY_KEYS, shapeOf } from './shape.ts';

export interface RunningPod {
  file: string;
  name: string;
  /** Nearest first. */
  owners: readonly [OwnerName, ...OwnerName[]];
  /** Its `metadata` and `spec`, as it would be asked for again. */
  pod: JsonObject;
  /** The same with the values that a policy may have filled in, where there are any. */
  stored?: JsonObject;
  /** That policy is not known as it was then, so either is as likely. */
  isGuessed?: boolean;
  /** The policy that admitted it. */
  policy?: { engine: PolicyEngine; name: string };
  /** The containers that its owner's template lacks, if that is known. */
  added?: readonly string[];
  /** The containers of its owner's template before the change. */
  former: readonly string[];
  /** The injectors that it opted into before the change. */
  wasOptedIn: readonly string[];
}

export interface Recorded {
  manifest: Manifest;
  namespace: string;
  content: RunningPod;
}

function policyOf(manifest: Manifest): RunningPod['policy'] {
  return (['psp', 'scc'] as const).flatMap((engine) => {
    const name = annotationOf(manifest, POLICY_KEYS[engine]);
    return name ? { engine, name } : [];
  })[0];
}

/** @param objects may hold the pods' owners too, as the output of `kubectl get all` does. */
export function recordedPods(
  file: string,
  objects: readonly Manifest[],
  fallback: string,
  optInsOf: OptInReader,
): Recorded[] {
  const known = new Map(
    objects.map(({ kind, name, namespace = fallback, value }) => [`${kind}/${namespace}/${name}`, value]),
  );
  const pods = objects.flatMap((manifest): Recorded[] => {
    const { value, name, namespace = fallback } = manifest;
    if (typeOf(manifest) !== '/Pod') return [];
    const owners = ownersOf(value, (owner) => known.get(`${owner.kind}/${namespace}/${owner.name}`));
    const { ephemeralContainers: _, ...spec } = objectAt(value, 'spec');
    const added = at(value, 'metadata', 'annotations', ADDED_KEY);
    const content = {
      file,
      name,
      owners,
      pod: { metadata: objectAt(value, 'metadata'), spec },
      policy: policyOf(manifest),
      added: typeof added === 'string' ? added.split(',').filter(Boolean) : undefined,
      former: [],
      wasOptedIn: [],
    };
    return willStartAgain(value, owners) ? [{ manifest, namespace, content }] : [];
  });
  return uniqueBy(pods, ({ namespace, content: { owners, pod } }) => {
    const lasting = owners.filter((_, index) => !isGenerated(owners, index));
    return JSON.stringify([namespace, lasting, shapeOf(pod, optInsOf)]);
  });
}
