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
