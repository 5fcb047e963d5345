import fc from 'fast-check';
import { expect, it } from 'vitest';
import { allows, isRange, newestIn, parseVersion } from '../../../src/gotemplate/functions/constraints.ts';
import { app, lines, render } from './release.ts';

const joined = (...parts) => fc.tuple(...parts).map((texts) => texts.join(''));
const number = fc.constantFrom('0', '1', '2');
const suffix = fc.constantFrom('', '', '', '-0', '-rc.1', '-rc.10', '+build');
const dotted = (part, minLength) => fc.array(part, { minLength, maxLength: 3 }).map((parts) => parts.join('.'));
const bound = joined(
  fc.constantFrom('', 'v'),
  dotted(fc.oneof(number, number, number, fc.constantFrom('x', '*')), 1),
  suffix,
);
const term = joined(fc.constantFrom('', '=', '!=', '>', '<', '>=', '=>', '<= ', '=<', '~', '~>', '^'), bound);
const range = fc.oneof(
  term,
  joined(term, fc.constantFrom(', ', ' ', ',', ' || '), term),
  joined(bound, fc.constant(' - '), bound),
);

it('a version is in a range where helm says so', async () => {
  const pairs = fc.sample(fc.tuple(range, joined(dotted(number, 2), suffix)), { seed: 1, numRuns: 3000 });
  const template = lines(
    'apiVersion: v1',
    'kind: ConfigMap',
    'metadata: {name: a}',
    'data:',
    '  a: "{{ range .Values.pairs }}{{ semverCompare (first .) (last .) }} {{ end }}"',
  );
  const answers = (await render(app(template, JSON.stringify({ pairs })))).value.data.a.trim().split(' ');
  expect(answers.filter((answer) => answer === 'true').length).toBeGreaterThan(500);
  expect(pairs.filter(([text, version], index) => `${allows(text, parseVersion(version))}` !== answers[index])).toEqual(
    [],
  );
});

it("a branch's name is no range, and the newest tag is chosen by version", () => {
  expect(['release-1.x', 'main', '1.2.3', 'v1.2', '1.x', '>=1, <2'].map(isRange)).toEqual([
    false,
    false,
    false,
    false,
    true,
    true,
  ]);
  expect(newestIn('>=1.0, <2', ['v1.9.0', 'v1.10.0', '1.11.0-rc.1', '2.0.0', 'latest'])).toBe('v1.10.0');
});
