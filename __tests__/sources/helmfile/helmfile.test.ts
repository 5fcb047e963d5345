import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { has } from '../../support/programs.ts';
import { folder } from '../../support/repo.ts';
import {
  asText,
  chart,
  compared,
  deployment,
  documentsIn,
  encrypted,
  namespace,
  renderedBy,
  scanIn,
  scanned,
} from '../gitops/support.ts';

const release = (more = '', name = 'agent') =>
  `  - name: ${name}\n    namespace: ops\n    chart: ./charts/agent\n${more}`;
const helmfile = (more, file = 'helmfile.yaml.gotmpl') => ({ ...chart(), [file]: `releases:\n${release(more)}` });

describe.skipIf(!has('helmfile'))('beside the helmfile program', () => {
  const files = {
    ...chart(),
    'charts/agent/templates/values.yaml':
      'apiVersion: v1\nkind: Pod\nmetadata:\n  name: {{ .Release.Name }}-values\nspec: {{ toJson .Values }}\n',
    'environments.yaml.gotmpl': `environments:
  dev:
    values: [{tier: dev, pid: false, extra: {enabled: false}}]
  prod:
    values:
      - env/*.yaml
      - env/computed.yaml.gotmpl
      - {extra: {enabled: true}}
`,
    'env/a.yaml': 'tier: first\npid: true\nlist: [1, 2]\n',
    'env/b.yaml': 'tier: prod\nlist: [3]\n',
    'env/computed.yaml.gotmpl': 'named: {{ .Environment.Name | upper }}\n',
    '_helpers.tpl': '{{ define "tag" }}v-{{ . }}{{ end }}',
    'helmfile.yaml.gotmpl': `values: [{tier: none, region: eu}]
bases: [environments.yaml.gotmpl]
---
templates:
  common:
    namespace: '{{\`{{ .Release.Name }}\`}}-ns'
    missingFileHandler: Warn
    values: ['values/{{\`{{ .Release.Name }}\`}}.yaml.gotmpl', values/absent.yaml]
helmfiles:
  - path: inner/helmfile.yaml
    values: [{from: {{ .Values.tier }}}]
    selectors: [kept=yes]
releases:
{{- range list "one" "two" }}
  - name: {{ . }}
    chart: ./charts/agent
    inherit: [{template: common}]
    values:
      - hostPID: {{ $.Values.pid }}
        tag: {{ include "tag" . }}
        region: {{ $.Values | get "region" "none" }}-{{ $.Values | get "no.such" "x" }}-{{ env "PODGATE_UNSET" | default "d" }}
    set:
      - {name: a.b, value: 'x,y'}
      - {name: count, value: 3}
      - {name: add, values: [CHOWN, KILL]}
      - {name: text, file: env/b.yaml}
    setString: [{name: flag, value: "true"}]
{{- end }}
  - {name: extra, namespace: ops, chart: ./charts/agent, condition: extra.enabled}
  - {name: gone, namespace: ops, chart: ./charts/agent, installed: false}
`.replace('{{ .Values.tier }}}', '{{ .Values.tier }} }'),
    'values/one.yaml.gotmpl': `all:
  {{- toYaml .Values | nindent 2 }}
release: {{ .Release.Namespace }}
read: {{ readFile "../env/b.yaml" | fromYaml | setValueAtPath "tier" "set" | toJson }}
expanded: {{ tpl "{{ .Environment.Name }}" . }}
isThere: {{ isFile "one.yaml.gotmpl" }}
`,
    'inner/helmfile.yaml': `releases:
  - &inner
    name: inner
    namespace: deep
    chart: ../charts/agent
    labels: {kept: "yes"}
    valuesTemplate: [{from: '{{ .Values.from }}'}]
  - {<<: *inner, name: unselected, labels: {kept: "no"}}
`,
  };

  function expectSame(root, ours, ...flags) {
    const env = { PATH: process.env.PATH, HOME: folder(), HELMFILE_UPGRADE_NOTICE_DISABLED: '1' };
    const printed = execFileSync('helmfile', [...flags, 'template', '--skip-deps'], { cwd: root, env, stdio: 'pipe' });
    const specs = (objects) =>
      Object.fromEntries(objects.map(({ kind, metadata, spec }) => [`${kind}/${metadata.name}`, spec]));
    expect(specs(ours.map(({ value }) => value))).toEqual(specs(documentsIn(printed)));
  }

  it('renders the same objects in each environment', async () => {
    const root = folder(asText(files));
    const all = await renderedBy(root);
    const of = (environment) => all.filter(({ unit }) => unit.endsWith(`(${environment})`));
    expect(of('prod').map(({ id }) => id)).toContain('Deployment/one-ns/one');
    expect([of('dev').length, of('prod').length]).toEqual([6, 8]);
    for (const environment of ['dev', 'prod']) expectSame(root, of(environment), '-e', environment);
  });

  it("lets a release's own fields, and a later template's, win over what it inherits", async () => {
    const helmfile = `templates:
  first: {namespace: first, chart: ./absent, installed: false, labels: {kept: "no"}, values: [{a: 1, b: 1}]}
  second: {namespace: second, chart: ./charts/agent, labels: {kept: "yes"}}
releases:
  - name: own
    namespace: own
    chart: ./charts/agent
    installed: true
    inherit: [{template: first}]
    valuesTemplate: [{where: '{{ .Release.Namespace }}'}]
    values: [{b: 2}]
  - name: later
    installed: true
    inherit: [{template: first}, {template: second}]
    valuesTemplate: [{where: '{{ .Release.Namespace }} {{ .Release.Labels.kept }}'}]
`;
    const own = Object.entries(files).filter(([path]) => path.startsWith('charts/'));
    const root = folder(asText({ ...Object.fromEntries(own), 'helmfile.yaml': helmfile }));
    const ours = await renderedBy(root);
    expect(ours.map(({ id }) => id)).toEqual(expect.arrayContaining(['Deployment/own/own', 'Deployment/second/later']));
    expectSame(root, ours);
  });

  it('applies patches as it does, and blames their lines', async () => {
    const patches = `    strategicMergePatches:
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: agent}
        spec:
          template:
            spec:
              hostNetwork: true
    jsonPatches:
      - target: {group: apps, version: v1, kind: Deployment, name: agent}
        patch:
          - op: replace
            path: /spec/template/spec/hostPID
            value: true
`;
    const root = folder(asText(helmfile(patches, 'helmfile.yaml')));
    expectSame(root, await renderedBy(root));
    expect((await scanIn(root)).errors).toEqual(['helmfile.yaml: hostNetwork: true', 'helmfile.yaml: value: true']);
  });
});

