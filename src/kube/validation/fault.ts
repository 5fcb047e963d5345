import type { Path } from '../../base/json.ts';
import { describeHolder, type Holder } from '../pod.ts';
import type { Fault } from '../shape.ts';

/** A fault in a field of a security context. `text` follows the holder's name. */
export function contextFault(holder: Holder, field: Path, text: string, ...others: Path[]): Fault {
  return {
    path: [...holder.contextPath, ...field],
    message: `${describeHolder(holder)} ${text}`,
    container: holder.name,
    others,
  };
}

/** A fault in one of the pod's own fields, which may be one only together with another. */
export function specFault(field: Path, text: string, other?: Path): Fault {
  return { path: ['spec', ...field], message: `the pod ${text}`, others: other ? [['spec', ...other]] : [] };
}
