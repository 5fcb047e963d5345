// Reads a values file that holds secrets. Nothing is decrypted.

import { blamed } from '../../base/errors.ts';
import { at } from '../../base/json.ts';
import type { Sourced } from '../../yaml/source.ts';
import type { ValuesSource } from '../helm/values.ts';
import type { RenderSession } from '../session.ts';
import { stringPaths, UNKNOWN, unsealed } from './unknown-values.ts';

/** SOPS leaves the keys readable, and a value that is in the clear is kept out of reports. */
export function secretValues(
  { value, origin }: ValuesSource & Sourced,
  session: RenderSession,
): ValuesSource & Sourced {
  const open = blamed(
    () => origin.locate([]),
    () => unsealed(value, 'the file is encrypted'),
  );
  for (const path of stringPaths(open, (text) => text !== UNKNOWN)) session.keepSecret(`${at(open, ...path)}`);
  return { value: open, origin: { locate: (path) => ({ ...origin.locate(path), secret: true }), rewrite: () => [] } };
}
