// Reads Helm's hook annotation.

import { type Json, stringAt } from '../../base/json.ts';

/** The Helm hooks that an object is marked for. */
export function hooksOf(object: Json): string[] {
  return (stringAt(object, 'metadata', 'annotations', 'helm.sh/hook') ?? '')
    .split(',')
    .map((hook) => hook.trim())
    .filter(Boolean);
}

/** Only `helm test` creates it. */
export function isTest(object: Json): boolean {
  const hooks = hooksOf(object);
  return hooks.length > 0 && hooks.every((hook) => hook.startsWith('test'));
}
