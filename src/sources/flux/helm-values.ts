import { Blob } from '../../repo/blob.ts';
import { InputError } from '../../yaml/errors.ts';
import { at, isObject, type Json, listAt, objectAt, stringAt } from '../../yaml/json.ts';
import { locate, pinned, within } from '../../yaml/origin.ts';
import { embeddedHome } from '../../yaml/source.ts';
import { isSecurityPath, UNKNOWN } from '../gitops/doubt.ts';
import { lineOf, type ReleaseObject } from '../gitops/release.ts';
import { parseValuesPath, type ValuesSource, valuesFromSet, valuesFromText } from '../helm/values.ts';
import { blamed } from '../space.ts';
import type { Output } from '../unit.ts';
import { type Datum, dataOf } from './config-data.ts';
import { describeRef, findRef, readRef, type SourceRef } from './sources.ts';

export function valuesSources({ manifest, namespace }: ReleaseObject): SourceRef[] {
  return listAt(manifest.value, 'spec', 'valuesFrom').map((entry) => readRef(entry, namespace));
}

function atTargetPath(targetPath: string, { text = UNKNOWN, address }: Datum): ValuesSource[] {
  const isQuoted = /^(["']).*\1$/s.test(text);
  const assignment = `${targetPath}=${(isQuoted ? text.slice(1, -1) : text).replace(/[,\\]/g, '\\$&')}`;
  const origin = pinned(() => locate(address));
  // As plain values, so that a Secret's text is never on a command line.
  return valuesFromSet(assignment, origin, isQuoted).map(({ value }) => ({ value, origin }));
}

function stringsOf(value: Json): string[] {
  return typeof value === 'string'
    ? [value]
    : Object.values(value ?? {}).flatMap((inner) =>
        typeof inner === 'object' || typeof inner === 'string' ? stringsOf(inner) : [],
      );
}

/** A HelmRelease's values in Flux's order: each `valuesFrom`, then the inline ones, then those with a `targetPath`. */
export function releaseValues(release: ReleaseObject, output: Output): ValuesSource[] {
  const { value, origin, name } = release.manifest;
  const [whole, targeted]: [ValuesSource[], ValuesSource[]] = [[], []];
  for (const [index, ref] of valuesSources(release).entries()) {
    const entry = objectAt(value, 'spec', 'valuesFrom', index);
    const [line, targetPath] = [lineOf(release, 'spec', 'valuesFrom', index), stringAt(entry, 'targetPath')];
    const [found, key] = [findRef(release.catalog, ref), stringAt(entry, 'valuesKey') ?? 'values.yaml'];
    const datum = found && dataOf(found).get(key);
    if (found && !datum && entry.optional === true) continue;
    if (found && !datum) throw new InputError(`${describeRef(ref)} has no key ${key}`, line());
    if (datum?.text === undefined) {
      const why = `${describeRef(ref)} is ${found ? 'encrypted' : 'not in the scan'}`;
      const decides = targetPath && isSecurityPath(blamed(line, () => parseValuesPath(targetPath)));
      if (decides) throw new InputError(`${targetPath} is a security setting, and ${why}`, line());
      output.assumptions.push(`HelmRelease ${name}: ${why}; its values are assumed to set no security field.`);
    }
    const known = datum ?? {
      text: undefined,
      address: { origin, path: ['spec', 'valuesFrom', index] },
      isSecret: false,
    };
    const sources = blamed(line, () =>
      targetPath
        ? atTargetPath(targetPath, known)
        : known.text === undefined
          ? []
          : valuesFromText(embeddedHome(known.address), new Blob(known.text)),
    );
    (targetPath ? targeted : whole).push(...sources);
    if (known.isSecret) output.secrets.push(...sources.flatMap((source) => stringsOf(source.value)));
  }
  const inline = at(value, 'spec', 'values');
  return [...whole, { value: isObject(inline) ? inline : {}, origin: within(origin, 'spec', 'values') }, ...targeted];
}
