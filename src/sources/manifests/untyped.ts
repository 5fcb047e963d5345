// Decides whether a document plainly means to be an object that matters, though no client could tell which.

import { at, isObject, type Json, listAt, type Path, stringAt } from '../../base/json.ts';
import type { ProblemCode } from '../../base/reasons.ts';
import { shortened } from '../../base/words.ts';
import type { KindRegistry } from '../../kube/kinds.ts';
import { groupOf } from '../../kube/manifest.ts';
import { isEncrypted } from '../gitops/unknown-values.ts';

const POD_SPECS: Path[] = [['spec'], ['spec', 'template', 'spec'], ['spec', 'jobTemplate', 'spec', 'template', 'spec']];
const API_VERSION = /^(?:[a-z0-9][a-z0-9.-]*\/)?v\d\w*$/;
const KIND = /^[A-Z][A-Za-z0-9]*$/;
/** Every custom resource's group has a dot. */
const CUSTOM_API = /^apiVersion:[ \t]*["']?[a-z0-9-]+\.[a-z0-9.-]+\/v/m;

/** Without parsing: whether `untypedReason` could have something to say of a document whose kind is not registered. */
export function mayBeUntyped(text: string, kind: string | undefined): boolean {
  if (kind === undefined && /^["\s]*kind"?: *"?ENC\[/m.test(text)) return true;
  if (!text.includes('containers') || !/apiVersion|\bkind\b/i.test(text)) return false;
  return !kind || (KIND.test(kind) ? !CUSTOM_API.test(text) && kind !== 'ConfigMap' && kind !== 'Secret' : true);
}

export function untypedReason(value: Json, kinds: KindRegistry): { code: ProblemCode; reason: string } | undefined {
  const kind = stringAt(value, 'kind');
  const apiVersion = stringAt(value, 'apiVersion');
  if (kind && isEncrypted(kind)) {
    const isSecret = at(value, 'data') !== undefined || at(value, 'stringData') !== undefined;
    const isObjectLike = apiVersion !== undefined && !isSecret && at(value, 'metadata') !== undefined;
    return isObjectLike ? { code: 'encrypted', reason: 'this object is encrypted with SOPS, its kind too' } : undefined;
  }
  if (
    !isObject(value) ||
    !isObject(value.metadata) ||
    !Object.keys(value).some((key) => /^(?:apiVersion|kind)$/i.test(key))
  )
    return undefined;
  if (!POD_SPECS.some((path) => listAt(value, ...path, 'containers').length > 0)) return undefined;
  const group = groupOf(apiVersion ?? '');
  const isWellFormed = kind !== undefined && KIND.test(kind) && API_VERSION.test(apiVersion ?? '');
  if (isWellFormed && (group.includes('.') || kinds.roleOf({ group, kind }))) return undefined;
  const said = (name: string, text: string | undefined): string =>
    text ? `${name} "${shortened(text, 60)}"` : `no ${name}`;
  return {
    code: 'untyped',
    reason: `this looks like a workload, but has ${said('apiVersion', apiVersion)} and ${said('kind', kind)}; correct it, or scan what your tool makes of it with --generator`,
  };
}
