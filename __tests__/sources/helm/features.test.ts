import { describe, expect, test } from 'vitest';
import { audit } from '../../../src/commands/audit.ts';
import { fix } from '../../../src/commands/fix.ts';
import { scan } from '../../../src/commands/scan.ts';
import { formatMarkdown } from '../../../src/report/markdown/index.ts';
import { chart, deployment, namespace, quote, scanFiles, stream } from '../../support/objects.ts';
import { folder, repository } from '../../support/repo.ts';

const HARDENED = 'securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }';
const POD_HARDENED = 'securityContext: { runAsNonRoot: true, seccompProfile: { type: RuntimeDefault } }';
const PLAIN = '        - name: log\n          image: example.com/log:1\n';
const sidecar = (name = 'meter') =>
  `        - name: ${name}\n          image: example.com/${name}:1\n          securityContext:\n            privileged: true\n`;
const guarded = (condition, body = sidecar(), word = 'if') =>
  `        {{- ${word} ${condition} }}\n${body}        {{- end }}\n`;
const app = (values, tail, more = {}) => ({ ...chart('app', { values, template: deployment() + tail }), ...more });
const conditions = ({ findings }) => [...new Set(findings.flatMap(({ condition }) => condition ?? []))].sort();

test('a switch is tried that takes away a key which an injector reads', async () => {
  const optOut =
    '$&      annotations:\n        a: b\n        {{- if eq .Values.mesh "off" }}\n        sidecar.istio.io/inject: "false"\n        {{- end }}\n';
  const template = deployment({ namespace: 'shop' }).replace(/^ {4}metadata:\n/m, optOut);
  const { findings } = await scanFiles({
    ...chart('app', { values: 'mesh: "off"', template }),
    'shop.yaml': stream(namespace('shop', 'baseline', { 'istio-injection': 'enabled' })),
    '.podgate.yaml': 'addons: { istio: { cni: false } }',
  });
  expect(conditions({ findings })).toEqual(['with mesh other than off']);
});

