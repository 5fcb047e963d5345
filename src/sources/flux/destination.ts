// Decides which cluster a Flux release goes to.

import { at, stringAt } from '../../base/json.ts';
import { remoteClusterId } from '../../cluster/cluster-ids.ts';
import type { Destination, Found } from '../unit.ts';

/** A kubeconfig is in a Secret, or is described by a ConfigMap. Either lies beside the release, and one Secret may hold several. */
export function fluxDestination({ manifest: { value }, namespace }: Found): Destination | undefined {
  const reference = at(value, 'spec', 'kubeConfig', 'secretRef') ?? at(value, 'spec', 'kubeConfig', 'configMapRef');
  const name = stringAt(reference, 'name');
  const key = stringAt(reference, 'key')?.replace(/^value(?:\.yaml)?$/, '');
  return name ? { clusterId: remoteClusterId(`${namespace}/${name}${key ? ` ${key}` : ''}`), name } : undefined;
}
