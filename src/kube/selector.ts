// Label selectors.

import { at, type Json, listAt, objectAt, stringAt } from '../base/json.ts';

function holds(operator: string | undefined, label: Json | undefined, values: Json[]): boolean {
  if (operator === 'Exists' || operator === 'DoesNotExist') return (label !== undefined) === (operator === 'Exists');
  if (operator === 'In' || operator === 'NotIn')
    return (label !== undefined && values.includes(label)) === (operator === 'In');
  return false;
}

/** A LabelSelector. An empty one selects everything. */
export function selects(selector: Json, labels: Json): boolean {
  return (
    Object.entries(objectAt(selector, 'matchLabels')).every(([key, value]) => at(labels, key) === value) &&
    listAt(selector, 'matchExpressions').every((term) =>
      holds(stringAt(term, 'operator'), at(labels, stringAt(term, 'key') ?? ''), listAt(term, 'values')),
    )
  );
}

/** A selector in kubectl's text form, such as `app=web,tier in (a,b),!debug`. */
export function parseSelector(text: string): Json {
  const terms = text.match(/(?:[^,(]|\([^)]*\))+/g) ?? [];
  const matchExpressions = terms.map((term): Json => {
    const [, not, key = '', operator, values = ''] =
      /^\s*(!?)\s*([^\s=!]+)\s*(!=|==?|in\b|notin\b)?(.*)$/.exec(term) ?? [];
    if (!operator) return { key, operator: not ? 'DoesNotExist' : 'Exists' };
    const list = values.replace(/[()\s]/g, '').split(',');
    return { key, operator: operator === '!=' || operator === 'notin' ? 'NotIn' : 'In', values: list };
  });
  return { matchExpressions };
}