describe('the line to change', () => {
  const environments = 'environments:\n  prod:\n    values: [prod.yaml]\n---\n';

  it.each([
    [
      'inline values of a template',
      '    values:\n      - image: {{ "a" }}\n        hostPID: true\n',
      {},
      'helmfile.yaml.gotmpl: hostPID: true',
    ],
    ['a set entry', '    set:\n      - name: hostPID\n        value: true\n', {}, 'helmfile.yaml.gotmpl: value: true'],
    [
      'a values template',
      '    values: [v.yaml.gotmpl]\n',
      { 'v.yaml.gotmpl': '{{ if true }}\n\nhostPID: true\n{{ end }}\n' },
      'v.yaml.gotmpl: hostPID: true',
    ],
    [
      "an environment's value",
      '    values: [v.yaml.gotmpl]\n',
      { 'v.yaml.gotmpl': 'hostPID: {{ .Values.host.pid }}\n' },
      'prod.yaml: pid: true',
    ],
  ])('is in %s, and has a verified fix', async (_, more, others, line) => {
    const files = {
      ...chart(),
      'helmfile.yaml.gotmpl': `${environments}releases:\n${release(more)}`,
      'prod.yaml': 'host:\n  pid: true\n',
      ...others,
    };
    const found = await scanned(files, { fixes: true });
    expect(found).toMatchObject({ workloads: ['ops/agent refused'], errors: [line] });
    expect(found.fixes[0].replacements[0].file).toBe(line.split(':')[0]);
  });
});

