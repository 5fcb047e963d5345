// Lists the owners of running pods, each kind once.

import { at, type Json } from '../../base/json.ts';
import { groupOf, type Manifest } from '../../kube/manifest.ts';
import { type OwnerName, ownersOf } from '../../workloads/running/owners.ts';
import { findResource, KubectlError, pagesOf, type SnapshotOptions } from './kubectl.ts';

/** An owner's group becomes part of a URL, so it must be a plain name, and its kind one that holds no Secret. */
function mayList({ apiVersion, kind }: OwnerName): boolean {
  if (apiVersion === 'v1') return kind === 'ReplicationController';
  return /^[a-z0-9][a-z0-9.-]*\/v\w+$/.test(apiVersion) && !/secret/i.test(kind);
}

function keyOf({ apiVersion, kind, name }: OwnerName, namespace: string | undefined): string {
  return [groupOf(apiVersion), kind, namespace, name].join('/');
}

export class Owners {
  /** Each owner's own owner and template. As text, those of a large cluster take a fraction of the memory. */
  private readonly known = new Map<string, { metadata: Json; template: string }>();
  private readonly asked = new Set<string>();

  constructor(private readonly options: SnapshotOptions) {}

  find(owner: OwnerName, namespace: string | undefined): Json | undefined {
    const found = this.known.get(keyOf(owner, namespace));
    return found && { metadata: found.metadata };
  }

  templateOf(owner: OwnerName, namespace: string | undefined): Json {
    return JSON.parse(this.known.get(keyOf(owner, namespace))?.template ?? 'null');
  }

  /** Lists whichever kinds of the pod's owners, and of theirs, are not known yet. */
  async learn({ value, namespace }: Manifest): Promise<void> {
    const isNew = (owner: OwnerName): boolean => mayList(owner) && !this.asked.has(`${owner.apiVersion} ${owner.kind}`);
    for (;;) {
      const owner = ownersOf(value, (one) => this.find(one, namespace)).find(isNew);
      if (!owner) return;
      this.asked.add(`${owner.apiVersion} ${owner.kind}`);
      await this.list(owner).catch((error: unknown) => {
        // An owner that may not be listed only ends its chain.
        if (!(error instanceof KubectlError)) throw error;
      });
    }
  }

  private async list({ apiVersion, kind }: OwnerName): Promise<void> {
    const resource = await findResource(apiVersion, kind, this.options);
    for await (const page of resource ? pagesOf(resource, this.options) : [])
      for (const { name, namespace, value } of page)
        this.known.set(keyOf({ apiVersion, kind, name }, namespace), {
          metadata: { ownerReferences: at(value, 'metadata', 'ownerReferences') ?? [] },
          template: JSON.stringify(at(value, 'spec', 'template') ?? null),
        });
  }
}