describe('the values that reach a branch', () => {
  test.each([
    ['a boolean that is off', 'a: {enabled: false}', guarded('.Values.a.enabled'), 'a.enabled=true'],
    ['a boolean that is on', 'safe: true', guarded('not .Values.safe'), 'safe=false'],
    ['a boolean that values.yaml lacks', '{}', guarded('(.Values.a).enabled'), 'a.enabled=true'],
    ['an else', 'safe: true', guarded('.Values.safe', `        {{- else }}\n${sidecar()}`), 'safe=false'],
    [
      'nested conditions',
      'a: false\nb: false\nc: false',
      guarded('.Values.a', guarded('.Values.b')),
      'a=true and b=true',
    ],
    ['and', 'a: false\nb: true\nc: true', guarded('and .Values.a .Values.b (not .Values.c)'), 'a=true and c=false'],
    ['a literal', 'mode: plain', guarded('eq .Values.mode "debug"'), 'mode=debug'],
    [
      'a literal through functions',
      'mode: ""',
      guarded('eq (.Values.mode | default "plain" | lower) "debug"'),
      'mode=debug',
    ],
    ['any other word', 'mode: plain', guarded('ne .Values.mode "plain"'), 'mode other than plain'],
    ['one of a list', 'mode: a', guarded('has .Values.mode (list "b")'), 'mode=b'],
    ['a prefix', 'url: x', guarded('hasPrefix "s3://" .Values.url'), 'url=s3://'],
    ['a longer list', 'hosts: [a]', guarded('gt (len .Values.hosts) 1'), 'hosts=["example0","example1"]'],
    ['a number', 'replicas: 1', guarded('gt (int .Values.replicas) 2'), 'replicas=3'],
    ['an empty text', 'bucket: ""', guarded('.Values.bucket'), 'bucket set'],
    ['an empty map', 'jobs: {}', guarded('$name, $job := .Values.jobs', sidecar('{{ $name }}'), 'range'), 'jobs set'],
    ['an empty list', 'jobs: []', guarded('.Values.jobs', sidecar('{{ .image.name }}'), 'range'), 'jobs set'],
    [
      'a flag of a default item',
      'jobs: [{name: a, active: false}]',
      guarded('.Values.jobs', guarded('.active'), 'range'),
      'jobs[0].active=true',
    ],
    [
      'a variable',
      'a: false',
      `{{- $on := false }}{{- if .Values.a }}{{- $on = true }}{{- end }}\n${guarded('$on')}`,
      'a=true',
    ],
    [
      'a named template',
      'a: false',
      `{{- define "on" }}{{ if .Values.a }}true{{ end }}{{ end }}\n${guarded('eq (include "on" .) "true"')}`,
      'a=true',
    ],
    ['an upgrade', 'a: false', guarded('and .Release.IsUpgrade .Values.a'), 'a=true'],
    [
      'a boolean with no branch',
      'a: false',
      `          securityContext:\n            privileged: {{ ternary "true" "false" .Values.a }}\n`,
      'a=true',
    ],
  ])('%s', async (_, values, tail, said) => {
    const report = await scanFiles(app(values, tail));
    expect(conditions(report)).toEqual([`with ${said}`]);
    expect(report.findings.map(({ rule, severity }) => `${rule} ${severity}`)).toEqual(['psa/privileged warning']);
    expect(report.workloads).toMatchObject([{ admitted: true }]);
    expect(report.features?.flatMap(({ unreached }) => unreached) ?? []).toEqual([]);
  });

  test.each([
    ['required', sidecar('{{ required "a name" .Values.b.name }}'), {}],
    [
      'text that is no YAML while it is empty',
      sidecar().replace('example.com/meter:1', '{{ .Values.b.name }}:{{ .Values.b.tag }}'),
      {},
    ],
    ['a map that is absent', sidecar('m{{ .Values.c.d.name }}'), {}],
    [
      'fail, in another template',
      sidecar(),
      { 'app/templates/NOTES.txt': '{{ if and .Values.a (not .Values.b.name) }}{{ fail "no name" }}{{ end }}' },
    ],
    [
      'a schema',
      sidecar(),
      {
        'app/values.schema.json': JSON.stringify({
          if: { properties: { a: { const: true } } },
          ...JSON.parse('{"then": {"required": ["token"]}}'),
        }),
      },
    ],
  ])('what the branch needs is supplied, and not named: %s', async (_, body, more) => {
    const report = await scanFiles(app('a: false\nb: {name: "", tag: ""}', guarded('.Values.a', body), more));
    expect(conditions(report)).toEqual(['with a=true']);
  });

  test('a switch that the chart insists on is named too', async () => {
    const notes = {
      'app/templates/NOTES.txt': '{{ if and .Values.a (ne .Values.mode "ha") }}{{ fail "only ha" }}{{ end }}',
    };
    expect(conditions(await scanFiles(app('a: false\nmode: one', guarded('.Values.a'), notes)))).toEqual([
      'with a=true and mode=ha',
    ]);
  });

  test("a dependency's condition, and the switches within it", async () => {
    const metadata = 'dependencies:\n  - {name: db, version: 1.0.0, condition: db.enabled}\n';
    const template = deployment({ name: 'db', pod: 'hostPID: true' }) + guarded('.Values.debug');
    const report = await scanFiles({
      ...chart('app', { metadata, values: 'db: {enabled: false}', template: deployment() }),
      ...chart('app/charts/db', { values: 'debug: false', template }),
    });
    expect(conditions(report)).toEqual(['with db.enabled=true', 'with db.enabled=true and db.debug=true']);
  });

  test('a switch that takes hardening away', async () => {
    const template = deployment({ pod: POD_HARDENED, container: `{{- if .Values.strict }}\n${HARDENED}\n{{- end }}` });
    const report = await scanFiles(chart('app', { values: 'strict: true', template }), { level: 'restricted' });
    expect(conditions(report)).toEqual(['with strict=false']);
  });

  test('many switches are each named alone', async () => {
    const names = Array.from({ length: 12 }, (_, index) => `s${index + 10}`);
    const body = (name, index) =>
      index % 3 ? `        - name: ${name}\n          image: example.com/x:1\n` : sidecar(name);
    const files = app(
      names.map((name) => `${name}: false`).join('\n'),
      names.map((name, index) => guarded(`.Values.${name}`, body(name, index))).join(''),
    );
    const report = await scanFiles(files);
    expect(report.findings.map(({ container, condition }) => `${container} ${condition}`)).toEqual(
      ['s10', 's13', 's16', 's19'].map((name) => `${name} with ${name}=true`),
    );
    expect(report.features).toMatchObject([{ branches: 12, reached: 12 }]);
  });
});