describe('what is not run', () => {
  it.each([
    ['exec', '    values:\n      - image: {{ exec "touch" (list "ran") }}\n', 'unknown-value'],
    ['a secret in a security field', '    values:\n      - hostPID: ref+vault://a/b\n', 'unknown-value'],
    ['a secret that is a switch', '    values:\n      - debug: {{ requiredEnv "DEBUG" }}\n', 'unknown-value'],
    [
      'a variable in a security field',
      '    values:\n      - hostPID: {{ env "PID" | default false }}\n',
      'unknown-value',
    ],
    [
      'a condition on a variable',
      '    values:\n      - image: a\n{{ if eq (requiredEnv "A") "b" }}\n        debug: true\n{{ end }}\n',
      'unknown-value',
    ],
    [
      'a hook that prepares the chart',
      '    hooks: [{events: [prepare], command: touch, args: [ran, ./charts/agent]}]\n',
      'unsupported',
    ],
    ['a post-renderer', '    postRenderer: ./ran\n', 'unsupported'],
  ])('leaves a release unchecked: %s', async (_, more, code) => {
    const { report, root, workloads } = await scanned(helmfile(more));
    expect(report.unchecked).toMatchObject([{ code, unit: 'Helmfile/ops/agent' }]);
    // The release is not judged; its chart is, as if it stood alone.
    expect([workloads, existsSync(join(root, 'ran'))]).toEqual([['default/agent'], false]);
  });

  it('does not keep a release from being judged where no verdict hangs on it', async () => {
    const more =
      '    secrets: [s.yaml, ../elsewhere.yaml]\n    hooks: [{events: [presync], command: touch, args: [ran]}]\n    values: [{token: "ref+vault://a", hostPID: true, stage: "{{ .Values.stage }}"}]\n';
    const found = await scanned({ ...helmfile(more), 's.yaml': { password: encrypted(), sops: {} } });
    expect(found).toMatchObject({ workloads: ['ops/agent refused'], unchecked: [] });
    expect(found.assumptions).toMatch(/hook.*agent/);
    expect(found.assumptions).toMatch(/no file sets.*stage/);
    expect(existsSync(join(found.root, 'ran'))).toBe(false);
  });
});

it('reads a file of Helmfile 0, which is a template that uses its own environment', async () => {
  const text = `environments:\n  default:\n    values: [{pid: true}]\nreleases:\n${release('    values:\n      - hostPID: {{ .Values.pid }}\n')}`;
  expect((await scanned({ ...chart(), 'helmfile.yaml': text })).errors).toEqual([
    'helmfile.yaml: values: [{pid: true}]',
  ]);
});

it('judges the configured environments, and a folder of manifests as a chart', async () => {
  const text =
    'environments: {dev: {}, prod: {}}\n---\nreleases:\n  - {name: raw, namespace: "{{ .Environment.Name }}", chart: ./raw}\n';
  const files = {
    'helmfile.yaml': text,
    'raw/web.yaml': deployment('web'),
    'ns.yaml': namespace('prod', 'restricted'),
  };
  expect((await scanned(files)).workloads).toEqual(['dev/web', 'prod/web refused']);
  expect((await scanned({ ...files, '.podgate.yaml': { helmfile: { environments: ['dev'] } } })).workloads).toEqual([
    'dev/web',
  ]);
});

it('excuses a remote release only while what it is given stays the same', async () => {
  const remote = (name) =>
    `  - {name: ${name}, namespace: ops, chart: r/${name}, version: 1.0.0, values: [${name}.yaml]}\n`;
  const text = `repositories: [{name: r, url: "https://charts.example.com"}]\nreleases:\n${remote('a')}${remote('b')}`;
  const { report } = await compared(
    { 'helmfile.yaml': text, 'a.yaml': 'x: 1\n', 'b.yaml': 'x: 1\n' },
    { 'helmfile.yaml': `# note\n${text}`, 'b.yaml': 'x: 2\n' },
  );
  expect(report.unchecked.map(({ unit, status, code }) => `${unit} ${status} ${code}`)).toEqual([
    'Helmfile/ops/b new needs-fetch',
    'Helmfile/ops/a existing needs-fetch',
  ]);
});

it.each([
  ['helmfiles: [helmfile.yaml.gotmpl]\n', /cycle/],
  ['bases: [absent.yaml]\n', /absent.yaml does not exist/],
  ['releases:\n{{ if }}\n', /cannot be evaluated/],
  ['releases:\n  - {name: a, chart: ../../outside}\n', /outside the repository/],
  ['releases:\n  - name: {{ readFile "/etc/hostname" }}\n', /does not exist/],
])('names what is wrong with %j', async (text, reason) => {
  const found = await scanned({ 'helmfile.yaml.gotmpl': text });
  expect(found.reasons).toMatch(reason);
  expect(found.report.unchecked[0]).toMatchObject({ file: 'helmfile.yaml.gotmpl', code: 'invalid' });
});

it.each([
  ['values.yaml', 'hostPID: true\n', 'new'],
  ['web.yaml', deployment('web'), 'existing'],
  ['.github/labels.yaml', 'bug: red\n', 'existing'],
])('counts a change to %s for a helmfile that needs a file of the host', async (file, text, status) => {
  const environments = 'environments:\n  prod:\n    values: [/etc/site.yaml]\n---\n';
  const files = { 'helmfile.yaml': `${environments}releases:\n${release('    values: [values.yaml]\n')}` };
  const { report } = await compared({ ...files, 'values.yaml': 'hostPID: false\n' }, { [file]: text });
  expect(report.unchecked).toMatchObject([{ reason: '/etc/site.yaml is outside the repository', status }]);
});
