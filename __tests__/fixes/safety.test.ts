import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { fix } from '../../src/commands/fix.ts';
import { chart, deployment, scanFiles } from '../support/objects.ts';
import { folder } from '../support/repo.ts';

it('offers no edit that takes a workload away', async () => {
  const files = {
    ...chart('app', { values: 'hostPID: true\n' }),
    'app/templates/helper.yaml': `{{- if .Values.hostPID }}\n${deployment({ name: 'helper' })}{{- end }}\n`,
  };
  const { findings } = await scanFiles(files, { fixes: true });
  const edited = findings.flatMap(({ fixes }) => fixes.flatMap(({ replacements = [] }) => replacements));
  expect(edited.map(({ file }) => file)).toEqual(['app/templates/app.yaml']);
});

it('writes nothing if a file changed while its fix was verified', async () => {
  const cwd = folder({ 'a.yaml': deployment({ name: 'a' }), 'b.yaml': deployment({ name: 'b' }) });
  const saved = `# Saved from an editor.\n${deployment({ name: 'b' })}`;
  const onProgress = ({ stage }) => stage === 'fixing' && writeFileSync(join(cwd, 'b.yaml'), saved);
  await expect(fix({ cwd, level: 'restricted', onProgress })).rejects.toThrow('b.yaml changed while');
  expect(readFileSync(join(cwd, 'a.yaml'), 'utf8')).toBe(deployment({ name: 'a' }));
  expect(readFileSync(join(cwd, 'b.yaml'), 'utf8')).toBe(saved);
});
