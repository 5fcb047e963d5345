import { describe, expect, it } from 'vitest';
import { annotationsOf } from '../../src/action/annotations.ts';
import { scan } from '../../src/index.ts';
import { formatMarkdown } from '../../src/report/markdown/index.ts';
import { formatText } from '../../src/report/text.ts';
import { chart, deployment, hostPid, namespace, scanFiles, stream } from '../support/objects.ts';
import { repository } from '../support/repo.ts';
import { locate, rowsOf, times, unfolded } from './samples.ts';

const RESTRICTED = { level: 'restricted' };
const lines = { onHead: ({ line }) => ({ line }), locate, changed: new Set() };
const headings = (report) => formatText(report).match(/^\S+:\d+: (?:error|warning|notice).*/gm) ?? [];
const fleet = (count, make) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`w${index}.yaml`, make(`w${index}`, index)]));

describe("a container's missing fields", () => {
  it('are one diagnostic and one annotation, and still a finding for each rule', async () => {
    const report = await scanFiles({ 'a.yaml': deployment() }, RESTRICTED);
    const rules =
      'psa/allowPrivilegeEscalation, psa/capabilities_restricted, psa/runAsNonRoot, psa/seccompProfile_restricted';
    expect(headings(report)).toEqual([
      expect.stringContaining(`container "app" lacks 4 settings that restricted requires [${rules}]`),
    ]);
    expect(annotationsOf(report, lines)).toMatchObject([
      { title: `${rules}: Deployment/default/web`, message: expect.stringContaining('runAsNonRoot: true') },
    ]);
    expect(new Set(report.findings.map(({ fingerprint }) => fingerprint)).size).toBe(4);
  });

  it('are one even where their nearest lines differ, and leave a wrong value apart', async () => {
    const container = 'securityContext:\n  runAsNonRoot: false\n  capabilities:\n    add: [NET_BIND_SERVICE]';
    const report = await scanFiles({ 'a.yaml': deployment({ container }) }, RESTRICTED);
    expect(headings(report)).toEqual([
      expect.stringContaining('lacks 3 settings'),
      expect.stringContaining('sets runAsNonRoot: false'),
    ]);
    expect(formatText(report)).toContain('capabilities.drop: [ALL] belongs here');
  });

  it('are told with one diff for a chart and all its variants', async () => {
    const files = {
      ...chart('app', {
        values: 'context: { runAsUser: 1 }',
        template: deployment({ container: 'securityContext: {{ toJson .Values.context }}' }),
      }),
      'app/ci/a-values.yaml': 'a: 1',
      'app/ci/b-values.yaml': 'context: { runAsNonRoot: true }',
    };
    const markdown = formatMarkdown(await scanFiles(files, { ...RESTRICTED, fixes: true }));
    expect(markdown).toMatch(
      /^.*1 thing to fix; 1 workload would be refused\n\n.*\n\n.*app\/values.yaml:1.*`Deployment\/default\/web` *\n/,
    );
    expect(times(markdown, '```diff')).toBe(1);
  });
});

it('puts the ports that hostNetwork implies under its line, but not a written one', async () => {
  const container = 'ports:\n  - containerPort: 80\n  - containerPort: 81\n  - { containerPort: 82, hostPort: 82 }';
  const report = await scanFiles({ 'a.yaml': deployment({ pod: 'hostNetwork: true', container }) });
  expect(headings(report)).toEqual([
    expect.stringMatching(/hostNetwork: true.*\[psa\/hostNamespaces, psa\/hostPorts\]/),
    expect.stringMatching(/host port 82.*\[psa\/hostPorts\]/),
  ]);
  expect(annotationsOf(report, lines)).toHaveLength(2);
  expect(formatMarkdown(report)).toContain('It also opens host ports 80, 81.');
});

