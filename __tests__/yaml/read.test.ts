import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { Blob } from '../../src/tree/blob.ts';
import { parseDocument, YamlError } from '../../src/yaml/parse.ts';
import { peekKind } from '../../src/yaml/peek.ts';
import { fileHome, readDocuments } from '../../src/yaml/source.ts';
import { splitDocuments } from '../../src/yaml/split.ts';

const seeded = { seed: 20, numRuns: 1500 };

describe('scalars, as kubectl reads them', () => {
  it.each([
    ['yes', true],
    ['on', true],
    ['y', true],
    ['TRUE', true],
    ['off', false],
    ['n', false],
    ['!!bool "yes"', true],
    ['"true"', 'true'],
    ['tRue', 'tRue'],
    ['!foo true', 'true'],
    ['~', null],
    ['', null],
    ['0777', 511],
    ['00', 0],
    ['089', 89],
    ['0o17', 15],
    ['0x10', 16],
    ['0b11', 3],
    ['1_000', 1000],
    ['1e3', 1000],
    ['1000.0', 1000],
    ['-5', -5],
    ['1:30', '1:30'],
    ['2024-01-01', '2024-01-01'],
    ['1.2.3', '1.2.3'],
    ['!!binary dHJ1ZQ==', 'true'],
  ])('%s', (written, value) => expect(parseDocument(`a: ${written}\n`)).toEqual({ a: value }));

  it('leaves the old booleans as text for kustomize', () => {
    expect(parseDocument('a: yes\nb: true\n', 'kustomize')).toEqual({ a: 'yes', b: true });
  });
});

