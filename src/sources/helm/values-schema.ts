// Reads a chart's values.schema.json, once for all the renders that share it.

import { remember } from '../../base/collections.ts';
import type { Json } from '../../base/json.ts';
import type { Blob } from '../../tree/blob.ts';

const schemas = new WeakMap<Blob, Json | undefined>();

/** Undefined if it is not JSON. */
export function schemaIn(file: Blob): Json | undefined {
  return remember(schemas, file, () => {
    try {
      return JSON.parse(file.text);
    } catch {
      return undefined;
    }
  });
}
