// Each folder here is a repository, and NAME.out is all that `podgate` prints for it. `vitest run golden -u` rewrites those.
// A line `# podgate: ARGUMENTS` in any file replaces `scan`. A folder with base/ and head/ is a pull request.
import { cpSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { commit, git, podgate, repository } from '../../support/repo.ts';

const HERE = import.meta.dirname;
const FORMATS = ['text', 'markdown', 'json', 'sarif'];

function argumentsOf(source) {
  const files = readdirSync(source, { recursive: true }).map((file) => join(source, file));
  const texts = files.filter((file) => statSync(file).isFile()).map((file) => readFileSync(file, 'utf8'));
  return /^# podgate: (.+)/m.exec(texts.join('\n'))?.[1].split(' ') ?? ['scan'];
}

function layOut(source) {
  const root = repository();
  const isChange = existsSync(join(source, 'head'));
  for (const side of isChange ? ['base', 'head'] : ['.']) {
    cpSync(join(source, side), root, { recursive: true });
    commit(root, {});
  }
  return { root, base: isChange ? git(root, 'rev-parse', 'HEAD~1') : undefined };
}

/** The whole rule table is the same in every file, so only the rules that were broken stay. */
function withBrokenRulesOnly(sarif) {
  const log = JSON.parse(sarif);
  const [{ tool, results }] = log.runs;
  tool.driver.rules = tool.driver.rules.filter(({ id }) => results.some(({ ruleId }) => ruleId === id));
  for (const result of results) result.ruleIndex = tool.driver.rules.findIndex(({ id }) => id === result.ruleId);
  return `${JSON.stringify(log).replaceAll('{"ruleId"', '\n{"ruleId"')}\n`;
}

const cases = readdirSync(HERE).filter((name) => statSync(join(HERE, name)).isDirectory());

it.each(cases)('prints %s as recorded', async (name) => {
  const source = join(HERE, name);
  const { root, base } = layOut(source);
  const args = [...argumentsOf(source), ...(base ? ['--base', base] : [])];
  let printed = '';
  for (const format of FORMATS) {
    const { exit, stdout, stderr } = await podgate(root, [...args, '--format', format]);
    printed += `===== ${format}: exit ${exit}\n${format === 'sarif' ? withBrokenRulesOnly(stdout) : stdout}${stderr}`;
  }
  const steady = base ? printed.replaceAll(base, 'BASE').replaceAll(base.slice(0, 7), 'BASE') : printed;
  await expect(steady).toMatchFileSnapshot(`${source}.out`);
});
