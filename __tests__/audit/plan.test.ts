import { expect, test } from 'vitest';
import { audit } from '../../src/commands/audit.ts';
import { formatMarkdown } from '../../src/report/markdown/index.ts';
import { formatText } from '../../src/report/text.ts';
import { deployment, hostPid, namespace, quote } from '../support/objects.ts';
import { folder } from '../support/repo.ts';

const BROKEN = { 'broken/kustomization.yaml': 'resources: [gone.yaml]\n' };

test('lists every workload that blocks the next level, with its line and diff, beside what is unchecked', async () => {
  const names = ['a', 'b', 'c', 'd', 'e', 'f', 'g'];
  const files = {
    ...BROKEN,
    'ns.yaml': namespace('ops', 'privileged'),
    'fine.yaml': deployment({ name: 'fine', namespace: 'ops' }),
    ...Object.fromEntries(names.map((name) => [`${name}.yaml`, hostPid({ name, namespace: 'ops' })])),
  };
  const report = await audit({ cwd: folder(files) });
  const [{ next }] = report.audit.namespaces;
  expect([next.level, report.findings]).toEqual(['baseline', []]);
  expect(next.findings.map((one) => quote(files, one))).toEqual(names.map((name) => `${name}.yaml: hostPID: true`));
  for (const page of [formatText(report), formatMarkdown(report)]) {
    expect(page.match(/^ *\+ +hostPID: false$/gm)).toHaveLength(names.length);
    expect(page).toContain('For baseline, harden');
    expect(page).toContain('broken is unchecked');
  }
});

test('says where overlays give a namespace different levels', async () => {
  const overlay = (name, level) => ({
    [`${name}/kustomization.yaml`]: 'resources: [../base, ns.yaml]\n',
    [`${name}/ns.yaml`]: namespace('shop', level),
  });
  const files = {
    'base/kustomization.yaml': 'resources: [web.yaml]\n',
    'base/web.yaml': deployment({ namespace: 'shop' }),
    ...overlay('dev', 'privileged'),
    ...overlay('prod', 'baseline'),
  };
  expect(formatText(await audit({ cwd: folder(files), fixes: false }))).toMatch(
    /shop +privileged in dev; baseline in prod .*Enforce baseline/,
  );
});

test('advises no stricter level while something is unchecked, and says what is known', async () => {
  const files = { ...BROKEN, 'ns.yaml': namespace('shop', 'privileged'), 'a.yaml': deployment({ namespace: 'shop' }) };
  const report = await audit({ cwd: folder(files), fixes: false });
  expect(report.audit.namespaces).toMatchObject([{ strictest: 'privileged', passes: 'baseline' }]);
  expect(formatText(report)).toContain('What was checked passes baseline; check the rest first');
});

const overlays = (web, levels) => ({
  'base/kustomization.yaml': 'resources: [web.yaml]\n',
  'base/web.yaml': web,
  ...Object.fromEntries(
    Object.entries(levels).flatMap(([name, level]) => [
      [`${name}/kustomization.yaml`, 'resources: [../base, ns.yaml]\n'],
      [`${name}/ns.yaml`, namespace('shop', level)],
    ]),
  ),
});

test('counts a workload once, and does not plan a level for an overlay that has it', async () => {
  const files = overlays(hostPid({ namespace: 'shop' }), { dev: 'privileged', prod: 'baseline' });
  const report = await audit({ cwd: folder(files), fixes: false });
  expect(report.audit.namespaces[0].next.findings.map(({ unit }) => unit)).toEqual(['dev']);
  expect(formatText(report)).toMatch(/ 1 of 1 .*Failed: 1 workload would be refused/s);
});

test("an upgrade's row is on the field, once for all overlays", async () => {
  const web = deployment({ namespace: 'shop', container: 'readinessProbe: { tcpSocket: { host: db, port: 1 } }' });
  const files = overlays(web, { dev: 'baseline', prod: 'baseline' });
  const report = await audit({ cwd: folder(files), clusters: ['kubernetes@1.33'], next: '1.34', fixes: false });
  expect(quote(files, report.audit.upgrades[0].refused[0])).toMatch(/^base\/web.yaml: readinessProbe/);
  expect(formatText(report)).toMatch(/would refuse 1 more workload\n.*tcpSocket.host.*\n\n/);
});

test('clusters that share a next level share its plan, and a level says when SCCs apply too', async () => {
  const clusters = ['kubernetes@1.33', 'kubernetes@1.34', 'openshift@4.18'];
  const cwd = folder({ 'a.yaml': deployment({ namespace: 'shop' }) });
  const report = await audit({ cwd, clusters, fixes: false });
  for (const page of [formatText(report), formatMarkdown(report)]) {
    expect(page.match(/lacks 4 settings/g)).toHaveLength(1);
    expect(page).toContain('privileged, with SCCs');
  }
});
