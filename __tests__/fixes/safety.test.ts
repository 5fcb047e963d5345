import { chmodSync, chownSync, linkSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { fix } from '../../src/commands/fix.ts';
import { chart, deployment, namespace, scanFiles, stream } from '../support/objects.ts';
import { folder } from '../support/repo.ts';

it('offers no edit that takes a workload away', async () => {
  const files = {
    ...chart('app', { values: 'hostPID: true\n' }),
    'app/templates/helper.yaml': `{{- if .Values.hostPID }}\n${deployment({ name: 'helper' })}{{- end }}\n`,
  };
  const { findings } = await scanFiles(files, { fixes: true });
  const edited = findings.flatMap(({ fixes }) => fixes.flatMap(({ replacements = [] }) => replacements));
  expect([findings.length, edited]).toEqual([1, []]);
});

it('writes nothing if a file changed while its fix was verified', async () => {
  const cwd = folder({ 'a.yaml': deployment({ name: 'a' }), 'b.yaml': deployment({ name: 'b' }) });
  const saved = `# Saved from an editor.\n${deployment({ name: 'b' })}`;
  const onProgress = ({ stage }) => stage === 'fixing' && writeFileSync(join(cwd, 'b.yaml'), saved);
  await expect(fix({ cwd, level: 'restricted', onProgress })).rejects.toThrow('b.yaml changed while');
  expect(readFileSync(join(cwd, 'a.yaml'), 'utf8')).toBe(deployment({ name: 'a' }));
  expect(readFileSync(join(cwd, 'b.yaml'), 'utf8')).toBe(saved);
});

it('keeps the owner, the mode and every name of a file', async () => {
  const cwd = folder({ 'a.yaml': deployment({ name: 'a' }), 'b.yaml': deployment({ name: 'b' }) });
  if (process.getuid?.() === 0) chownSync(join(cwd, 'a.yaml'), 1234, 1235);
  chmodSync(join(cwd, 'a.yaml'), 0o604);
  linkSync(join(cwd, 'b.yaml'), join(cwd, 'b.txt'));
  const { uid, gid, mode } = statSync(join(cwd, 'a.yaml'));
  expect((await fix({ cwd, level: 'restricted' })).files).toHaveLength(2);
  expect(statSync(join(cwd, 'a.yaml'))).toMatchObject({ uid, gid, mode });
  expect(readFileSync(join(cwd, 'b.txt'), 'utf8')).toContain('runAsNonRoot');
});

it('changes no file if one cannot be written, and says so', async () => {
  // The name leaves no room for its draft's suffix, which stops root too.
  const long = `${'b'.repeat(248)}.yaml`;
  const cwd = folder({ 'a.yaml': deployment({ name: 'a' }), [long]: deployment({ name: 'b' }) });
  await expect(fix({ cwd, level: 'restricted' })).rejects.toThrow(
    /^cannot write b+\.yaml: name too long\. No file was changed/,
  );
  expect(readFileSync(join(cwd, 'a.yaml'), 'utf8')).toBe(deployment({ name: 'a' }));
  expect(readdirSync(cwd)).toHaveLength(2);
});

it("offers no label for a total that exceeds a namespace's quota", async () => {
  const quota = {
    apiVersion: 'v1',
    kind: 'ResourceQuota',
    metadata: { name: 'q', namespace: 'shop' },
    spec: { hard: { pods: '1' } },
  };
  const web = deployment({ namespace: 'shop' }).replace('spec:\n', 'spec:\n  replicas: 2\n');
  const { findings } = await scanFiles(
    { 'a.yaml': stream(namespace('shop', 'baseline'), quota, web) },
    { fixes: true },
  );
  expect(findings.map(({ severity, fixes }) => [severity, fixes.filter(({ kind }) => kind === 'grant')])).toEqual([
    ['error', []],
  ]);
});
