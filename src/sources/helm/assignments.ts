// Makes values from the `--set` and `--set-file` that a release's own fields stand for.

import { blamed } from '../../base/errors.ts';
import { assign, objectAt } from '../../base/json.ts';
import { type Address, locate, type Origin, pinned, rewriteAll, type Trace } from '../../base/origin.ts';
import type { Blob } from '../../tree/blob.ts';
import { parseValuesPath, type ValuesSource, valuesFromSet } from './values.ts';

/** @param address where the value is written, as text. To remove it is to remove `entry`. */
export function valuesFromEntry(
  assignment: string,
  address: Address,
  asString: boolean,
  entry = address.path.slice(0, -1),
): ValuesSource[] {
  const line = (): Trace => locate(address);
  const origin: Origin = {
    locate: line,
    rewrite: (changes) =>
      changes.every(({ value }) => typeof value !== 'object')
        ? rewriteAll(
            changes.map(({ value }) =>
              value === undefined ? { ...address, path: entry } : { ...address, value: `${value}` },
            ),
          )
        : [],
  };
  return blamed(line, () => valuesFromSet(assignment, origin, asString));
}

/** The value is the file's text, whatever that looks like. */
export function valuesFromSetFile(key: string, { text }: Blob, line: () => Trace): ValuesSource {
  const path = blamed(line, () => parseValuesPath(key));
  return { value: objectAt(assign({}, path, text)), origin: pinned(line), set: { path } };
}
