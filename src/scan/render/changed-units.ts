// Decides which units a change touches, and what differs in their output.

import { isDeepStrictEqual } from 'node:util';
import type { KindRegistry } from '../../kube/kinds.ts';
import type { RenderedUnit } from '../../sources/rendered-unit.ts';
import { ancestorsOf } from '../../tree/paths.ts';
import { gatherDefinitions } from '../admit/cluster.ts';
import type { Rendering } from './render.ts';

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

function differIn<T>(sides: readonly T[], partsOf: (side: T) => unknown[]): boolean {
  const [after, before] = sides.map((side) =>
    partsOf(side)
      .map((part) => JSON.stringify(part))
      .sort(),
  );
  return !isDeepStrictEqual(after, before);
}

/** Whether the plugins are given anything else at the head. A version label on a role that grants no policy is none of that. */
export function differInContext(sides: readonly Rendering[]): boolean {
  return differIn(sides, (side) =>
    gatherDefinitions(side)
      .filter(({ owner }) => !owner?.variant)
      .filter((one) => one.type !== 'role' || one.content.permissions.length > 0 || one.content.selectors)
      .map(({ type, key, content, manifest, fieldErrors, owner }) => [
        key,
        // A policy may read any label of a Namespace.
        type === 'namespace' ? manifest.value : content,
        fieldErrors.length,
        [owner?.id, owner?.root, owner?.clusterId, owner?.unlistedBy],
      ]),
  );
}

/** A release counts through the unit that it yields. */
export function differInObjects(sides: readonly (readonly RenderedUnit[])[], kinds: KindRegistry): boolean {
  return differIn(sides, (units) =>
    units.flatMap(({ id, root, clusterId, namespace, unlistedBy, output }) =>
      output.objects.flatMap((one) =>
        kinds.roleOf(one) === 'release' ? [] : [[id, root, clusterId, namespace, unlistedBy, one.value]],
      ),
    ),
  );
}
