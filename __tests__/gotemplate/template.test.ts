import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Interpreter } from '../../src/gotemplate/interpreter.ts';
import { parseTemplate } from '../../src/gotemplate/parse.ts';
import { Rope } from '../../src/gotemplate/rope.ts';
import { Key } from '../../src/gotemplate/tag.ts';
import { fromJson } from '../../src/gotemplate/value.ts';
import { bounded } from '../../src/sources/helm/trace/evaluator.ts';
import { app, lines, render } from '../sources/helm/release.ts';

const VALUES = lines(
  'text: Hello World',
  'big: 1000000',
  'zero: 0',
  'flag: true',
  'list: [b, a, b]',
  'map: {b: 1, a: {c: "yes", d: "x: y", e: [], f: "one\\ntwo\\n"}, g: false}',
);

/** The snippets whose output differs from the real helm's. A field is exact only where the two agree. */
async function disagreements(snippets) {
  const defines = snippets.map((snippet, index) => `{{ define "s${index}" }}${snippet}{{ end }}`);
  const fields = snippets.map((_, index) => `  s${index}: {{ include "s${index}" . | b64enc | quote }}`);
  const template = lines('apiVersion: v1', 'kind: ConfigMap', 'metadata: {name: a}', 'data:', ...fields);
  const files = app(template, VALUES, { 'app/templates/_all.tpl': lines(...defines), 'app/files/a.txt': 'one\ntwo\n' });
  const { origin, value } = await render(files);
  return snippets
    .map((snippet, index) => ({ snippet, helm: atob(value.data[`s${index}`]), name: `s${index}` }))
    .filter(({ name }) => origin.locate(['data', name]).approximate);
}

test('the comparison notices a function that is not known', async () => {
  expect(await disagreements(['{{ duration "95" }}'])).toHaveLength(1);
});

test('syntax is read as helm reads it', async () => {
  const snippets = [
    'a {{- /* }} */ -}} b {{ "}}" }} {{ `"\n` }} {{ \'a\' }} {{ -3 }} {{ 0x10 }} {{ 1.5 }} {{ "\\x41\\u00e9\\t" | len }}',
    '{{ with.Values.zero }}a{{ else with .Values.text }}{{ . }}{{ else }}c{{ end }}',
    '{{ if .Values.no }}a{{ else if .Values.list }}b{{ end }}{{ (.Values.no).deeper }}',
    '{{ range $i, $v := .Values.list }}{{ if eq $i 0 }}{{ continue }}{{ end }}{{ $v }}{{ break }}{{ end }}',
    '{{ range .Values.no }}a{{ else }}b{{ end }}{{ range $k, $_ := .Values.map }}{{ $k }}{{ end }}',
    '{{ $a := 1 }}{{ if true }}{{ $a = 2 }}{{ $a := 3 }}{{ end }}{{ $a }}{{ template "s1" $ }}',
    '{{ .Values.big }} {{ int .Values.big }} {{ .Values.list }} {{ .Values.map.a.e }} {{ dict "a" 1 }}',
    '{{ and .Values.no .Values.no.deeper }}{{ or .Values.zero "x" }}',
  ];
  expect(await disagreements(snippets.map((snippet) => `{{ tpl ${JSON.stringify(snippet)} . }}`))).toEqual([]);
});

