// Finds PSA labels that are misspelt.

import { objectAt } from '../../base/json.ts';
import { nearest } from '../../base/words.ts';
import { PSA_KEYS, PSA_PREFIX } from '../../cluster/levels.ts';
import type { Manifest } from '../../kube/manifest.ts';
import type { PolicyNote } from '../pending.ts';

const KEYS = PSA_KEYS.map((key) => PSA_PREFIX + key);
const MAX_EDITS = 4;

/** Keys that are meant as PSA labels and do nothing: misspelt ones, and real ones among the annotations. */
export function* misspeltLabels({ value }: Manifest): Iterable<PolicyNote> {
  const hint = { rule: 'hint/namespace-label', severity: 'warning' } as const;
  const labels = Object.keys(objectAt(value, 'metadata', 'labels'));
  for (const key of labels) {
    const ending = PSA_KEYS.find((name) => /pod.?security/i.test(key) && key.toLowerCase().endsWith(`/${name}`));
    const meant = KEYS.includes(key) ? undefined : (nearest(key, KEYS, MAX_EDITS) ?? (ending && PSA_PREFIX + ending));
    if (meant)
      yield { ...hint, path: ['metadata', 'labels', key], message: `label ${key} is ignored; did you mean ${meant}?` };
  }
  for (const key of Object.keys(objectAt(value, 'metadata', 'annotations'))) {
    if (!KEYS.includes(key) || labels.includes(key)) continue;
    yield {
      ...hint,
      path: ['metadata', 'annotations', key],
      message: `${key} is ignored as an annotation; it must be a label`,
    };
  }
}
