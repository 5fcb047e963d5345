// Finds the limit ranges and quotas of a pod's namespace.

import { compareText } from '../../base/collections.ts';
import type { Definition } from '../../cluster/definitions.ts';
import { isTrialPath } from '../../cluster/trial-folders.ts';
import type { GroupKind } from '../../kube/kinds.ts';
import { typeOf } from '../../kube/manifest.ts';
import { folderOf } from '../../tree/paths.ts';
import type { AdmissionRequest } from '../plugin.ts';
import { asUncertain } from '../uncertainty.ts';
import type { Violation } from '../violation.ts';
import { oneOf } from './named.ts';

type Asker = Pick<AdmissionRequest, 'context' | 'template' | 'choose'>;

/** An object that names no namespace goes wherever it is applied, which need not be where an unrelated unit goes. */
function mayBeElsewhere({ manifest, owner }: Definition, { context, template: { unit } }: Asker): boolean {
  if (manifest.namespace || !owner || !unit || context.request.namespace !== context.cluster.platform.namespace)
    return false;
  const isBeside = owner.file && unit.file && folderOf(owner.file) === folderOf(unit.file);
  return owner.root !== unit.root && !isBeside;
}

/** A file that nothing deploys may still be applied by hand. A sample counts for other samples. */
function mayBeUnused({ owner }: Definition, { template: { unit } }: Asker): boolean {
  if (!owner?.file || !unit || owner.root === unit.root) return false;
  return owner.unlistedBy !== undefined || (isTrialPath(folderOf(owner.file)) && !isTrialPath(unit.root));
}

export function mayNotApply(policy: Definition, request: Asker): boolean {
  return mayBeUnused(policy, request) || mayBeElsewhere(policy, request);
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
  if (!mayNotApply(policy, request)) return violations;
  const { kind, name } = policy.manifest;
  const why = mayBeUnused(policy, request) ? 'is a sample or is not deployed' : 'names no namespace';
  const about = `whether ${kind} "${name}", which ${why}, is applied where this pod is`;
  return violations.map((one) => ({ ...one, ...asUncertain(one, about) }));
}
