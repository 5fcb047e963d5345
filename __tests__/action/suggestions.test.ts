import { describe, expect, test } from 'vitest';
import { shownLines, suggestionsOf } from '../../src/action/suggestions.ts';
import { finding } from '../report/samples.ts';
import { namespace, pod, pullRequest, push, runAction } from './support/runner.ts';

describe('suggestions from replacements', () => {
  const diff = new Map([
    [
      'a',
      shownLines('@@ -2,2 +2,3 @@\n two\n-old\n+three\n+four\n@@ -20 +21 @@\n-x\n+last\n\\ No newline at end of file'),
    ],
  ]);
  const suggest = (edits, onHead = ({ line }) => ({ line, exact: true })) => {
    const replacements = edits.map(([line, remove, ...insert]) => ({ file: 'a', line, remove, insert }));
    const fixes = [{ kind: 'edit', verified: true, summary: 'fix it', replacements }];
    const findings = [finding({ fixes }), finding({ rule: 'psa/other', fixes })];
    return suggestionsOf(findings, { onHead }, diff).map(({ first, last, body }) => [
      first,
      last,
      /```suggestion\n(.*)```$/s.exec(body)[1],
    ]);
  };

  test.each([
    ['a replacement', [[3, 2, 'new']], [[3, 4, 'new\n']]],
    ['a deletion', [[3, 1]], [[3, 3, '']]],
    ['an insertion joins the line above', [[5, 0, 'new']], [[4, 4, 'four\nnew\n']]],
    ['or else the line below', [[2, 0, 'new']], [[2, 2, 'new\ntwo\n']]],
    [
      'edits of one line become one',
      [
        [3, 1, 'a'],
        [4, 0, 'b'],
      ],
      [[3, 3, 'a\nb\n']],
    ],
    [
      'distant edits stay apart',
      [
        [21, 1, 'b'],
        [2, 1, 'a'],
      ],
      [
        [2, 2, 'a\n'],
        [21, 21, 'b\n'],
      ],
    ],
    [
      'a fix that leaves the diff is dropped whole',
      [
        [2, 1, 'a'],
        [4, 2, 'b'],
      ],
      [],
    ],
    ['so is text that cannot be shown as it is', [[2, 1, 'a\u202e']], []],
  ])('%s', (_, edits, expected) => expect(suggest(edits)).toEqual(expected));

  test("lines are the head's, and one that the head lacks gets none", () => {
    expect(suggest([[13, 1, 'new']], ({ line }) => ({ line: line - 10, exact: true }))).toEqual([[3, 3, 'new\n']]);
    expect(suggest([[3, 1, 'new']], ({ line }) => ({ line, exact: false }))).toEqual([]);
  });
});

test('a fix is suggested on lines in the diff, and never twice', async () => {
  const base = { 'ns.yaml': namespace('privileged'), 'old.yaml': pod('old', true), 'web.yaml': pod('web') };
  const change = { 'ns.yaml': namespace('baseline'), 'web.yaml': pod('web', true) };
  const { hub, event } = await pullRequest(base, change, {
    faults: [{ call: /reviews$/, status: 502, applied: true }],
  });
  expect(await runAction(hub, event, { suggestions: 'true' })).toMatchObject({ exit: 1, warnings: [] });
  await runAction(hub, push(hub, { 'web.yaml': `# moved down\n${pod('web', true)}` }), { suggestions: 'true' });
  expect(hub.rejected).toEqual([]);
  expect(hub.reviewComments).toMatchObject([
    { path: 'web.yaml', line: 7, body: expect.stringContaining('Changes behaviour') },
  ]);
  expect(hub.comments[0].body).toContain('-  hostNetwork: true');
});
