// Reads `addons` from the configuration, and refuses a name or a value that no model knows.

import { InputError } from '../../base/errors.ts';
import type { Json } from '../../base/json.ts';
import { locate, within } from '../../base/origin.ts';
import { nearest } from '../../base/words.ts';
import { toManifest } from '../../kube/manifest.ts';
import { type Addon, type Setting, settingsOf, typed, versionIn } from '../../workloads/addons/addon.ts';
import type { Field } from '../../workloads/fields/field.ts';
import type { Definition } from '../definitions.ts';
import { settingDefinitions } from './reader.ts';

function describeType({ type }: Setting): string {
  if (typeof type !== 'string') return `one of ${type.join(', ')}`;
  return { boolean: 'true or false', string: 'a string', map: 'a map', list: 'a list' }[type];
}

function suggestion(name: string, known: string[]): string {
  const meant = nearest(name, known, 3);
  return meant ? `did you mean ${meant}?` : `it knows ${known.toSorted().join(', ')}`;
}

/** Undefined for a setting that is right. */
function mistakeIn(addon: Addon, name: string, value: Json): string | undefined {
  const declared = settingsOf(addon);
  const setting = Object.hasOwn(declared, name) ? declared[name] : undefined;
  if (!setting) return `is no setting that podgate reads; ${suggestion(name, Object.keys(declared))}`;
  if (name === 'version' && !(typeof value === 'string' && versionIn(value)))
    return `must be a version in quotes, such as "${addon.version ?? '1.2'}"`;
  return typed(setting, value) === undefined ? `must be ${describeType(setting)}` : undefined;
}

/** Throws `InputError` at the line of a mistake. */
export function configuredSettings(configured: Field, addons: readonly Addon[]): Definition[] {
  const refuse = (field: Field, message: string): never => {
    const { address } = field.route([]);
    throw new InputError(message, address && locate(address));
  };
  return configured.keys.flatMap((name) => {
    const own = configured.at(name);
    const addon = addons.find((one) => one.name === name);
    if (!addon)
      return refuse(
        own,
        `addons.${name} is no operator or injector that podgate models; ${suggestion(
          name,
          addons.map((one) => one.name),
        )}`,
      );
    for (const key of own.keys) {
      const mistake = mistakeIn(addon, key, own.at(key).value ?? null);
      if (mistake) refuse(own.at(key), `addons.${name}.${key} ${mistake}`);
    }
    const { address } = own.route([]);
    const source =
      address && toManifest({ apiVersion: 'v1', kind: 'Configuration' }, within(address.origin, ...address.path));
    return source
      ? settingDefinitions(addon, own.pick(...own.keys), source, { definedIn: 'snapshot', owner: undefined })
      : [];
  });
}
