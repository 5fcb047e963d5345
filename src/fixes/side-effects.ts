// Decides whether hardening changed more of a pod than its security contexts, as a shared value or an alias can make it.

import { at, isObject, type Json } from '../base/json.ts';

/** Text that stays text is passed over: charts print random names and checksums, which differ between any two renders. */
export function differsBeyondContexts(before: Json | undefined, after: Json | undefined): boolean {
  if (before === after || (typeof before === 'string' && typeof after === 'string')) return false;
  if (Array.isArray(before) && Array.isArray(after))
    return before.length !== after.length || before.some((item, index) => differsBeyondContexts(item, after[index]));
  if (![before, after].every((one) => one === undefined || one === null || isObject(one))) return true;
  const keys = [before, after].flatMap((one) => (isObject(one) ? Object.keys(one) : []));
  return keys.some(
    (key) =>
      !/^securityContext$|^seccomp\.security\./.test(key) && differsBeyondContexts(at(before, key), at(after, key)),
  );
}
