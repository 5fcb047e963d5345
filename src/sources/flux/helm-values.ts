// Gathers a HelmRelease's values, in Flux's order.

import { blamed, InputError } from '../../base/errors.ts';
import { at, isObject, type Json, type JsonObject, listAt, objectAt, type Path, stringAt } from '../../base/json.ts';
import { locate, type Origin, rewriteAll, within } from '../../base/origin.ts';
import { Blob } from '../../tree/blob.ts';
import { embeddedHome } from '../../yaml/source.ts';
import { lineOf, type ReleaseObject } from '../gitops/release.ts';
import { keepSecrets } from '../gitops/secret-values.ts';
import { isSecurityPath, UNKNOWN, unsealed } from '../gitops/unknown-values.ts';
import { mergeValues, parseValuesPath, type ValuesSource, valuesFromSet, valuesFromText } from '../helm/values.ts';
import type { RenderSession } from '../session.ts';
import { type Datum, dataOf } from './config-data.ts';
import { describeRef, findRef, readRef, type SourceRef } from './sources.ts';

export function valuesSources({ manifest, namespace }: ReleaseObject): SourceRef[] {
  return listAt(manifest.value, 'spec', 'valuesFrom').map((entry) => readRef(entry, namespace));
}

function atTargetPath(targetPath: string, { text = UNKNOWN, address }: Datum, isLiteral: boolean): ValuesSource[] {
  const isQuoted = !isLiteral && /^(["']).*\1$/s.test(text);
  const inner = isQuoted ? text.slice(1, -1) : text;
  const isList = !isLiteral && /^\{.*\}$/s.test(inner);
  const origin: Origin = {
    locate: () => locate(address),
    rewrite: (changes) =>
      changes.every(({ value }) => value !== undefined && typeof value !== 'object')
        ? rewriteAll(changes.map(({ value }) => ({ ...address, value: `${value}` })))
        : [],
  };
  const assignment = `${targetPath}=${isList ? inner : inner.replace(/[,\\{}]/g, '\\$&')}`;
  // Without helm's own argument, so that a Secret's text is never on a command line.
  return valuesFromSet(assignment, origin, isQuoted || isLiteral).map((source) => ({
    ...source,
    set: source.set && { path: source.set.path },
  }));
}

function parsed(text: string, { address, isSecret }: Datum): ValuesSource[] {
  try {
    return valuesFromText(embeddedHome(address), new Blob(text));
  } catch (error) {
    // The parser's complaint may quote the text.
    throw isSecret && error instanceof InputError
      ? new InputError('these values are not a YAML map', error.place)
      : error;
  }
}

/** @param entry in the form of `valuesFrom`, written at `path` of the release. */
export function referencedValues(
  release: ReleaseObject,
  entry: JsonObject,
  path: Path,
  session: RenderSession,
): ValuesSource[] {
  const { origin, name, kind } = release.manifest;
  const ref = readRef(entry, release.namespace);
  const targetPath = stringAt(entry, 'targetPath');
  const key = stringAt(entry, 'valuesKey') ?? 'values.yaml';
  const found = findRef(release.catalog, ref);
  const datum = found ? dataOf(found).get(key) : { text: undefined, address: { origin, path }, isSecret: false };
  if (!datum && entry.optional === true) return [];
  if (!datum) throw new InputError(`${describeRef(ref)} has no key ${key}`);
  if (found) session.repository.dependOn(locate(datum.address).file);
  const why = `${describeRef(ref)} is ${found ? 'encrypted' : 'not in the scan'}`;
  if (datum.text === undefined) {
    const isSkipped = !found && entry.optional === true;
    if (targetPath && !isSkipped && isSecurityPath(parseValuesPath(targetPath)))
      throw new InputError(`${targetPath} is a security setting, and ${why}`, undefined, 'unknown-value');
    session.assume(`${kind} ${name}: ${why}; its values are assumed to set no security field.`);
    if (isSkipped) return [];
  }
  const whole = (): ValuesSource[] => {
    if (datum.text !== undefined) return parsed(datum.text, datum);
    return datum.sealed
      ? parsed(datum.sealed, datum).map(({ value, origin }) => ({ value: unsealed(value, why), origin }))
      : [];
  };
  const sources = targetPath ? atTargetPath(targetPath, datum, entry.literal === true) : whole();
  for (const { value } of datum.isSecret ? sources : []) keepSecrets(value, session);
  return sources;
}

/**
 * Flux merges the inline values last. A `targetPath` beats them only where it writes into a list or map that came
 * from them alone, since the merge shares such a part and does not copy it.
 */
function beatsInline(path: Path, inline: Json, earlier: Json): boolean {
  return path.some((_, depth) => {
    const own = at(inline, ...path.slice(0, depth));
    const under = at(earlier, ...path.slice(0, depth));
    return depth > 0 && (Array.isArray(own) || (isObject(own) && !isObject(under)));
  });
}

/** A HelmRelease's values in Flux's order. */
export function releaseValues(release: ReleaseObject, session: RenderSession): ValuesSource[] {
  const { value, origin } = release.manifest;
  const inline = { value: objectAt(value, 'spec', 'values'), origin: within(origin, 'spec', 'values') };
  const before: ValuesSource[] = [];
  const after: ValuesSource[] = [];
  let hasMergedInline = false;
  for (const [index, entry] of listAt(value, 'spec', 'valuesFrom').entries()) {
    const path = ['spec', 'valuesFrom', index];
    const sources = blamed(lineOf(release, ...path), () => referencedValues(release, objectAt(entry), path, session));
    for (const source of sources) {
      const earlier = mergeValues(hasMergedInline ? [...before, inline] : before);
      (source.set && beatsInline(source.set.path, inline.value, earlier) ? after : before).push(source);
      hasMergedInline ||= source.set !== undefined;
    }
  }
  return [...before, inline, ...after];
}
