// Decides which units a change touches, and what differs in their output.

import { isDeepStrictEqual } from 'node:util';
import { hasOwnDefinition } from '../../cluster/definitions.ts';
import type { KindRegistry } from '../../kube/kinds.ts';
import type { Manifest } from '../../kube/manifest.ts';
import type { RenderedUnit } from '../../sources/rendered-unit.ts';
import { ancestorsOf } from '../../tree/paths.ts';
import { definitionsOf } from '../admit/cluster.ts';

/** What the output of the changed units differs in. Each includes the ones before it. */
export type Difference = 'nothing' | 'pods' | 'context';

function isAskedForAlike(a: RenderedUnit, b: RenderedUnit): boolean {
  const traitsOf = (unit: RenderedUnit): unknown[] => {
    const { definition, namespace, clusterId, unlistedBy, references, root, variant, output } = unit;
    return [
      definition.type,
      definition.request,
      namespace,
      clusterId,
      unlistedBy,
      references,
      root,
      variant,
      output.inputs,
    ];
  };
  return isDeepStrictEqual(traitsOf(a), traitsOf(b));
}

/** The ids of the units that read a changed file, are asked for differently, or exist on one side only. */
export function changedUnitIds(
  head: readonly RenderedUnit[],
  base: readonly RenderedUnit[],
  changed: ReadonlySet<string>,
): Set<string> {
  // A folder on the way to a file may be a link, which git lists as a file of its own.
  const isChanged = (file: string): boolean => changed.has(file) || ancestorsOf(file).some((link) => changed.has(link));
  const before = new Map(base.map((unit) => [unit.id, unit]));
  const ids = new Set(before.keys());
  for (const unit of head) {
    const old = before.get(unit.id);
    const { inputs, claims } = unit.output;
    const isSame =
      old && unit.top.type !== 'generated' && isAskedForAlike(unit, old) && ![...inputs, ...claims].some(isChanged);
    if (isSame) ids.delete(unit.id);
    else ids.add(unit.id);
  }
  return ids;
}

/** What the plugins are given of some units. A version label on a role that grants no policy is none of that. */
function contextOf(units: readonly RenderedUnit[], kinds: KindRegistry): unknown[] {
  const deployed = units.filter(({ variant }) => !variant);
  const definitions = definitionsOf(deployed)
    .filter((one) => one.type !== 'role' || one.content.permissions.length > 0 || one.content.selectors)
    .map(({ key, content, fieldErrors, owner }) => [key, content, fieldErrors.length, owner?.root, owner?.clusterId]);
  const whole = deployed.flatMap(({ output }) =>
    output.objects.filter(
      (one) => kinds.roleOf(one) === 'namespace' || (kinds.roleOf(one) === 'policy' && !hasOwnDefinition(one)),
    ),
  );
  return [...definitions, ...whole.map(({ value }) => value)];
}

/** Whether an object may make pods or bear on them, and is not only something that a release is made from. */
export function concernsPods(object: Manifest, kinds: KindRegistry): boolean {
  const role = kinds.roleOf(object);
  return role !== 'release' && role !== 'reference';
}

function podsOf(units: readonly RenderedUnit[], kinds: KindRegistry): unknown[] {
  return units.flatMap(({ id, root, clusterId, namespace, unlistedBy, output }) =>
    output.objects.flatMap((one) =>
      concernsPods(one, kinds) ? [[id, root, clusterId, namespace, unlistedBy, one.value]] : [],
    ),
  );
}

/** @param head and `base` hold the changed units of each side, rendered. */
export function differenceOf(
  head: readonly RenderedUnit[],
  base: readonly RenderedUnit[],
  kinds: KindRegistry,
): Difference {
  const differIn = (partsOf: typeof podsOf): boolean => {
    const [after, before] = [head, base].map((units) =>
      partsOf(units, kinds)
        .map((part) => JSON.stringify(part))
        .sort(),
    );
    return !isDeepStrictEqual(after, before);
  };
  return differIn(contextOf) ? 'context' : differIn(podsOf) ? 'pods' : 'nothing';
}
