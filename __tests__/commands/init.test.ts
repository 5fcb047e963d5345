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
  expect((await podgate(cwd, ['init'])).stdout).toContain('Wrote .podgate.yaml\nWrote .github/workflows/podgate.yml');
  expect(readdirSync(join(cwd, '.github/workflows'))).toEqual(['podgate.yml']);
  expect(stepsOf(cwd, 'podgate.yml').at(-1).with).toEqual({ 'changed-only': true });
  const config = read(cwd, '.podgate.yaml');
  expect(config).toMatch(/^cluster: openshift@/m);
  const adopted = config.replace(/^# (exclude:\n)#/m, '$1');
  write(cwd, { '.podgate.yaml': adopted });
  expect((await podgate(cwd, ['scan'])).exit).toBe(0);
  expect((await podgate(cwd, ['init', '--audit'])).stdout).toMatch(/Wrote \S+podgate-audit.yml\nKept .podgate.yaml/);
  expect(read(cwd, '.podgate.yaml')).toBe(adopted);
});

it('lets both workflows fetch and cache a remote chart, and does not advise excluding it', async () => {
  const metadata = 'dependencies: [{ name: db, version: 1.0.0, repository: "https://charts.example.com" }]';
  const cwd = repository(chart('stack', { metadata }));
  expect((await podgate(cwd, ['init', '--audit'])).stdout).toContain('0 unchecked, 1 to be judged once downloaded');
  expect(read(cwd, '.podgate.yaml')).not.toMatch(/cannot be checked|- stack/);
  const cache = { with: { path: '~/.cache/podgate', key: expect.stringMatching(/\$\{\{ github.sha \}\}$/) } };
  expect(stepsOf(cwd, 'podgate.yml')).toMatchObject([{}, cache, { with: { fetch: true } }]);
  expect(stepsOf(cwd, 'podgate-audit.yml')).toMatchObject([{}, cache, { with: { audit: true, fetch: true } }]);
  if (has('actionlint')) execFileSync('actionlint', [], { cwd });
});
