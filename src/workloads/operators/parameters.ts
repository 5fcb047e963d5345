// Takes the settings out of a pod that a parameter decides at run time. They are unknown, and not invalid.

import type { Json, Path } from '../../base/json.ts';
import { built, type Field } from '../fields/field.ts';
import type { PodDraft, Resource } from './model.ts';

const TYPED_FIELD = /^(?:host(?:Network|PID|IPC|Users|Port)|containerPort|readOnly|automountServiceAccountToken)$/;

/** Without one of these, the map that holds it means nothing. */
const ESSENTIAL = ['type', 'name', 'containerPort'];

/** Admission reads no more of these than that they are there. */
const FREE_TEXT = ['value', 'localhostProfile'];

function isSetting(path: Path): boolean {
  const name = `${path.at(-1)}`;
  return TYPED_FIELD.test(name) || (path.includes('securityContext') && !FREE_TEXT.includes(name));
}

/** @param isParameter whether the operator puts a value in place of this text, at this path of the pod. */
export function withoutParameters(
  draft: PodDraft,
  { unpredictable }: Resource,
  isParameter: (text: string, path: Path) => boolean,
): PodDraft {
  const fields = new Set<string>();
  const holdsOne = (value: Json | undefined, path: Path): boolean =>
    typeof value === 'string'
      ? isSetting(path) && isParameter(value, path)
      : typeof value === 'object' &&
        Object.entries(value ?? {}).some(([key, inner]) =>
          holdsOne(inner, [...path, Array.isArray(value) ? Number(key) : key]),
        );
  const known = (field: Field, path: Path): Field => {
    if (!holdsOne(field.value, path)) return field;
    if (Array.isArray(field.value)) return built(field.items.map((item, index) => known(item, [...path, index])));
    const entries = field.keys.map((key) => [key, known(field.at(key), [...path, key])] as const);
    const isLost = entries.some(([key, inner]) => ESSENTIAL.includes(key) && field.at(key).isSet && !inner.isSet);
    if (typeof field.value !== 'string' && !isLost) return field.with(Object.fromEntries(entries));
    // Only a setting that is now missing can be taken for a fault. A lost item of `drop` may have been ALL.
    if (path.at(-2) === 'drop') fields.add('drop').add('capabilities');
    else if (typeof path.at(-1) === 'string' && !ESSENTIAL.includes(`${path.at(-1)}`)) fields.add(`${path.at(-1)}`);
    return field.as(undefined);
  };
  const written = built(draft.pod);
  const pod = known(written, []);
  if (pod === written) return draft;
  unpredictable();
  const uncertainty = {
    about: 'a parameter that is filled in at run time',
    scope: 'all',
    fields: [...fields],
  } as const;
  return { ...draft, pod, uncertainties: [...(draft.uncertainties ?? []), uncertainty] };
}
