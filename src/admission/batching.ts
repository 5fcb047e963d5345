// Gathers the requests that wait for one plugin, so that a plugin which starts a program starts it once for them all.

import DataLoader from 'dataloader';
import { remember } from '../base/collections.ts';
import type { Cluster } from '../cluster/cluster.ts';
import type { AdmissionPlugin, AdmissionRequest, AdmissionResponse } from './plugin.ts';

type Loader = DataLoader<AdmissionRequest, AdmissionResponse>;

const loaders = new WeakMap<Cluster, Map<AdmissionPlugin, Loader>>();

export function ask(plugin: AdmissionPlugin, request: AdmissionRequest): Promise<AdmissionResponse> {
  const { cluster } = request.context;
  const loader = remember(
    remember(loaders, cluster, () => new Map()),
    plugin,
    () => new DataLoader(async (requests) => plugin.run(requests, cluster), { cache: false }),
  );
  return loader.load(request);
}