describe('no noise', () => {
  test.each([
    ['the field itself', 'hostNetwork: false', deployment({ pod: 'hostNetwork: {{ .Values.hostNetwork }}' })],
    [
      'the field under another name, and the ports that follow',
      'host: false',
      deployment({ pod: 'hostNetwork: {{ .Values.host }}', container: 'ports: [{containerPort: 80}]' }),
    ],
    [
      'a switch named after the field',
      'useHostPID: false',
      deployment({ pod: '{{- if .Values.useHostPID }}\nhostPID: true\n{{- end }}' }),
    ],
    ['the platform', 'openshift: false', deployment() + guarded('.Values.openshift')],
    [
      "the user's own containers",
      'init: []',
      deployment({
        pod: '{{- with .Values.init }}\nsecurityContext: {}\ninitContainers: {{ toYaml . | nindent 8 }}\n{{- end }}',
      }),
    ],
    [
      'a fault of the defaults in another kind',
      'kind: a',
      `{{- if eq .Values.kind "b" }}\n${deployment({ name: 'other', pod: 'hostPID: true' }).replace('Deployment', 'DaemonSet')}{{- else }}\n${deployment({ pod: 'hostPID: true' })}{{- end }}\n`,
    ],
  ])('%s', async (_, values, template) => {
    expect(conditions(await scanFiles(chart('app', { values, template })))).toEqual([]);
  });

  test('a fault that a variant shows is reported once, as an error', async () => {
    const report = await scanFiles(
      app('a: false', guarded('.Values.a'), {
        'app/values.prod.yaml': 'a: true',
        'app/values.schema.yaml': 'a: {type: boolean}',
      }),
    );
    expect(report.findings).toMatchObject([{ severity: 'error', unit: 'app (values.prod.yaml)' }]);
    expect(report.units).toHaveLength(2);
  });
});

describe('settings', () => {
  const files = app('a: false\nb: false', guarded('.Values.a') + guarded('.Values.b', sidecar('other')));
  const withConfig = (text, options) => scanFiles({ ...files, '.podgate.yaml': text }, options);

  test('a finding sits on the line to edit', async () => {
    const [finding] = (await scanFiles(files)).findings;
    expect(quote(files, finding)).toBe('app/templates/app.yaml: privileged: true');
  });

  test.each([
    ['a new value', 'a: false', '', ['app/templates/app.yaml', 'app/values.yaml']],
    [
      'its values',
      'a: false\nlog:\n  securityContext: {}\n',
      '          securityContext: {{ toYaml .Values.log.securityContext | nindent 12 }}\n',
      ['app/values.yaml'],
    ],
  ])('a fix goes into the chart itself: %s', async (_, values, more, edited) => {
    const template = deployment({ pod: POD_HARDENED, container: HARDENED }) + guarded('.Values.a', PLAIN + more);
    const cwd = folder(chart('app', { values, template }));
    const { findings } = await scan({ cwd, level: 'restricted' });
    expect(findings.map(({ fixes }) => fixes.length > 0)).toEqual([true, true]);
    const { files, report } = await fix({ cwd, level: 'restricted' });
    expect([files.map((one) => one.file), report.findings]).toEqual([edited, []]);
  });

  test('features: error fails the gate', async () => {
    expect((await withConfig('features: error')).summary).toMatchObject({ result: 'failed', errors: 2, refused: 0 });
  });

  test.each([
    ['features: ignore', {}],
    ['features: error', { variants: false }],
    ['charts: [{path: app}]', {}],
    ['{}', { set: ['b=false'] }],
  ])('nothing is searched with %s and %o', async (text, options) => {
    const report = await withConfig(text, options);
    expect([report.findings, report.features]).toEqual([[], undefined]);
  });

  test('a waiver names a switch', async () => {
    const { findings } = await withConfig('waivers: [{switch: a, reason: by design}, {switch: c, reason: gone}]');
    expect(findings.map(({ condition, rule, status }) => `${condition ?? rule} ${status}`)).toEqual([
      'with b=true new',
      'waiver/unused new',
      'with a=true waived',
    ]);
  });

  test('what was not reached is told with its line', async () => {
    const own = app('{}', guarded('.Capabilities.APIVersions.Has "example.com/v1"'));
    const { features, notes } = await scanFiles(own);
    expect(features).toMatchObject([{ branches: 1, reached: 0 }]);
    expect(quote(own, features[0].unreached[0])).toContain('APIVersions.Has');
    expect(notes).toEqual([
      'podgate also tried the optional settings of the chart app.',
      `In app, podgate found no values that turn on 1 of 1 optional part of the templates. Not checked: app/templates/app.yaml:${features[0].unreached[0].line}.`,
    ]);
  });
});

