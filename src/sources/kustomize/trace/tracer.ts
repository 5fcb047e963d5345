// Ties kustomize's output to the replay.

import { groupBy, lazy, minBy, unique } from '../../../base/collections.ts';
import { tolerant } from '../../../base/errors.ts';
import { at, isObject, type Json, type Path, startsWith, stringAt } from '../../../base/json.ts';
import {
  type Address,
  type Change,
  locate,
  noteAt,
  type Origin,
  type Plan,
  rewriteAll,
  type Trace,
} from '../../../base/origin.ts';
import type { ManifestReader } from '../../manifests/reader.ts';
import type { Layer } from '../layer.ts';
import { patchPlans } from '../patch-plan.ts';
import { below, childOf, MERGE_KEYS, type Node, nodeAt, textAt } from './node.ts';
import { replay } from './replay.ts';
import { kindOf, type Resource } from './resource.ts';

/** The deepest replayed node on a path of the real output. */
interface Match {
  node: Node;
  /** The deepest one that the object's own file wrote. */
  base: Node;
  /** The part of the path below `node`. */
  rest: Path;
  /** The replay agrees with kustomize on this field. */
  agrees: boolean;
}

function sameValue(node: Node, value: Json | undefined): boolean {
  if (typeof value === 'object' && value !== null)
    return node.unknown || (Array.isArray(value) ? Array.isArray(node.data) : node.data instanceof Map);
  return node.unknown || `${node.data}` === `${value}`;
}

function itemOf(
  list: Node,
  name: string | number | undefined,
  item: Json | undefined,
  index: number,
): Node | undefined {
  const key = MERGE_KEYS.get(`${name}`) ?? 'name';
  const identity = isObject(item) ? at(item, key) : item;
  const isSame = (node: Node | undefined): boolean => textAt(node, ...(isObject(item) ? [key] : [])) === `${identity}`;
  const positional = childOf(list, index);
  if (identity === undefined || isSame(positional) || !Array.isArray(list.data)) return positional;
  return list.data.find(isSame) ?? positional;
}

function match(root: Node, document: Json, path: Path): Match {
  let node = root;
  let base = root;
  for (const [depth, key] of path.entries()) {
    const value = at(document, ...path.slice(0, depth + 1));
    const child = typeof key === 'number' ? itemOf(node, path[depth - 1], value, key) : childOf(node, key);
    if (!child || value === undefined)
      return { node, base, rest: path.slice(depth), agrees: value === undefined || node.unknown === true };
    node = child;
    if (child.at.origin === root.at.origin) base = child;
  }
  return { node, base, rest: [], agrees: sameValue(node, at(document, ...path)) };
}

/** A volume's source stands for its `path`, so a patch that overrides the path has set the source. */
function asSetByPath(node: Node): Node | undefined {
  const path = childOf(node, 'path');
  if (!path?.others.length) return undefined;
  const merged = node.others.findLast(
    ({ origin, path: own }) => origin === path.at.origin && startsWith(path.at.path, own),
  );
  return { ...path, at: merged ?? path.at };
}

function removedBy(by: Address, gone: Node, note: string): Trace {
  return { ...locate(by), missing: true, related: [noteAt(locate(gone.at), note)] };
}

/** What a container takes from the pod's securityContext, unless it has its own. */
const INHERITED = /^(?:runAs\w+|seccompProfile|seLinuxOptions|appArmorProfile|windowsOptions)$/;

/** For a field that a container lacks: the patch that took the pod's away. */
function inheritedRemoval(root: Node, document: Json, path: Path): Trace | undefined {
  const start = path.lastIndexOf('securityContext');
  const isInherited = typeof path[start - 1] === 'number' && INHERITED.test(`${path[start + 1]}`);
  if (!isInherited || at(document, ...path) !== undefined) return undefined;
  const { node, rest } = match(root, document, [...path.slice(0, start - 2), ...path.slice(start)]);
  const removal = node.removed?.get(`${rest[0]}`);
  const gone = nodeAt(removal?.gone, ...rest.slice(1));
  return removal && gone && removedBy(removal.by, gone, 'the container inherited this, and the patch removes it');
}