test('functions and built-in objects give what helm’s give', async () => {
  const pipelines = [
    'toYaml .Values.map',
    'toJson .Values.map',
    'list (adler32sum "abc") (sha512sum "a") (b32enc "hello!") (b32dec "NBSWY3DP") (toDecimal "17") (html "<a>") | join " "',
    'list (urlParse "https://u@h:1/a/b?c=d#e") (urlParse "https://h/a?b" | urlJoin) (urlquery "a b(c)") | toJson',
    'list (seq 3) (seq 5 -2 0) (chunk 2 .Values.list) (abbrev 5 .Values.text) (initials .Values.text) | toJson',
    'list (swapcase .Values.text) (plural "a" "b" 2) (osBase "a/b") (regexFind "[[:space:]]W" .Values.text) | toJson',
    'toYaml (list (list 1) (dict "a" (list (dict "b" "{{ c }}"))) "" "1" nil)',
    'toYaml .Values.map | fromYaml | toJson',
    'fromYamlArray "[1, a]" | toJson',
    'merge (dict "g" 1 "b" 0 "a" (dict "c" 2)) .Values.map | toJson',
    'mergeOverwrite (dict "g" true "a" (dict "z" 2)) .Values.map | toJson',
    'list (pick .Values.map "b") (omit .Values.map "a") (keys .Values.map | sortAlpha) (pluck "b" .Values.map) | toJson',
    'list (get .Values.map "no") (hasKey .Values.map "g") (dig "a" "no" 5 .Values.map) (index .Values.list 1) | toJson',
    'list (uniq .Values.list) (without .Values.list "b") (rest .Values.list) (slice .Values.list 1 2) (until 3) | toJson',
    'list (first .Values.list) (has "a" .Values.list) (concat .Values.list (list 1)) (compact (list "" 1)) | toJson',
    'list (coalesce 0 "" 3) (ternary 1 2 false) (default 1 .Values.zero) (empty .Values.map.a.e) (lt 1 2) | toJson',
    'list (kindOf .Values.big) (kindOf 1) (typeOf .Values.map) (kindIs "invalid" .Values.no) (typeIs "string" "") | toJson',
    'list (add 1 "2") (sub 1 2) (mul 2 3) (div 7 2) (mod 7 2) (max 1 5) (divf 1 4) (floor 1.5) (atoi "12") | toJson',
    'printf "%s-%d %q %5s|%-3d|%03d %.2f %v %%" "a" 1 "b" "c" 2 3 1.5 .Values.list',
    'print 1 2 "a" 3',
    'cat (quote 1 "a\\"b") (squote "a") (quote .Values.no) (join "," .Values.list)',
    'list (trunc 3 .Values.text) (trunc -2 .Values.text) (substr 1 3 .Values.text) (trimAll "Hd" .Values.text) | toJson',
    'list (trimSuffix "ld" .Values.text) (replace "l" "" .Values.text) (upper "a") (title "a b") (nospace "a b") | toJson',
    'list (snakecase "fooBar") (kebabcase "FooBar") (camelcase "foo_bar") (base "a/b.c") (dir "a/b") (ext "a.b") | toJson',
    'list (splitList " " .Values.text) (split "." "a.b") (splitn "." 2 "a.b.c") | toJson',
    '"a\\nb" | indent 2 | nindent 1 | sha256sum',
    'list (regexMatch "(?i)^hello" .Values.text) (regexFind "[[:upper:]]o" .Values.text) (regexFindAll "l+" .Values.text -1) | toJson',
    'regexReplaceAll "[[:space:]]+" .Values.text "_"',
    'list (regexReplaceAll "(l+)o" .Values.text "$1.") (regexReplaceAll "a*" "baac" "-") (regexSplit "o" .Values.text 2) | toJson',
    'list (semverCompare ">=1.21-0" "v1.21.0-gke.1") (semverCompare "<1.25" "1.25.0") (semverCompare ">1, !=1.2.3" "1.2.3") | toJson',
    'list (semverCompare "^1.8-0 || 3.x" "3.1") (semver "v1.2.3").Minor | toJson',
    'list .Release.Name .Release.Namespace .Chart.Name .Chart.Version .Chart.APIVersion .Template.Name | toJson',
    'list (.Capabilities.APIVersions.Has "security.openshift.io/v1") (.Capabilities.APIVersions.Has "a/v1") | toJson',
    'print .Capabilities.KubeVersion.Minor .Capabilities.KubeVersion.GitVersion',
    'list (.Files.Get "files/a.txt") (.Files.Glob "files/*").AsConfig (.Files.Get "no") (lookup "v1" "Pod" "a" "b") | toJson',
  ];
  expect(await disagreements(pipelines.map((pipeline) => `{{ ${pipeline} }}`))).toEqual([]);
});