describe('with a base', () => {
  const behind = app('a: false', guarded('.Values.a'), { '.podgate.yaml': 'features: error' });
  const statuses = async (...commits) => {
    const { findings } = await scan({ cwd: repository(...commits), base: 'HEAD~1', fixes: false });
    return findings.map(({ status }) => status);
  };

  test.each([
    ['a chart that the change leaves alone is not searched', behind, { 'other.txt': '' }, []],
    ['an old fault is existing', behind, { 'app/values.yaml': 'a: false\nb: 1' }, ['existing']],
    ['turning the switch on by default is new', behind, { 'app/values.yaml': 'a: true' }, ['new']],
    ['turning it off by default is not', { ...behind, 'app/values.yaml': 'a: true' }, behind, ['existing']],
    ['a new branch is new', { ...behind, ...app('{}', '') }, behind, ['new']],
  ])('%s', async (_, base, head, expected) => expect(await statuses(base, head)).toEqual(expected));
});

describe('the matrix', () => {
  const clusters = 'clusters: [{name: dev, level: privileged}, {name: prod}]\n';
  const files = (entries) => ({ ...chart('app'), '.podgate.yaml': `${clusters}charts: [${entries}]` });
  const entries = '{path: app, set: {hostPID: true}, clusters: [dev]}, {path: app, clusters: [prod]}';

  test('each entry goes to its own clusters', async () => {
    const { workloads } = await scanFiles(files(entries));
    expect(workloads.map(({ cluster, unit, admitted }) => `${cluster} ${unit} ${admitted}`)).toEqual([
      'dev app (dev) true',
      'prod app (prod) true',
    ]);
  });

  test('a cluster that is only asked for by flag gets every entry', async () => {
    expect((await scanFiles(files(entries), { clusters: ['kubernetes@1.33'] })).summary).toMatchObject({
      workloads: 2,
      refused: 1,
    });
  });

  test('a name that no cluster has is a mistake', async () => {
    await expect(scanFiles(files('{path: app, clusters: [prd]}'))).rejects.toThrow(
      'no cluster under clusters is named "prd"',
    );
  });
});

test("an audit has a table of the chart's features, by level or by cluster", async () => {
  const template =
    deployment({ pod: POD_HARDENED, container: HARDENED }) + guarded('.Values.a') + guarded('.Values.b', PLAIN);
  const files = chart('app', { values: 'a: false\nb: false', template });
  const table = async (more) => {
    const report = await audit({ cwd: folder({ ...files, ...more }), fixes: false });
    return formatMarkdown(report)
      .split('\n')
      .filter((line) => /^\| (?:Values|the defaults|`[ab]=)/.test(line));
  };
  expect(await table({})).toEqual([
    '| Values | Strictest PSA level |',
    '| the defaults | `restricted` |',
    '| `a=true` | `privileged` |',
    '| `b=true` | `baseline` |',
  ]);
  const [head, , , last] = await table({ '.podgate.yaml': 'clusters: [{name: dev}, {name: prod, level: restricted}]' });
  expect([head, last]).toEqual([
    '| Values | Strictest PSA level on `dev` | Strictest PSA level on `prod` |',
    '| `b=true` | `baseline` | `baseline` |',
  ]);
});

test.each([
  ['another word', 'mode: plain', 'ne .Values.mode "plain"', ['plain', 'debug']],
  ['a text that is not empty', 'mode: ""', '.Values.mode', ['', 'debug']],
])("%s is one that the chart's schema allows", async (_, values, condition, words) => {
  const schema = { properties: { mode: { $ref: '#/$defs/mode' } }, $defs: { mode: { enum: words } } };
  const files = app(values, guarded(condition), { 'app/values.schema.json': JSON.stringify(schema) });
  expect(conditions(await scanFiles(files))).toEqual(['with mode=debug']);
});
