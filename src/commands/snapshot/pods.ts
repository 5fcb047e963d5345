// Records what runs: one pod for each owner and shape, with only what admission reads.

import { optInsOf } from '../../admission/injectors/injectors.ts';
import { fillablePaths } from '../../admission/unfill.ts';
import { changed } from '../../base/changes.ts';
import { compareText } from '../../base/collections.ts';
import { at, isObject, type JsonObject, listAt, objectAt, stringAt } from '../../base/json.ts';
import { groupOf, type Manifest } from '../../kube/manifest.ts';
import { readTemplate } from '../../kube/template.ts';
import { fieldOf, inTemplate } from '../../kube/written.ts';
import { containerNamesIn } from '../../scan/admit/copies.ts';
import { isGenerated, ownersOf, willStartAgain } from '../../workloads/running/owners.ts';
import { ADDED_KEY, POLICY_KEYS, shapeOf } from '../../workloads/running/shape.ts';
import { controllerOf } from '../../workloads/templates.ts';
import { toYaml } from '../../yaml/write.ts';
import { pagesOf, type Resource, type SnapshotOptions } from './kubectl.ts';
import { Owners } from './owners.ts';

const PODS: Resource = { apiVersion: 'v1', kind: 'Pod', plural: 'pods' };

/** The pod with its template's values in place of those that a PSP or an SCC may have filled in. */
function restored(pod: JsonObject, template: JsonObject): JsonObject {
  const running = readTemplate(pod, [], true).pod;
  const written = readTemplate(template, [], true).pod;
  const names = containerNamesIn(template);
  return fillablePaths(running).reduce((result, { path, container }) => {
    const own = inTemplate(written, running, path);
    if (!own || (container !== undefined && !names.includes(container))) return result;
    return objectAt(changed(result, [{ path, value: fieldOf(written, own) }]));
  }, pod);
}

function recordOf({ value, name, namespace = '' }: Manifest, known: Owners): JsonObject | undefined {
  const owners = ownersOf(value, (owner) => known.find(owner, namespace));
  if (!willStartAgain(value, owners)) return undefined;
  const [direct] = owners;
  const isControlled = controllerOf(direct.kind, groupOf(direct.apiVersion)) !== undefined;
  const template = isControlled ? known.templateOf(direct, namespace) : undefined;
  const wasFilled = Object.values(POLICY_KEYS).some((key) => at(value, 'metadata', 'annotations', key));
  const { labels, annotations, spec } = shapeOf(
    isObject(template) && wasFilled ? restored(value, template) : value,
    optInsOf,
  );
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
  const known = new Owners(options);
  // Only one record of each shape outlives its page.
  const shapes = new Map<string, { place: string; record: string }>();
  for await (const page of pagesOf(PODS, options))
    for (const pod of page) {
      await known.learn(pod);
      const record = recordOf(pod, known);
      if (!record) continue;
      const { name, ownerReferences, ...rest } = objectAt(record, 'metadata');
      const top = listAt(ownerReferences).at(-1) ?? { kind: 'Pod', name: name ?? '' };
      const owner = [rest.namespace, stringAt(top, 'kind'), stringAt(top, 'name')].join('\0');
      const shape = JSON.stringify([owner, stringAt(ownerReferences, 0, 'kind'), rest, record.spec]);
      const place = `${owner}\0${name}`;
      const kept = shapes.get(shape);
      if (!kept || compareText(place, kept.place) < 0) shapes.set(shape, { place, record: JSON.stringify(record) });
    }
  const sorted = [...shapes].sort(([a, one], [b, other]) => compareText(one.place, other.place) || compareText(a, b));
  return [
    '# Written by podgate snapshot --pods. Name this file under running in .podgate.yaml.\n',
    ...sorted.map(([, { record }]) => toYaml(JSON.parse(record))),
  ].join('---\n');
}
