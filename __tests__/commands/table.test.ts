import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { chart, deployment } from '../support/objects.ts';
import { folder, podgate, write } from '../support/repo.ts';

const template = deployment({ pod: '{{- if .Values.probe }}\nhostPID: true\n{{- end }}' });
const app = (readme) => ({ ...chart('app', { values: 'probe: false\n', template }), 'app/README.md': readme });

test('writes the table between its markers, and --check fails only while it is stale', async () => {
  const cwd = folder(app('Above\n<!-- podgate:table -->\nold\n<!-- /podgate:table -->\nBelow\n'));
  const readme = () => readFileSync(join(cwd, 'app/README.md'), 'utf8');
  const check = async () => (await podgate(cwd, ['table', '--check'])).exit;
  expect([await check(), readme().includes('old')]).toEqual([1, true]);
  expect((await podgate(cwd, ['table'])).exit).toBe(0);
  expect(readme().split('\n').filter(Boolean)).toEqual([
    'Above',
    '<!-- podgate:table -->',
    '| Values | Strictest PSA level | Least OpenShift SCC |',
    '| --- | --- | --- |',
    '| the defaults | `baseline` | `restricted-v2` |',
    '| `probe=true` | `privileged` | `hostaccess` |',
    '<!-- /podgate:table -->',
    'Below',
  ]);
  expect(await check()).toBe(0);
  write(cwd, { 'app/values.yaml': 'probe: true\n' });
  expect(await check()).toBe(1);
});

test('a README with one marker is left as it is, and named', async () => {
  const cwd = folder(app('<!-- podgate:table -->\nmine\n'));
  const { exit, stderr } = await podgate(cwd, ['table']);
  expect([exit, readFileSync(join(cwd, 'app/README.md'), 'utf8')]).toEqual([2, '<!-- podgate:table -->\nmine\n']);
  expect(stderr).toContain('app/README.md must have');
});
