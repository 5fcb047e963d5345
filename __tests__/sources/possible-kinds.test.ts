import { expect, test } from 'vitest';
import { NAMESPACE_KINDS } from '../../src/cluster/definitions.ts';
import { PossibleKinds } from '../../src/sources/possible-kinds.ts';

test.each([
  [JSON.stringify('apiVersion: v1\nkind: Namespace\nmetadata: {}'), true],
  [JSON.stringify('{"kind": "Namespace"}'), true],
  ['kind: &own Namespace', true],
  ['kind: !!str Namespace', true],
  ['kind: {{ if .wide }} Namespace {{ else }} Role {{ end }}', true],
  ['# Whether to create the Namespace', false],
  ['echo "Visit the Namespace"', false],
])('the text %s may hold a Namespace: %s', (text, expected) => {
  const kinds = new PossibleKinds();
  kinds.addText(text);
  expect(kinds.includesAny(NAMESPACE_KINDS)).toBe(expected);
});
