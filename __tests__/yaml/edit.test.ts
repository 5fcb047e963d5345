import fc from 'fast-check';
import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import { changed } from '../../src/base/changes.ts';
import { LIST_END } from '../../src/base/json.ts';
import { fieldSplices } from '../../src/yaml/edit.ts';
import { parseDocument } from '../../src/yaml/parse.ts';
import { applySplices } from '../../src/yaml/splice.ts';

const edit = (text, ...changes) =>
  applySplices(
    text,
    fieldSplices(
      text,
      changes.map(([path, value]) => ({ steps: [{ document: 0, path }], value })),
    ),
  );

it.each([
  ['keeps a trailing comment', 'a: true # why\n', [[['a'], false]], 'a: false # why\n'],
  [
    'keeps the quotes',
    'a: \'x\'\nb: "x"\n',
    [
      [['a'], 'z'],
      [['b'], 'z'],
    ],
    'a: \'z\'\nb: "z"\n',
  ],
  ['keeps CRLF', 'a:\r\n  b: 1\r\n', [[['a', 'c', 'd'], 2]], 'a:\r\n  b: 1\r\n  c:\r\n    d: 2\r\n'],
  ['keeps a missing final newline', 'a: 1', [[['b'], 2]], 'a: 1\nb: 2'],
  [
    'fills an empty map, and leaves its comments',
    'a: {}\n  # b: 1\nc: 2\n',
    [[['a', 'b'], 3]],
    'a:\n  b: 3\n  # b: 1\nc: 2\n',
  ],
  ['fills a key with no value', 'a: # none\nc: 2\n', [[['a', 'b'], 3]], 'a: # none\n  b: 3\nc: 2\n'],
  [
    'makes one parent for two new fields',
    'a: 1\n',
    [
      [['s', 'x'], 1],
      [['s', 'z'], 2],
    ],
    'a: 1\ns:\n  x: 1\n  z: 2\n',
  ],
  ['stays in flow style', 'a: { b: 1 }\n', [[['a', 'c'], ['ALL']]], 'a: { b: 1, c: [ALL] }\n'],
  ['stays JSON', '{\n  "a": 1\n}\n', [[['b', 'c'], 'x']], '{\n  "a": 1,\n  "b": {\n    "c": "x"\n  }\n}\n'],
  ['hands the dash on', '- a: 1\n  b: 2\n', [[[0, 'a']]], '- b: 2\n'],
  ['empties a list', 'a:\n- x\nb: 1\n', [[['a', 0]]], 'a: []\nb: 1\n'],
  ['appends', 'a:\n  - x\n', [[['a', LIST_END], 'z']], 'a:\n  - x\n  - z\n'],
  [
    'edits at the anchor, once',
    'a: &c\n  p: true\nb: *c\n',
    [
      [['a', 'p'], false],
      [['b', 'p'], false],
    ],
    'a: &c\n  p: false\nb: *c\n',
  ],
  ['adds below the comments of the last entry', 'a:\n  b: []\n  # - c\n', [[['d'], 1]], 'a:\n  b: []\n  # - c\nd: 1\n'],
  ['adds to a file of comments', '# values\n', [[['a'], 1]], '# values\na: 1\n'],
])('%s', (_, before, changes, after) => expect(edit(before, ...changes)).toBe(after));

it('edits YAML inside a block string', () => {
  const text = 'patch: |\n  a:\n    b: true\nnext: 1\n';
  const steps = [
    { document: 0, path: ['patch'] },
    { document: 0, path: ['a', 'c'] },
  ];
  expect(applySplices(text, fieldSplices(text, [{ steps, value: 1 }]))).toBe(
    'patch: |\n  a:\n    b: true\n    c: 1\nnext: 1\n',
  );
});

it('makes exactly the changes asked for, in any style', () => {
  const key = fc.constantFrom('a', 'b', 'c', 'd');
  const scalar = fc.constantFrom(1, true, 'x', 'two words', 'l1\nl2\n');
  const { map } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, scalar, fc.array(tie('value'), { maxLength: 3 }), tie('map')),
    map: fc.dictionary(key, tie('value'), { maxKeys: 3, noNullPrototype: true }),
  }));
  const pathsOf = (value, path = []) =>
    typeof value !== 'object'
      ? []
      : Object.entries(value).flatMap(([name, inner]) => {
          const own = [...path, Array.isArray(value) ? Number(name) : name];
          return [{ path: own, inner }, ...pathsOf(inner, own)];
        });
  const styles = fc.constantFrom(
    {},
    { indentSeq: false },
    { indent: 4 },
    { collectionStyle: 'flow' },
    { collectionStyle: 'flow', lineWidth: 20 },
  );
  const picks = fc.array(
    fc.tuple(fc.nat(), fc.constantFrom('set', 'add', 'remove'), fc.constantFrom(false, 'z', ['ALL'], { t: 1 })),
    { minLength: 1, maxLength: 4 },
  );
  fc.assert(
    fc.property(map, styles, picks, (inner, style, chosen) => {
      const value = { root: inner, last: 0 };
      const fields = pathsOf(value);
      const changes = [];
      for (const [index, action, next] of chosen) {
        const { path, inner: old } = fields[index % fields.length];
        const isMap = typeof old === 'object' && !Array.isArray(old);
        const change =
          action === 'remove'
            ? { path }
            : { path: action === 'add' && isMap ? [...path, 'new', 'deep'] : path, value: next };
        const overlaps = changes.some(
          (other) => `${other.path},`.startsWith(`${change.path},`) || `${change.path},`.startsWith(`${other.path},`),
        );
        if (!overlaps) changes.push(change);
      }
      const text = stringify(value, { ...style, aliasDuplicateObjects: false });
      expect(parseDocument(edit(text, ...changes.map(({ path, value: set }) => [path, set])))).toEqual(
        changed(value, changes),
      );
    }),
    { seed: 7, numRuns: 2000 },
  );
});

it('keeps every text of several lines as it was, whatever is added or removed around it', () => {
  const text = fc
    .tuple(
      fc.constantFrom('|', '|+', '|-', '>+', '>'),
      fc.constantFrom('', '  ', '\n', '\n\n', '\n\n\n', '\n        \n'),
    )
    .map(([header, tail]) => `${header}\n      line${tail}`);
  const rest = fc.constantFrom(
    '',
    '\n  b: 1\n',
    '\n  b: 1\n\n\n  c: 2\n',
    '\n  b: 1\n        # deep\nz: 1\n',
    '\nz: 1',
  );
  const change = fc.constantFrom([['m', 'new'], 1], [['m', 'b']], [['m', 'new'], ['kept\n\n']], [['top'], 'a\nb\n']);
  fc.assert(
    fc.property(text, rest, change, (scalar, after, [path, value]) => {
      const before = `m:\n  a:\n    - ${scalar}${after}`;
      expect(parseDocument(edit(before, [path, value]))).toEqual(changed(parseDocument(before), [{ path, value }]));
    }),
    { seed: 3, numRuns: 600 },
  );
});

it.each(['l:\n  - 0\n', 'l: [0]\n', 'l: []\n', 'k: 1\n'])('appends several items to the list of %j', (text) => {
  const { l } = parseDocument(edit(text, [['l', LIST_END], { a: 1 }], [['l', LIST_END], { a: 2 }]));
  expect(l.slice(-2)).toEqual([{ a: 1 }, { a: 2 }]);
});
