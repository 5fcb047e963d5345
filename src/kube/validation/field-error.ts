// Builds the errors of API validation.

import type { Path } from '../../base/json.ts';
import { describeHolder, type Holder } from '../pod.ts';
import type { FieldError } from '../shape.ts';

/** A fault in a field of a security context. `text` follows the holder's name. */
export function contextError(holder: Holder, field: Path, text: string, ...others: Path[]): FieldError {
  return {
    path: [...holder.contextPath, ...field],
    message: `${describeHolder(holder)} ${text}`,
    container: holder.name,
    others,
  };
}

/** A fault in one of the pod's own fields, which may be one only together with another. */
export function specError(field: Path, text: string, other?: Path): FieldError {
  return { path: ['spec', ...field], message: `the pod ${text}`, others: other ? [['spec', ...other]] : [] };
}
