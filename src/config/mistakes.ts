// Words what is wrong with a configuration, also where its schema cannot tell.

import type { ErrorObject } from 'ajv';
import { messageOf } from '../base/errors.ts';
import { at, formatPath, type Json, objectAt, type Path, stringsAt } from '../base/json.ts';
import { nearest } from '../base/words.ts';
import { parsePlatform } from '../cluster/platform.ts';
import { leavesRoot, normalizePath } from '../tree/paths.ts';
import type { FileSettings } from './config.ts';

export interface Mistake {
  path: Path;
  message: string;
}

const TYPE_NAMES: Record<string, string> = {
  array: 'a list',
  object: 'a map',
  string: 'text',
  boolean: 'true or false',
  integer: 'a whole number',
};

export function describeSchemaError({
  instancePath,
  keyword,
  params,
  parentSchema,
  data,
  message,
}: ErrorObject): Mistake {
  const path = instancePath
    .split('/')
    .slice(1)
    .map((key) => (/^\d+$/.test(key) ? Number(key) : key));
  const name = formatPath(path) || 'the file';
  const schema = parentSchema as Json;
  const found = JSON.stringify(data);
  if (keyword === 'additionalProperties') {
    const key = String(params.additionalProperty);
    return {
      path: [...path, key],
      message: `unknown key "${key}"; the nearest valid one is "${nearest(key, Object.keys(objectAt(schema, 'properties')))}"`,
    };
  }
  if (keyword === 'required') return { path, message: `${name} needs a ${params.missingProperty}` };
  if (keyword === 'enum' && name === 'version' && typeof data !== 'number')
    return { path, message: `version is ${found}; it must be the number 1, without quotes` };
  if (keyword === 'enum' && name === 'version')
    return { path, message: `version ${found} is not known; it may need a newer podgate` };
  if (keyword === 'enum')
    return { path, message: `${name} is ${found}; it must be one of ${[at(schema, 'enum')].flat().join(', ')}` };
  if (keyword === 'pattern')
    return { path, message: `${name} is ${found}; it must be like ${stringsAt(schema, 'examples').join(' or ')}` };
  if (keyword !== 'type') return { path, message: `${name} ${message}` };
  const wanted = [params.type].flat().map((type) => TYPE_NAMES[String(type)]);
  const hint = typeof data === 'number' && wanted.includes('text') ? '; put it in quotes' : '';
  return { path, message: `${name} must be ${wanted.join(' or ')}${hint}` };
}

function isRealDate(text: string): boolean {
  const time = Date.parse(`${text}T00:00:00Z`);
  return !Number.isNaN(time) && new Date(time).toISOString().startsWith(text);
}

/** What a schema cannot say. */
export function* semanticMistakes(settings: FileSettings): Iterable<Mistake> {
  const clusters = settings.clusters ?? [];
  for (const [own, base] of [
    [settings, []] as const,
    ...clusters.map((one, index) => [one, ['clusters', index]] as const),
  ]) {
    try {
      if (own.cluster !== undefined) parsePlatform(own.cluster);
    } catch (error) {
      yield { path: [...base, 'cluster'], message: messageOf(error) };
    }
  }
  for (const [index, { name }] of clusters.entries()) {
    if (clusters.findIndex((other) => other.name === name) < index)
      yield { path: ['clusters', index, 'name'], message: `two clusters are named "${name}"` };
  }
  for (const [index, { path, clusters: names = [] }] of (settings.charts ?? []).entries()) {
    if (leavesRoot(normalizePath(path)))
      yield { path: ['charts', index, 'path'], message: `${path} is outside the repository; paths start at its root` };
    for (const [position, name] of names.entries()) {
      if (!clusters.some((one) => one.name === name))
        yield {
          path: ['charts', index, 'clusters', position],
          message: `no cluster under clusters is named "${name}"`,
        };
    }
  }
  for (const [index, { rule, workload, path, switch: key, expires }] of (settings.waivers ?? []).entries()) {
    if (!rule && !workload && !path && !key)
      yield { path: ['waivers', index], message: 'a waiver needs a rule, a workload, a path or a switch' };
    if (expires && !isRealDate(expires))
      yield { path: ['waivers', index, 'expires'], message: `${expires} is not a date` };
  }
}
