// Records what runs: one pod for each owner and shape, with only what admission reads.

import { fillablePaths } from '../../admission/unfill.ts';
import { compareText, unique, uniqueBy } from '../../base/collections.ts';
import { UsageError } from '../../base/errors.ts';
import { assign, at, isObject, type Json, type JsonObject, listAt, objectAt, stringAt } from '../../base/json.ts';
import { groupOf, type Manifest } from '../../kube/manifest.ts';
import { readTemplate } from '../../kube/template.ts';
import { fieldOf, inTemplate } from '../../kube/written.ts';
import { containerNamesIn } from '../../scan/admit/copies.ts';
import { withoutPath } from '../../workloads/fields/origin.ts';
import {
  directOwnerOf,
  isGenerated,
  type OwnerLookup,
  type OwnerName,
  ownersOf,
  willStartAgain,
} from '../../workloads/running/owners.ts';
import { ADDED_KEY, POLICY_KEYS, shapeOf } from '../../workloads/running/shape.ts';
import { controllerOf } from '../../workloads/templates.ts';
import { toYaml } from '../../yaml/write.ts';
import { type Listing, listResource, type SnapshotOptions } from './kubectl.ts';

/** An owner's kind becomes an argument of kubectl, so it must be a plain name, and in a group that holds no Secret. */
function resourceOf({ apiVersion, kind }: OwnerName): string | undefined {
  if (apiVersion === 'v1') return kind === 'ReplicationController' ? 'replicationcontrollers' : undefined;
  const [, group, version] = /^([a-z0-9][a-z0-9.-]*)\/(v\w+)$/.exec(apiVersion) ?? [];
  return group && /^[A-Za-z][A-Za-z0-9]*$/.test(kind) && !/secret/i.test(kind)
    ? `${kind.toLowerCase()}.${version}.${group}`
    : undefined;
}

function ownerKey({ apiVersion, kind, name }: OwnerName, namespace: string | undefined): string {
  return [groupOf(apiVersion), kind, namespace, name].join('/');
}

/** The pods' owners, and theirs. One that may not be listed only ends its chain. */
async function ownersAbove(
  pods: Manifest[],
  list: (resource: string) => Promise<Listing[]>,
): Promise<Map<string, Json>> {
  const known = new Map<string, Json>();
  const asked = new Set<string>();
  const reached = new Set<Json>();
  for (let level = pods.map(({ value, namespace }) => ({ value: value as Json, namespace })); level.length > 0; ) {
    const owners = level.flatMap(({ value, namespace }) =>
      [directOwnerOf(value) ?? []].flat().map((owner) => ({ owner, namespace })),
    );
    for (const resource of unique(owners.flatMap(({ owner }) => resourceOf(owner) ?? []))) {
      if (asked.has(resource)) continue;
      asked.add(resource);
      for (const listing of await list(resource))
        for (const { group, kind, name, namespace, value } of listing.error === undefined ? listing.objects : [])
          known.set([group, kind, namespace, name].join('/'), value);
    }
    level = owners.flatMap(({ owner, namespace }) => {
      const value = known.get(ownerKey(owner, namespace));
      return value && !reached.has(value) && reached.add(value) ? { value, namespace } : [];
    });
  }
  return known;
}

/** The pod with its template's values in place of those that a PSP or an SCC may have filled in. */
function restored(pod: JsonObject, template: JsonObject): JsonObject {
  const running = readTemplate(pod, [], true).pod;
  const written = readTemplate(template, [], true).pod;
  const names = containerNamesIn(template);
  return fillablePaths(running).reduce((result, { path, container }) => {
    const own = inTemplate(written, running, path);
    if (!own || (container !== undefined && !names.includes(container))) return result;
    const value = fieldOf(written, own);
    return objectAt(value === undefined ? withoutPath(result, path) : assign(result, path, value));
  }, pod);
}

function recordOf({ value, name, namespace = '' }: Manifest, known: Map<string, Json>): JsonObject | undefined {
  const lookUp: OwnerLookup = (owner) => known.get(ownerKey(owner, namespace));
  const owners = ownersOf(value, lookUp);
  if (!willStartAgain(value, owners)) return undefined;
  const [direct] = owners;
  const isControlled = controllerOf(direct.kind, groupOf(direct.apiVersion)) !== undefined;
  const template = isControlled ? at(lookUp(direct), 'spec', 'template') : undefined;
  const wasFilled = Object.values(POLICY_KEYS).some((key) => at(value, 'metadata', 'annotations', key));
  const { labels, annotations, spec } = shapeOf(isObject(template) && wasFilled ? restored(value, template) : value);
  if (isObject(template))
    annotations[ADDED_KEY] = containerNamesIn(value)
      .filter((one) => !containerNamesIn(template).includes(one))
      .join();
  const lasting = owners.filter((one, index) => one.kind !== 'Pod' && !isGenerated(owners, index));
  const metadata = {
    // A generated name would change the file at every rollout.
    name: (isControlled && lasting[0]?.name) || name,
    namespace,
    ...(Object.keys(labels).length > 0 && { labels }),
    ...(Object.keys(annotations).length > 0 && { annotations }),
    ...(lasting.length > 0 && {
      ownerReferences: lasting.map((one, index) => ({ ...one, ...(index === 0 && { controller: true }) })),
    }),
  };
  return { apiVersion: 'v1', kind: 'Pod', metadata, spec };
}

/** The cluster's pods as one sorted YAML stream, for the configuration's `running`. */
export async function podSnapshot(options: SnapshotOptions): Promise<string> {
  const scopes = options.namespaces?.length ? unique(options.namespaces) : [undefined];
  const list = async (resource: string): Promise<Listing[]> => {
    const listings: Listing[] = [];
    for (const namespace of scopes) listings.push(await listResource(resource, options, namespace));
    return listings;
  };
  const pods = (await list('pods')).flatMap((listing) => {
    // A partial snapshot would pass for the truth.
    if (listing.error !== undefined) throw new UsageError(listing.error);
    return listing.objects;
  });
  const known = await ownersAbove(pods, list);
  const records = pods.flatMap((pod) => {
    const record = recordOf(pod, known);
    if (!record) return [];
    const { name, ownerReferences, ...rest } = objectAt(record, 'metadata');
    const top = listAt(ownerReferences).at(-1) ?? { kind: 'Pod', name: name ?? '' };
    const place = [rest.namespace, stringAt(top, 'kind'), stringAt(top, 'name')].join('\0');
    return {
      record,
      place: `${place}\0${name}`,
      shape: JSON.stringify([place, stringAt(ownerReferences, 0, 'kind'), rest, record.spec]),
    };
  });
  const sorted = records.sort((a, b) => compareText(a.place, b.place) || compareText(a.shape, b.shape));
  return [
    '# Written by podgate snapshot --pods. Name this file under running in .podgate.yaml.\n',
    ...uniqueBy(sorted, ({ shape }) => shape).map(({ record }) => toYaml(record)),
  ].join('---\n');
}
