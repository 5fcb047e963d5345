import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { chart, deployment } from '../support/objects.ts';
import { has } from '../support/programs.ts';
import { podgate, repository, write } from '../support/repo.ts';

const read = (cwd, file) => readFileSync(join(cwd, file), 'utf8');
const stepsOf = (cwd, name) => Object.values(parse(read(cwd, `.github/workflows/${name}`)).jobs)[0].steps;

it('writes a configuration that works, and overwrites nothing', async () => {
  const cwd = repository({
    'broken.yaml': 'kind: Pod\nspec: [',
    'route.yaml': 'apiVersion: route.openshift.io/v1\nkind: Route',
    'a.yaml': deployment(),
  });
  const { stdout } = await podgate(cwd, ['init']);
  expect(stdout).toContain('Wrote .podgate.yaml\nWrote .github/workflows/podgate.yml');
  expect(stdout).toContain('replace OWNER/REPO@COMMIT in .github/workflows/podgate.yml with');
  expect((await podgate(cwd, ['init'])).stdout).not.toContain('OWNER');
  expect(readdirSync(join(cwd, '.github/workflows'))).toEqual(['podgate.yml']);
  expect(stepsOf(cwd, 'podgate.yml').at(-1)).toEqual({ uses: 'OWNER/REPO@COMMIT', with: { 'changed-only': true } });
  const config = read(cwd, '.podgate.yaml');
  expect(config).toMatch(/^cluster: openshift@/m);
  const adopted = config.replace(/^# (exclude:\n)#/m, '$1');
  write(cwd, { '.podgate.yaml': adopted });
  expect((await podgate(cwd, ['scan'])).exit).toBe(0);
  expect((await podgate(cwd, ['init', '--audit'])).stdout).toMatch(/Wrote \S+podgate-audit.yml\nKept .podgate.yaml/);
  expect(read(cwd, '.podgate.yaml')).toBe(adopted);
});

it('lets both workflows fetch a remote chart, and does not advise excluding it', async () => {
  const metadata = 'dependencies: [{ name: db, version: 1.0.0, repository: "https://charts.example.com" }]';
  const cwd = repository(chart('stack', { metadata }));
  expect((await podgate(cwd, ['init', '--audit'])).stdout).toContain('0 unchecked, 1 to be judged once downloaded');
  expect(read(cwd, '.podgate.yaml')).not.toMatch(/cannot be checked|- stack/);
  expect(stepsOf(cwd, 'podgate.yml')).toMatchObject([{}, { with: { fetch: true } }]);
  expect(stepsOf(cwd, 'podgate-audit.yml')).toMatchObject([{}, { with: { audit: true, fetch: true } }]);
  if (has('actionlint')) execFileSync('actionlint', [], { cwd });
});

it('keeps every cluster that it is given', async () => {
  const cwd = repository({ 'a.yaml': deployment() });
  await podgate(cwd, ['init', '--cluster', 'kubernetes@1.33', '--cluster', 'openshift@4.18']);
  const { clusters } = JSON.parse((await podgate(cwd, ['scan', '--format', 'json'])).stdout);
  expect(clusters.map(({ profile }) => profile)).toEqual(['kubernetes@1.33', 'openshift@4.18']);
});

it('names the value that a chart lacks', async () => {
  const cwd = repository({ ...chart('app'), 'app/templates/a.yaml': '# {{ required "needed" .Values.domain }}\n' });
  expect((await podgate(cwd, ['init'])).stdout).toContain('app does not render without the value domain');
  expect(read(cwd, '.podgate.yaml')).toContain('# app does not render without the value domain.');
});

it('says in one line what it cannot write', async () => {
  const { exit, stderr } = await podgate(repository({ '.github/workflows': '' }), ['init']);
  expect([exit, stderr]).toEqual([
    2,
    expect.stringMatching(/^podgate: cannot write .github\/workflows\/podgate.yml: .*\n$/),
  ]);
});
