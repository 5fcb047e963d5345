import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { scan } from '../../src/commands/scan.ts';
import { parsePaste } from '../../src/explain/paste/parse.ts';
import { baselineRule } from '../../src/explain/paste/psa.ts';
import { findRules, lessonOf } from '../../src/explain/rule.ts';
import { RULES, ruleOf } from '../../src/findings/rules.ts';
import { has } from '../support/programs.ts';
import { built, folder, podgate, repository, write } from '../support/repo.ts';

const OPTION_NAMES = { '--cluster': 'clusters', '--engines': 'engines', '--level': 'level', '--base': 'base' };

function scanTrial({ flags, stdin, files, base }) {
  const cwd = base ? repository(base) : folder();
  write(cwd, files);
  const options = Object.entries(OPTION_NAMES).flatMap(([flag, name]) => {
    const value = flags.includes(flag) && flags[flags.indexOf(flag) + 1];
    return value ? [[name, name.endsWith('s') ? [value] : value]] : [];
  });
  return scan({ cwd, stdin, fixes: false, ...Object.fromEntries(options) });
}

describe('examples', () => {
  // Only a cluster can show server/refused.
  const offline = RULES.filter(({ id }) => id !== 'server/refused' && (id !== 'kyverno/POLICY' || has('kyverno')));
  it.each(offline.map((rule) => [rule.id, lessonOf(rule)]))('%s', async (id, { failing, passing }) => {
    const [bad, good] = [await scanTrial(failing), await scanTrial(passing)];
    expect(bad.findings.map(({ rule }) => ruleOf(rule).id)).toContain(id);
    expect(good.findings.filter(({ status }) => status === 'new')).toEqual([]);
    expect([...bad.unchecked, ...good.unchecked]).toEqual([]);
    expect(good.workloads).not.toEqual([]);
  });

  const refusals = RULES.filter(({ id }) => /^(?:psa|psp|scc)\//.test(id) && id !== 'psp/removed');
  it.each(refusals.map((rule) => [rule.id, lessonOf(rule)]))(
    "the server's message reads as %s",
    async (id, { failing }) => {
      const engine = id.slice(0, 3);
      const [{ [engine]: result }] = (await scanTrial(failing)).workloads;
      const [message, ...more] = parsePaste(`pods "app" is forbidden: ${result.message}`);
      expect(more).toEqual([]);
      expect(message).toMatchObject({ engine, outcome: 'refused', pod: 'app', isCut: false });
      expect(message.complaints.map(({ rule }) => baselineRule(rule))).toContain(baselineRule(id));
    },
  );

  it.skipIf(process.platform === 'win32').each(['scc/runAsUser', 'hint/unused-value', 'policy/loosened'])(
    'those of %s run as printed',
    async (id) => {
      const cwd = folder();
      const [, failing, passing] = (await podgate(cwd, ['explain', id])).stdout.split(/^# \w+:$/m);
      const prelude = `podgate() { "${process.execPath}" "${built('cli.js')}" "$@" || true; }
git() { command git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false "$@"; }
mktemp() { command mktemp -d "${cwd}/XXXXXX"; }`;
      const run = (script) => execFileSync('sh', ['-ec', prelude + script], { cwd, encoding: 'utf8' });
      expect(run(failing)).toContain(`[${id}]`);
      expect(run(passing)).toMatch(/^Passed: (?:every workload would be admitted|no new refusals)/m);
    },
  );
});

describe('the table', () => {
  const sourcesIn = (path) =>
    readdirSync(path, { recursive: true })
      .filter((file) => file.endsWith('.ts'))
      .map((file) => readFileSync(join(path, file), 'utf8'))
      .join('\n');
  const all = (text, pattern) => [...text.matchAll(pattern)].map(([, found]) => found);

  it('has every id that the code spells out', () => {
    const ids = all(sourcesIn('src'), /'((?:psa|psp|scc|kube|policy|hint|waiver)\/(?!v1)[a-z][\w-]+)'/g);
    expect(ids.length).toBeGreaterThan(30);
    expect(ids.filter((id) => !ruleOf(id))).toEqual([]);
  });

  it.each(['psp', 'scc'])('has every policy field that %s can refuse by', (engine) => {
    const [own, shared] = [sourcesIn(`src/admission/${engine}`), sourcesIn('src/admission/shared')];
    const fields = all(own + shared, /\bfield: '(\w+)',/g);
    expect(fields.length).toBeGreaterThan(5);
    expect(fields.filter((field) => !ruleOf(`${engine}/${field}`))).toEqual([]);
  });

  it('has every id that comes from a policy with all restrictions at once', async () => {
    for (const engine of ['psp', 'scc']) {
      const own = RULES.filter(({ id, example }) => id.startsWith(engine) && example.policy);
      const policy = Object.assign({}, ...own.map(({ example }) => example.policy));
      for (const rule of own) {
        const { findings } = await scanTrial(lessonOf({ ...rule, example: { ...rule.example, policy } }).failing);
        expect(findings.filter((finding) => !ruleOf(finding.rule))).toEqual([]);
      }
    }
  });

  it('has each id once', () => {
    expect(new Set(RULES.map(({ id }) => id)).size).toBe(RULES.length);
  });
});

describe('naming a rule', () => {
  it.each([
    ['psa/hostPorts', ['psa/hostPorts']],
    ['PSA/PROCMOUNT', ['psa/procMount']],
    ['hostPorts', ['psa/hostPorts', 'psp/hostPorts', 'scc/allowHostPorts']],
    ['psa/seccomp', ['psa/seccompProfile_baseline', 'psa/seccompProfile_restricted']],
    ['waiver/*', ['waiver/expired', 'waiver/unused']],
  ])('%s', (typed, ids) => {
    expect(findRules(typed).map(({ id }) => id)).toEqual(ids);
  });

  it.each([
    ['psa/hostProts', 'did you mean psa/hostPorts?'],
    ['pas/hostPorts', 'did you mean psa/hostPorts?'],
    ['runAsUsr', 'did you mean runAsUser?'],
    ['marmalade-factory', 'podgate explain lists them'],
  ])('%s is bad usage', async (typed, advice) => {
    expect(await podgate(folder(), ['explain', typed])).toMatchObject({
      exit: 2,
      stderr: expect.stringContaining(advice),
    });
  });

  it('lists all rules when none is named', async () => {
    const { exit, stdout } = await podgate(folder(), ['explain']);
    expect(exit).toBe(0);
    expect(stdout.match(/^\w+\/\S+/gm)).toEqual(RULES.map(({ id }) => id));
  });
});
