// Maps the paths of a model's pod, and edits of it, to the objects that it was built from.

import { changed } from '../../base/changes.ts';
import { remember } from '../../base/collections.ts';
import { assign, at, formatPath, isAppending, type Json, type Path } from '../../base/json.ts';
import { type Address, type Change, type Plan, RoutedOrigin, rewriteAll } from '../../base/origin.ts';
import type { Field, Route } from './field.ts';

type AddressedChange = Address & Change;

/** An origin in which an edit is not simply the same change somewhere else. */
export class TranslatedOrigin extends RoutedOrigin {
  constructor(
    route: (path: Path) => Address,
    /** Undefined when one of the changes cannot be made. */
    readonly translate: (changes: Change[]) => AddressedChange[] | undefined,
  ) {
    super(route);
  }

  override rewrite(changes: Change[]): Plan[] {
    return rewriteAll(this.translate(changes) ?? []);
  }
}

/** Changes that need the same seed become one, which writes the seed with all of them in it. */
function seeded(routed: { route: Route; change: AddressedChange }[]): AddressedChange[] {
  const wholes = new Map<string, AddressedChange & { value: Json }>();
  const plain: AddressedChange[] = [];
  for (const { route, change } of routed) {
    const [outer, ...inner] = route.seeds ?? [];
    if (!outer) {
      plain.push(change);
      continue;
    }
    const whole = remember(wholes, formatPath(outer.path), () => ({ ...outer }));
    const within = ({ path }: Address): Path => path.slice(outer.path.length);
    for (const seed of inner)
      if (at(whole.value, ...within(seed)) === undefined) whole.value = assign(whole.value, within(seed), seed.value);
    whole.value = changed(whole.value, [{ path: within(change), value: change.value }]) ?? whole.value;
  }
  return [...plain, ...wholes.values()];
}

function translate(pod: Field, changes: Change[]): AddressedChange[] | undefined {
  const routed: Parameters<typeof seeded>[0] = [];
  for (const { path, value } of changes) {
    const route = pod.route(path);
    const { address, removal, written } = route;
    if (value === undefined && !written && removal) routed.push({ route: { written }, change: removal });
    else if (address) routed.push({ route, change: { ...address, value } });
    // What goes with a removal, such as the mount of a volume, may be the operator's own.
    else if (value !== undefined || changes.length === 1) return undefined;
  }
  return seeded(routed);
}

/** @param anchor the line for whatever is neither written nor can be, in the resource. */
export function originOf(pod: Field, anchor: Address): TranslatedOrigin {
  const route = (path: Path): Address => {
    const { address, written, inSettings } = pod.route(path);
    if (!address || (inSettings && !written)) return anchor;
    const end = address.path.findIndex(isAppending);
    return end < 0 ? address : { ...address, path: address.path.slice(0, end) };
  };
  return new TranslatedOrigin(route, (changes) => translate(pod, changes));
}
