// Stands in for values that are encrypted or absent, and finds where they end up.

import { isDecisiveKey } from '../../admission/engines.ts';
import { InputError } from '../../base/errors.ts';
import { at, formatPath, isObject, type Json, type JsonObject, objectAt, type Path } from '../../base/json.ts';
import { isUnknown, UNKNOWN } from '../../base/unknown.ts';
import type { Manifest } from '../../kube/manifest.ts';

export { isUnknown, UNKNOWN };

/** Stands in for text of any shape, such as a command's output. Nothing that it reaches can be judged. */
export const UNDECIDED = `${UNKNOWN}-text`;

const POLICY_KINDS = /^(?:PodSecurityPolicy|SecurityContextConstraints)$/;

export function isSecurityPath(path: Path): boolean {
  return path.some((key) => typeof key === 'string' && isDecisiveKey(key));
}

/** What a quota or a LimitRange reads of a workload. Admission itself weighs an unknown value there. */
export function isSizePath(path: Path): boolean {
  return /(?:^|\.)resources\.(?:requests|limits)\.|^spec\.replicas$/.test(path.join('.'));
}

/** A default of the author's stands for these, as it does for a namespace. */
export function isGuessable(key: string | number | undefined): boolean {
  return key === 'serviceAccountName';
}

export function isEncrypted(text: string): boolean {
  return text.startsWith('ENC[');
}

/** The paths of the strings that satisfy `test`. */
export function* stringPaths(value: Json, test: (text: string) => boolean, path: Path = []): Iterable<Path> {
  if (typeof value === 'string' && test(value)) yield path;
  const entries = Array.isArray(value) ? value.entries() : isObject(value) ? Object.entries(value) : [];
  for (const [key, inner] of entries) yield* stringPaths(inner, test, [...path, key]);
}

const PLACING_PATHS = ['metadata.namespace', 'spec.targetNamespace', 'spec.destination.namespace'];

/** Says which field that admission reads holds text for which `test` is true, if any does. */
export function unknownField(
  { value, origin, kind, name }: Manifest,
  test: (text: string) => boolean = isUnknown,
): string | undefined {
  if (kind === 'ConfigMap' || kind === 'Secret') return undefined;
  for (const path of stringPaths(value, test)) {
    const isOfPolicy = POLICY_KINDS.test(kind) || (kind === 'LimitRange' && path[0] === 'spec');
    if (!isSecurityPath(path) && !isOfPolicy && !PLACING_PATHS.includes(path.join('.'))) continue;
    const { file, line } = origin.locate(path);
    return `${formatPath(path)} of ${kind} ${name} (${file}:${line}) depends on a value that is encrypted or not in the repository`;
  }
  return undefined;
}

/** The security fields of some objects, in a form that can be compared. */
export function securityDigest(manifests: Manifest[]): string {
  const fields = (value: Json | undefined, key: string): string[] => {
    if (isDecisiveKey(key)) return [`${key}=${JSON.stringify(value)}`];
    return typeof value === 'object' && value
      ? Object.entries(value).flatMap(([name, inner]) => fields(inner, name))
      : [];
  };
  return manifests
    .filter(({ kind }) => kind !== 'ConfigMap' && kind !== 'Secret')
    .flatMap(({ value }) => [...fields(at(value, 'metadata'), ''), ...fields(at(value, 'spec'), '')])
    .join('\n');
}

/** A copy with each string for which `replace` gives undefined left out. */
export function mapStrings(value: Json, replace: (text: string) => Json | undefined): Json | undefined {
  if (typeof value === 'string') return replace(value);
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value).flatMap(([key, inner]): [string, Json][] => {
    const mapped = mapStrings(inner, replace);
    return mapped === undefined ? [] : [[key, mapped]];
  });
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

/** What can be read of values that SOPS encrypted one by one. */
export function unsealed({ sops: _sops, ...value }: JsonObject, why: string): JsonObject {
  const hidden = [...stringPaths(value, isEncrypted)].find(isSecurityPath);
  if (hidden) throw new InputError(`${formatPath(hidden)} is a security setting, and ${why}`, undefined, 'encrypted');
  const standIn = (text: string): Json | undefined =>
    isEncrypted(text) ? (text.endsWith('type:str]') ? UNKNOWN : undefined) : text;
  return objectAt(mapStrings(value, standIn));
}

/** A map whose other keys may exist too, with values that are not known. */
export function openMap(known: JsonObject = {}): JsonObject {
  return { ...known, [UNKNOWN]: UNKNOWN };
}

export function holdsUnknown(value: Json | undefined): boolean {
  return JSON.stringify(value ?? null).includes(UNKNOWN);
}
