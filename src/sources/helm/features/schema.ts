// Tells which words a chart's schema allows for a key, since helm would refuse a made-up one.

import { remember } from '../../../base/collections.ts';
import { at, type Json, listAt, type Path, stringAt } from '../../../base/json.ts';
import type { Blob } from '../../../tree/blob.ts';
import type { Chart } from '../chart.ts';

const schemas = new WeakMap<Blob, Json>();

function parsed({ text }: Blob): Json {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

export function allowedWords({ files }: Chart, path: Path): string[] {
  const file = files.get('values.schema.json');
  if (!file) return [];
  const root = remember(schemas, file, () => parsed(file));
  const followed = (schema: Json | undefined): Json | undefined => {
    const pointer = stringAt(schema, '$ref');
    return pointer?.startsWith('#/') ? at(root, ...pointer.split('/').slice(1)) : schema;
  };
  const own = path.reduce<Json | undefined>(
    (schema, name) => followed(typeof name === 'number' ? at(schema, 'items') : at(schema, 'properties', name)),
    followed(root),
  );
  return listAt(own, 'enum').flatMap((word) => (typeof word === 'string' && word !== '' ? word : []));
}
