// Finds the limit ranges and quotas of a pod's namespace.

import { compareText } from '../../base/collections.ts';
import type { Definition } from '../../cluster/definitions.ts';
import type { GroupKind } from '../../kube/kinds.ts';
import { typeOf } from '../../kube/manifest.ts';
import { folderOf } from '../../tree/paths.ts';
import type { AdmissionRequest } from '../plugin.ts';
import { asUncertain } from '../uncertainty.ts';
import type { Violation } from '../violation.ts';
import { oneOf } from './named.ts';

type Asker = Pick<AdmissionRequest, 'context' | 'template' | 'choose'>;

/** An object that names no namespace goes wherever it is applied, which need not be where an unrelated unit goes. */
export function mayBeElsewhere({ manifest, owner }: Definition, { context, template: { unit } }: Asker): boolean {
  if (manifest.namespace || !owner || !unit || context.request.namespace !== context.cluster.platform.namespace)
    return false;
  const isBeside = owner.file && unit.file && folderOf(owner.file) === folderOf(unit.file);
  return owner.root !== unit.root && !isBeside;
}

/** By name. */
export function inForce(type: GroupKind, request: Asker): Definition[] {
  const {
    view,
    request: { namespace },
  } = request.context;
  return view.state
    .objectKeys(typeOf(type), namespace)
    .sort(compareText)
    .flatMap((key) => oneOf(view.closest('object', key), request) ?? []);
}

/** The violations of one range or quota, as warnings if it may not be in the pod's namespace. */
export function ifApplied<T extends Violation>(policy: Definition, request: Asker, violations: T[]): T[] {
  if (!mayBeElsewhere(policy, request)) return violations;
  const { kind, name } = policy.manifest;
  const about = `whether ${kind} "${name}", which names no namespace, is applied where this pod is`;
  return violations.map((one) => ({ ...one, ...asUncertain(one, about) }));
}