describe('keys', () => {
  it.each([
    ['the last duplicate wins whole', 'a: {x: 1}\na: {z: 2}', { a: { z: 2 } }],
    ['a key after a merge wins', '<<: {p: true}\np: false', { p: false }],
    ['a merge after a key wins', 'p: false\n<<: {p: true}', { p: true }],
    ['the first map of one merge wins', '<<: [{p: 1}, {p: 2, q: 3}]', { p: 1, q: 3 }],
    ['a tab may follow the colon', 'a:\tb', { a: 'b' }],
    ['a flow list may close at any indentation', 'a:\n  b: [\n1,\n2\n]\n', { a: { b: [1, 2] } }],
    ['a quoted string may go on at any indentation', 'a:\n  b: "x\nz"\n', { a: { b: 'x z' } }],
    ['Go ends a comment at any line break', 'a: 1 # note\u0085b: 2', { a: 1, b: 2 }],
    ['JSON may have tabs and a trailing comma', '{\n\t"a": 1,\n}', { a: 1 }],
  ])('%s', (_, text, value) => expect(parseDocument(text)).toEqual(value));

  it('lets kustomize keep a key over a later merge', () => {
    expect(parseDocument('p: false\n<<: {p: true}', 'kustomize')).toEqual({ p: false });
  });

  it('keeps __proto__ as an ordinary key', () => {
    const value = parseDocument('__proto__: {polluted: true}');
    expect(Object.keys(value)).toEqual(['__proto__']);
    expect(value.polluted).toBeUndefined();
  });

  it.each([
    ['a: &x [*x]', /no finished anchor/],
    ['a:\n\tb: 1', /tab/],
    ['a: 1\r---\rb: 2\r', /only the first of these documents/],
    ['a: {{ .Values.x }}', /is this a template/],
    ['a: [\n', /never closed|unexpected end/],
    [`a: ${'['.repeat(500)}`, /nesting is over the limit of 200/],
    [
      ['a0: &a0 [x, x]', ...Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`)].join('\n'),
      /aliases expand past the limit/,
    ],
  ])('refuses %.20s', (text, reason) => expect(() => parseDocument(text)).toThrow(reason));
});

describe('documents', () => {
  const values = (text) => readDocuments(fileHome('f'), text).map(({ value }) => value);

  it.each([
    ['empty and comment-only documents', '---\n# c\n--- # d\na: 1\n---\n', [{ a: 1 }]],
    ['content on the separator line', '--- !!map\na: 1\n--- {b: 2}\n', [{ a: 1 }, { b: 2 }]],
    ['what follows ... is lost', 'a: 1\n...\nb: 2\n', [{ a: 1 }]],
    ['JSON objects in a row', '{"a": "}{"}\n{"b": 2}', [{ a: '}{' }, { b: 2 }]],
    ['CRLF', 'a: 1\r\n---\r\nb: 2\r\n', [{ a: 1 }, { b: 2 }]],
    ['dashes inside a block', 'a: |\n  ---\n  x\n', [{ a: '---\nx\n' }]],
  ])('%s', (_, text, expected) => expect(values(text)).toEqual(expected));

  it('finds the line under an anchor, and the nearest ancestor of what is missing', () => {
    const [, { origin }] = readDocuments(fileHome('f'), 'z: 0\n---\na: &c\n  p: &t true\nb:\n  <<: *c\n  q: *t\n');
    expect(
      [
        ['b', 'p'],
        ['b', 'q'],
        ['b', 'r', 's'],
      ].map((path) => origin.locate(path)),
    ).toMatchObject([{ line: 4 }, { line: 4 }, { line: 5, missing: true }]);
  });

  it.each([
    Buffer.from('\ufeffa: é\r\n'),
    Buffer.from('\ufeffa: é\r\n', 'utf16le'),
    Buffer.from('\ufeffa: é\r\n', 'utf16le').swap16(),
    Buffer.concat([Buffer.from('a: é '), Buffer.from([0x23, 0x85, 0xe9])]),
  ])('reads UTF-8, UTF-16 after a byte order mark, and a stray byte in a comment (%#)', (bytes) => {
    expect(parseDocument(new Blob(bytes).text)).toEqual({ a: 'é' });
  });

  it('keeps a byte order mark through an edit', () => {
    expect(new Blob('\ufeffa: é').withText('b: é').bytes).toEqual(Buffer.from('\ufeffb: é'));
  });
});

describe('fuzzing', () => {
  const pieces = [
    'kind: Pod',
    'kind: Job',
    '"kind": Job',
    '? kind',
    ': Job',
    '<<: {kind: Job}',
    'a: "',
    '"',
    'a: |',
    '&x kind: Job',
    '*x : Pod',
    'x: &x kind',
    '# c',
    '---',
    '...',
    '{',
    '}',
    '[',
    '- ',
    ' ',
    '  ',
    '\t',
    '\r',
    '\u2028',
    '\u0085',
    '\n',
    '\n',
    '\n',
    '\n',
  ];
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((parts) => parts.join(''));

  it('splits any text into chunks that are where they say', () => {
    fc.assert(
      fc.property(texts, (text) => {
        for (const chunk of splitDocuments(text)) {
          expect(text.startsWith(chunk.text, chunk.offset)).toBe(true);
          expect(chunk.line).toBe(text.slice(0, chunk.offset).split('\n').length);
        }
      }),
      seeded,
    );
  });

  it('never peeks a kind that parsing contradicts, and fails only with a YAML error', () => {
    fc.assert(
      fc.property(texts, (stream) => {
        for (const { text } of splitDocuments(stream)) {
          let kind: unknown;
          try {
            kind = parseDocument(text)?.kind;
          } catch (error) {
            expect(error).toBeInstanceOf(YamlError);
          }
          if (kind === 'Pod' || kind === 'Job') expect([kind, undefined]).toContain(peekKind(text));
        }
      }),
      { ...seeded, numRuns: 8000 },
    );
  });

  it('reads back whatever the yaml package writes', () => {
    const key = fc.stringMatching(/^k[a-z]{0,3}$/);
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.string(),
        fc.integer(),
        fc.boolean(),
        fc.array(tie('value')),
        fc.dictionary(key, tie('value'), { noNullPrototype: true }),
      ),
    }));
    fc.assert(
      fc.property(
        value,
        (one) =>
          void expect(parseDocument(stringify({ one }, { version: '1.1', defaultStringType: 'QUOTE_DOUBLE' }))).toEqual(
            { one },
          ),
      ),
      { ...seeded, numRuns: 300 },
    );
  });
});
