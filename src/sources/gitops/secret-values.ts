// Reads a values file that holds secrets. Nothing is decrypted.

import { blamed } from '../../base/errors.ts';
import { at, type JsonObject } from '../../base/json.ts';
import type { Sourced } from '../../yaml/source.ts';
import type { ValuesSource } from '../helm/values.ts';
import type { RenderSession } from '../session.ts';
import { stringPaths, UNKNOWN, unsealed } from './unknown-values.ts';

/** Keeps each value that is in the clear out of reports. */
export function keepSecrets(values: JsonObject, session: RenderSession): void {
  for (const path of stringPaths(values, (text) => text !== UNKNOWN)) session.keepSecret(`${at(values, ...path)}`);
}

/** SOPS leaves the keys readable. */
export function secretValues(
  { value, origin }: ValuesSource & Sourced,
  session: RenderSession,
): ValuesSource & Sourced {
  const open = blamed(
    () => origin.locate([]),
    () => unsealed(value, 'the file is encrypted'),
  );
  keepSecrets(open, session);
  return { value: open, origin: { locate: (path) => ({ ...origin.locate(path), secret: true }), rewrite: () => [] } };
}
