import { describe, expect, it } from 'vitest';
import { has } from '../../support/programs.ts';
import { chart, compared, deployment, helmRelease, scanned, yaml } from './support.ts';

const cue = (pid) => ({
  'web.cue': `package web\n\n_pid: ${pid}\n\n${JSON.stringify(deployment('web', { hostPID: '_pid' }, 'shop')).replace('"_pid"', '_pid')}\n`,
});
const generators = ['web=cue export web.cue --out yaml'];

describe.skipIf(!has('cue'))('a cue generator', () => {
  it('has its output judged', async () => {
    expect(await scanned(cue(true), { generators })).toMatchObject({
      workloads: ['shop/web refused'],
      errors: ['<web>'],
    });
  });

  it.each([
    [false, 'failed'],
    [true, 'passed'],
  ])('runs on the base too, where the field is %s', async (before, result) => {
    expect((await compared(cue(before), cue(true), { generators })).result).toBe(result);
  });

  it('is unchecked with its own error when it fails', async () => {
    const found = await scanned(cue('true & false'), { generators });
    expect(found.result).toBe('unchecked');
    expect(found.reasons).toMatch(/generator web failed: .*conflicting values/);
  });
});

describe('a generator', () => {
  it('may print releases', async () => {
    const found = await scanned(
      { ...chart(), 'release.txt': yaml(helmRelease()) },
      { generators: ['all=cat release.txt'] },
    );
    expect(found.workloads).toEqual(['ops/agent']);
  });

  it.each([
    ['true', /no output/],
    ['sleep 60', /time limit/],
  ])('%s is unchecked', async (command, reason) => {
    expect(
      (await scanned({}, { generators: [`all=${command}`], timeoutSeconds: command === 'true' ? 60 : 0.2 })).reasons,
    ).toMatch(reason);
  });

  it('cannot be named by the repository', async () => {
    await expect(scanned({ '.podgate.yaml': { generators: ['all=true'] } })).rejects.toThrow(/generators/);
  });
});
