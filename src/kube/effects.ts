// Puts changes of a workload into words, for the title of a fix.

import { unique, uniqueBy } from '../base/collections.ts';
import { formatPath, type Json, type Path, stringAt } from '../base/json.ts';
import type { Change, Effect, FieldEdit } from '../base/origin.ts';
import { listed } from '../base/words.ts';

const LONGEST_TITLE = 120;
const LONGEST_VALUE = 40;
const MAX_NAMES = 5;

function fieldName(document: Json, path: Path): string {
  const list = path.at(-2);
  if (list === 'volumes') return `volume "${stringAt(document, ...path, 'name')}"`;
  if (list === 'add') return `capability ${stringAt(document, ...path)}`;
  if (list === 'sysctls') return `sysctl ${stringAt(document, ...path, 'name')}`;
  const context = path.lastIndexOf('securityContext');
  const field = path.findLastIndex((name) => typeof name === 'string');
  return formatPath(path.slice(context >= 0 && context < path.length - 1 ? context + 1 : field));
}

/** A volume's mounts go without saying. */
export function effectsOf(document: Json, changes: readonly Change[]): Effect[] {
  return changes
    .filter(({ path, value }) => value !== undefined || path.at(-2) !== 'volumeMounts')
    .map(({ path, value }) => ({
      verb: value === undefined ? 'remove' : 'set',
      name: fieldName(document, path),
      value,
    }));
}

/** For a source that calls things otherwise than the pod does, such as an operator's resource or settings. */
export function effectOfEdit({ steps, value }: FieldEdit): Effect {
  const path = steps.at(-1)?.path ?? [];
  const keys = path.filter((key) => typeof key === 'string');
  const context = keys.findLastIndex((key, index) => index < keys.length - 1 && /securityContext$/i.test(key));
  const name = keys.slice(context >= 0 ? context + 1 : keys.at(-1) === 'enabled' ? -2 : -1).join('.');
  if (value === undefined)
    return { verb: 'remove', name: typeof path.at(-1) === 'number' ? `an item of ${name}` : name };
  const isLong = JSON.stringify(value).length > LONGEST_VALUE;
  const item = stringAt(value, 'name');
  return { verb: 'set', name: item ? `"${item}" in ${name}` : name, value: isLong || item ? undefined : value };
}

function shown(value: Json | undefined): string {
  if (Array.isArray(value) && value.every((item) => typeof item === 'string')) return `[${value.join(', ')}]`;
  return typeof value === 'string' && value !== '' ? value : JSON.stringify(value);
}

function describeBlocks(blocks: readonly string[]): string {
  const parents = unique(blocks.map((block) => block.replace(/\.(?:pod|container)$/, '')));
  return parents.length > 2 ? `${parents.length} keys` : (blocks.length > 1 ? parents : blocks).join(' and ');
}

function clause(verb: Effect['verb'], effects: readonly Effect[], isBrief: boolean): string | undefined {
  const own = uniqueBy(
    effects.filter((one) => one.verb === verb),
    ({ block, name }) => `${block}.${name}`,
  );
  const blocks = unique(own.map(({ block }) => block));
  const isFactored = own.length > 1 && !blocks.includes(undefined) && (blocks.length === 1 || isBrief);
  const parts = own.map(({ name, value, block }) => {
    const key = block && !isFactored ? `${block}.${name}` : name;
    return value !== undefined && !(isBrief && isFactored) ? `${key}: ${shown(value)}` : key;
  });
  const where = isFactored ? ` under ${describeBlocks(blocks.map(String))}` : '';
  const names = listed(unique(parts), MAX_NAMES) + where;
  return own.length === 0 ? undefined : verb === 'guard' ? `leave out ${names} on OpenShift` : `${verb} ${names}`;
}

/** `set runAsNonRoot: true; remove volume "host"`. Values are left out where it would grow long. */
export function describeEffects(effects: readonly Effect[]): string {
  const [full = '', brief = ''] = [false, true].map((isBrief) =>
    (['print', 'set', 'remove', 'guard'] as const).flatMap((verb) => clause(verb, effects, isBrief) ?? []).join('; '),
  );
  return full.length > LONGEST_TITLE ? brief : full;
}
