import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { init } from '../../src/commands/init.ts';
import { scan } from '../../src/commands/scan.ts';
import { formatMarkdown } from '../../src/report/markdown/index.ts';
import { formatText } from '../../src/report/text.ts';
import { chart, deployment, hostPid, namespace, scanFiles } from '../support/objects.ts';
import { folder, repository } from '../support/repo.ts';

const WAIVER = {
  '.podgate.yaml': 'waivers: [{ workload: Deployment/default/web, reason: It reads the process table. }]',
};
const change = (...commits) => scan({ cwd: repository(...commits), base: 'HEAD~1', fixes: false });
const closingLine = (report) => formatText(report).trimEnd().split('\n').at(-1);
const openPart = (report) => formatMarkdown(report).split('<details')[0];

test('the closing line says what the change did, and then what was there before', async () => {
  const report = await change({ 'a.yaml': hostPid() }, { 'b.yaml': deployment({ name: 'b' }) });
  expect(closingLine(report)).toMatch(
    /^Passed: no new refusals\. From before this change: 1 finding, with 1 workload refused\. Checked 2 workloads/,
  );
});

describe('a waiver', () => {
  test('does not hide that the change gets a pod refused', async () => {
    const report = await change({ ...WAIVER, 'a.yaml': deployment() }, { 'a.yaml': hostPid() });
    expect(closingLine(report)).toMatch(/^Passed, with waivers: 1 workload would be refused despite a waiver/);
    expect(openPart(report)).toMatch(/^### ⚠️ .*despite a waiver[\s\S]*Deployment\/default\/web/);
  });

  test('of an old refusal is only counted', async () => {
    const report = await change({ ...WAIVER, 'a.yaml': hostPid() }, { 'b.yaml': deployment({ name: 'b' }) });
    expect(openPart(report)).toMatch(/^### ✅ podgate: no new refusals/);
  });

  test('that the change itself brings says to merge it first', async () => {
    const report = await change({ 'a.yaml': deployment() }, { ...WAIVER, 'a.yaml': hostPid() });
    expect([report.summary.result, openPart(report)]).toEqual(['failed', expect.stringContaining('merge it first')]);
  });
});

test('a variant goes by its name, and a link to it is no second one', async () => {
  const cwd = folder({ ...chart('app'), 'app/values-production.yaml': 'hostPID: true\n' });
  symlinkSync('values-production.yaml', join(cwd, 'app/values-live.yaml'));
  const report = await scan({ cwd, fixes: false });
  expect(report.units.map(({ name }) => name)).toEqual([undefined, 'production']);
  expect(formatText(report)).toContain('= Deployment/default/web with the values for production\n');
});

test('a note that several fixes share stands once', async () => {
  const files = { 'a.yaml': deployment({ name: 'a' }), 'b.yaml': deployment({ name: 'b' }) };
  const report = await scanFiles(files, { level: 'restricted', fixes: true });
  for (const page of [formatText(report), formatMarkdown(report)]) expect(page.match(/numeric USER/g)).toHaveLength(1);
});

describe('a setting that many warnings depend on', () => {
  const files = {
    'ns.yaml': namespace('mesh', 'baseline', { 'istio-injection': 'enabled' }),
    ...Object.fromEntries(['a', 'b', 'c'].map((name) => [`${name}.yaml`, deployment({ name, namespace: 'mesh' })])),
  };

  test('leads the report, whose warnings then do not repeat it', async () => {
    const report = await scanFiles(files);
    expect(formatText(report)).toMatch(/^Set addons\.istio\.cni in \.podgate\.yaml first: 6 findings depend on/);
    expect(formatText(report).match(/That depends on/g)).toHaveLength(1);
    expect(formatMarkdown(report).match(/addons\.istio\.cni/g)).toHaveLength(1);
  });

  test('is a stub in a first configuration, which works once it is uncommented', async () => {
    const cwd = repository(files);
    await init({ cwd });
    const stub = /^# addons:\n(?:# {3}.*\n)+/m.exec(readFileSync(join(cwd, '.podgate.yaml'), 'utf8'))[0];
    const { summary } = await scanFiles({ ...files, '.podgate.yaml': stub.replace(/^# /gm, '') });
    expect([summary.errors, summary.warnings]).toEqual([6, 0]);
  });
});
