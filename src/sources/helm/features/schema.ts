// Tells which words a chart's schema allows for a key, since helm would refuse a made-up one.

import { at, type Json, listAt, type Path, stringAt } from '../../../base/json.ts';
import type { Chart } from '../chart.ts';
import { schemaIn } from '../values-schema.ts';

export function allowedWords({ files }: Chart, path: Path): string[] {
  const file = files.get('values.schema.json');
  if (!file) return [];
  const root = schemaIn(file);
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