it('counts the items of one list as one thing to fix', async () => {
  const container = 'securityContext:\n  capabilities:\n    add:\n      - NET_ADMIN\n      - SYS_TIME';
  expect(formatMarkdown(await scanFiles({ 'a.yaml': deployment({ container }) }))).toMatch(
    /1 thing to fix.*adds capability NET_ADMIN, SYS_TIME; baseline allows/s,
  );
});

describe('a tightened label', () => {
  const change = (files, head) => scan({ cwd: repository(files, head), base: 'HEAD~1', fixes: false });
  const old = {
    'ns.yaml': namespace('ops', 'privileged'),
    ...fleet(40, (name) => hostPid({ name, namespace: 'ops' })),
  };
  const tightened = { 'ns.yaml': namespace('ops', 'baseline') };

  it('is the entry for all that it breaks, but not for a workload that the change adds', async () => {
    const report = await change(old, { ...tightened, 'z.yaml': hostPid({ namespace: 'ops' }) });
    const markdown = formatMarkdown(report);
    expect(unfolded(markdown)).toMatch(
      /2 things to fix; 41 workloads.*1\. \S+ns.yaml.*breaks 40 workloads in `ops`.*2\. \S+z.yaml/s,
    );
    expect(rowsOf(markdown)).toBeLessThan(20);
    expect(formatText(report)).toMatch(
      /This edit clears 40 of 41 findings:\n +40 +Undo the change.*\n +at ns.yaml:\d+\n\nFailed/,
    );
  });

  it('is only named where it breaks one workload', async () => {
    const report = await change({ 'ns.yaml': old['ns.yaml'], 'a.yaml': old['w0.yaml'] }, tightened);
    expect(unfolded(formatMarkdown(report))).toMatch(/\*\*`a.yaml:13`.*Changed at `ns.yaml/s);
  });
});

describe("a platform's default warn level", () => {
  const on = (level, labels, options) =>
    scanFiles(
      { 'a.yaml': stream(namespace('ops', level, labels), deployment({ namespace: 'ops' })) },
      { clusters: ['talos@1.32'], ...options },
    );

  it('is only counted in a namespace labelled privileged', async () => {
    const report = await on('privileged');
    expect(report.summary.warnings).toBe(4);
    expect(annotationsOf(report, lines)).toEqual([]);
    for (const text of [formatText(report), formatMarkdown(report)]) {
      expect(text).toContain('Muted: 4 findings');
      expect(text).not.toContain('psa/');
    }
    expect(formatMarkdown(report, { long: true })).toContain('psa/runAsNonRoot');
  });

  it.each([
    ['in another namespace', ['baseline']],
    ['where a label asks for warnings', ['privileged', { 'pod-security.kubernetes.io/warn': 'restricted' }]],
    ['where warnings fail the gate', ['privileged', {}, { failOn: 'warning' }]],
  ])('shows %s', async (_, args) => expect(headings(await on(...args))).toHaveLength(1));
});

it('ends a long text report, and no short one, with the edits that clear most of it', async () => {
  const files = fleet(20, (name, index) => (index < 3 ? hostPid({ name }) : deployment({ name })));
  expect(formatText(await scanFiles(files, RESTRICTED))).toMatch(
    /This edit clears 80 of 83 findings:\n +80 +Set allowPrivilegeEscalation: false, .*\n +at w0.yaml:\d+, .* and 18 more\n\nFailed.*\n$/,
  );
  expect(formatText(await scanFiles(files))).not.toContain('clear');
});

it('does not end by advising to harden containers that need root', async () => {
  const container = 'command: [chown, -R, "5", /data]\nsecurityContext: { runAsUser: 0 }';
  const files = fleet(20, (name) => deployment({ name, container }));
  const [, ending] = formatText(await scanFiles(files, { ...RESTRICTED, fixes: true })).split(/ clears? \d+ of /);
  expect(ending).toMatch(/fsGroup|needs no root/);
  expect(ending).not.toContain('runAsNonRoot');
});