function traceIn(root: Node, document: Json, path: Path): Trace {
  const own = match(root, document, path);
  const removal = own.node.removed?.get(`${own.rest[0]}`);
  // A patch that removes a container's whole securityContext is not to blame for what that never held.
  const wasOwn = nodeAt(removal?.gone, ...own.rest.slice(1)) !== undefined;
  return (
    (wasOwn ? undefined : inheritedRemoval(root, document, path)) ??
    (removal ? removedBy(removal.by, removal.gone, 'the patch removes this') : traceOf(own))
  );
}

function traceOf({ node: found, base, rest, agrees }: Match): Trace {
  const node = (rest.length === 0 && asSetByPath(found)) || found;
  const trace = locate(node.at, ...rest);
  // A map's later writers only add to it; a scalar's earlier ones are overruled.
  const earlier = typeof node.data === 'object' && node.data !== null ? undefined : node.others[0];
  const [address, note] = earlier ? [earlier, 'this earlier value is overridden'] : [base.at, 'it is added to this'];
  const related = [
    ...trace.related,
    ...(node.via ? [noteAt(locate(node.via), 'copied to the workload from here on')] : []),
    ...(earlier || base !== node ? [noteAt(locate(address), note)] : []),
  ];
  return { ...trace, related, ...(!agrees && { approximate: true }) };
}

function sourceChanges({ node, rest }: Match, { value }: Change): (Address & Change)[] {
  if (value === undefined) return rest.length > 0 ? [] : [node.undo ?? node.at, ...node.others];
  // Undoing the patch that removed a field may be enough to bring it back.
  const removal = node.removed?.get(`${rest[0]}`)?.by;
  const undone = removal?.path.at(-1) === 'path' ? { ...removal, path: removal.path.slice(0, -1) } : removal;
  return [{ ...below(node.at, ...rest), value }, ...(undone ? [undone] : [])];
}

/** Finds the line behind a field of kustomize's output by replaying the layers. It runs no program. */
export class KustomizeTracer {
  private readonly byName: () => Map<string, Resource[]>;

  constructor(
    private readonly root: Layer,
    reader: ManifestReader,
    private readonly patches: Address,
  ) {
    this.byName = lazy(() =>
      groupBy(tolerant(() => replay(root, reader)) ?? [], (one) => `${kindOf(one)}/${one.names.at(-1)}`),
    );
  }

  private resourceOf(document: Json): Resource | undefined {
    const name = stringAt(document, 'metadata', 'name') ?? '';
    const namespace = stringAt(document, 'metadata', 'namespace') ?? 'default';
    // A generator's hash follows the name that the replay knows.
    const candidates = unique([name, name.replace(/-\w{10}$/, '')]).flatMap(
      (one) => this.byName().get(`${stringAt(document, 'kind')}/${one}`) ?? [],
    );
    return minBy(
      candidates,
      ({ names, namespaces }) => Number(names.at(-1) !== name) * 2 + Number(namespaces.at(-1) !== namespace),
    );
  }

  originOf(document: Json): Origin {
    const resource = lazy(() => this.resourceOf(document));
    const inSource = (changes: Change[]): Plan[] => {
      const { root } = resource() ?? {};
      return root
        ? rewriteAll(changes.flatMap((change) => sourceChanges(match(root, document, change.path), change)))
        : [];
    };
    return {
      locate: (path) => {
        const { root } = resource() ?? {};
        return root ? traceIn(root, document, path) : { ...this.root.origin.locate(['resources']), approximate: true };
      },
      rewrite: (changes) => [
        ...inSource(changes),
        ...patchPlans(document, changes, this.patches, resource()?.names[0]),
      ],
    };
  }
}
