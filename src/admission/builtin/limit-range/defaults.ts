// Fills in the requests and limits that a namespace's LimitRanges give to containers that lack them.

import { at, type Json, listAt, objectAt } from '../../../base/json.ts';
import { addressOf, type Definition } from '../../../cluster/definitions.ts';
import { clonePod, containersOf } from '../../../kube/pod.ts';
import { formatQuantity, type Quantity } from '../../../kube/quantity.ts';
import { BOUNDS, type Bound, readResourceList } from '../../../kube/resources.ts';
import { fieldOf } from '../../../kube/written.ts';
import type { AdmissionRequest, AdmissionResponse } from '../../plugin.ts';
import { type Cause, causeAt } from '../../violation.ts';
import { answer, LIMIT_RANGE } from '../engine.ts';
import { inForce } from '../in-force.ts';
import { type ContainerSize, sizeOf, statedIn, writtenEntry } from '../sizes.ts';

/** The API completes an item from its other fields. Later ones win. */
const SOURCES = { limits: ['max', 'default'], requests: ['min', 'max', 'default', 'defaultRequest'] };

export interface Default {
  quantity: Quantity;
  range: Definition;
  causes: Cause[];
}

export function itemsOf({ manifest }: Definition): Json[] {
  return listAt(manifest.value, 'spec', 'limits');
}

function defaultsIn(range: Definition, bound: Bound): [string, Default][] {
  return itemsOf(range).flatMap((item, index) =>
    (at(item, 'type') === 'Container' ? SOURCES[bound] : []).flatMap((field) =>
      [...readResourceList(at(item, field))].map(([resource, quantity]): [string, Default] => {
        const note = `LimitRange "${range.manifest.name}" makes ${formatQuantity(quantity)} the default ${resource} ${bound.slice(0, -1)}`;
        const causes = causeAt(addressOf(range, ['spec', 'limits', index, field, resource]), note);
        return [resource, { quantity, range, causes }];
      }),
    ),
  );
}

/** The first range that has a default gives it. The server takes them in no fixed order, so both ends are tried. */
function defaultsOf(request: AdmissionRequest): Record<Bound, Map<string, Default>> {
  const ranges = inForce(LIMIT_RANGE, request);
  const lastWins = (order: Definition[], bound: Bound): Map<string, Default> =>
    new Map(order.flatMap((range) => defaultsIn(range, bound)));
  const differ = BOUNDS.some((bound) => {
    const other = lastWins(ranges.toReversed(), bound);
    return [...lastWins(ranges, bound)].some(([name, one]) => other.get(name)?.quantity.nanos !== one.quantity.nanos);
  });
  const about = "the order in which the server applies the namespace's LimitRanges, whose defaults differ";
  const order = differ && request.choose({ about, count: 2, isOpen: true }) ? ranges : ranges.toReversed();
  return { requests: lastWins(order, 'requests'), limits: lastWins(order, 'limits') };
}

/** The default that an entry of a container comes from, if it does. */
export function defaultOf(
  request: AdmissionRequest,
  size: ContainerSize,
  bound: Bound,
  resource: string,
): Default | undefined {
  if ([bound, 'limits' as const].some((one) => writtenEntry(request.template.pod, size, one, resource) !== undefined))
    return undefined;
  const found = defaultsOf(request)[bound].get(resource);
  return found?.quantity.nanos === size[bound].get(resource)?.nanos ? found : undefined;
}

export function withDefaults(request: AdmissionRequest): AdmissionResponse {
  const defaults = defaultsOf(request);
  if (defaults.requests.size === 0) return answer(request.pod, []);
  const partial = sizeOf(request).containers.flatMap(({ ref, isPartial }) => (isPartial ? ref.name : []));
  const pod = clonePod(request.pod);
  for (const { container, path, name } of containersOf(pod)) {
    if (partial.includes(name)) continue;
    const resources = objectAt(fieldOf(pod, [...path, 'resources']));
    const stated = statedIn(resources);
    for (const bound of BOUNDS) {
      const given = [...defaults[bound]].map(([resource, { quantity }]) => [resource, formatQuantity(quantity)]);
      resources[bound] = { ...Object.fromEntries(given), ...stated[bound] };
    }
    Object.assign(container, { resources });
  }
  return { ...answer(pod, []), mutator: { label: 'a LimitRange', causes: [] } };
}