test('generated templates print what helm prints', async () => {
  const { body } = fc.letrec((tie) => ({
    operand: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(
        '$.Values.text',
        '$.Values.zero',
        '$.Values.flag',
        '$.Values.list',
        '$.Values.map.a.e',
        '""',
        '7',
        '$v',
      ),
      fc
        .tuple(fc.constantFrom('and', 'or', 'default', 'list', 'print', 'cat'), tie('operand'), tie('operand'))
        .map((parts) => `(${parts.join(' ')})`),
      fc
        .tuple(
          tie('operand'),
          fc.constantFrom('not', 'toJson', 'toYaml', 'quote', 'toString | nindent 2', 'toString | trunc 4'),
        )
        .map((parts) => `(${parts.join(' | ')})`),
    ),
    node: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('a', ' b ', '\n  ', '{{/* c */}}'),
      fc
        .tuple(fc.constantFrom('{{ ', '{{- ', '{{ $v = ', '{{ $v := '), tie('operand'), fc.constantFrom(' }}', ' -}}'))
        .map((parts) => parts.join('')),
      fc
        .tuple(fc.constantFrom('if', 'with', 'range list'), tie('operand'), tie('body'), tie('body'))
        .map(([word, value, yes, no]) => `{{ ${word} ${value} }}${yes}{{- else }}${no}{{ end -}}`),
    ),
    body: fc.array(tie('node'), { maxLength: 4 }).map((nodes) => nodes.join('')),
  }));
  const snippets = fc.sample(body, { seed: 4, numRuns: 300 }).map((text) => `{{ $v := 1 }}${text}`);
  expect(await disagreements(snippets)).toEqual([]);
});

function evaluate(text) {
  return bounded(() => {
    const { body, defines } = parseTemplate(new Rope([{ text, tag: { template: 'a', line: 1 } }]));
    const values = fromJson({ a: { b: [1, 'x\ny'] } }, { key: new Key(), line: 1 });
    return new Rope(new Interpreter((name) => defines.get(name)).run(body, values));
  });
}

test('any text either is refused or gives pieces whose lines exist', () => {
  const word = fc.constantFrom(
    ...'if else end range with define template break ( ) | := = , . $ $x .a .a.b "a" `\n` 1 -1 1e9 nil /* */ " \n'.split(
      ' ',
    ),
    ...'include tpl toYaml fromYaml dict set merge list index nindent printf repeat until trunc regexFind slice'.split(
      ' ',
    ),
  );
  const action = fc.array(word, { maxLength: 5 }).map((words) => `{{ ${words.join(' ')} }}`);
  const template = fc.array(fc.oneof(action, fc.constantFrom('a: b\n', '{{', '{{ end }}', '{{ range .a.b }}')), {
    maxLength: 5,
  });
  let evaluated = 0;
  fc.assert(
    fc.property(template, (parts) => {
      const text = parts.join('');
      const rope = evaluate(text);
      evaluated += Number(rope !== undefined);
      for (const { tag } of rope?.pieces ?? []) {
        if (tag.template) expect(tag.line).toBeLessThanOrEqual(text.split('\n').length);
      }
    }),
    { seed: 4, numRuns: 3000 },
  );
  expect(evaluated).toBeGreaterThan(300);
});

test.each([
  ['endless includes', '{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}'],
  ['a map that holds itself', '{{ $a := dict }}{{ set $a "a" $a | toYaml }}'],
  ['a list that doubles', '{{ $a := list 1 }}{{ range until 60 }}{{ $a = list $a $a }}{{ end }}{{ toJson $a }}'],
  ['a string that doubles', '{{ $a := "a" }}{{ range until 60 }}{{ $a = print $a $a }}{{ end }}'],
  ['a huge indent', '{{ nindent 2000000000 "a" }}'],
  ['deep brackets', `{{ ${'('.repeat(100_000)}1${')'.repeat(100_000)} }}`],
])('evaluation gives up on %s', (_, text) => {
  expect(evaluate(text)).toBeUndefined();
});
