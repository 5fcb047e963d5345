import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { fenced, fillRegions, table } from '../../scripts/docs/markdown.mjs';
import { rulesPage } from '../../scripts/docs/rules.mjs';
import { RULES } from '../../src/findings/rules.ts';
import { folder } from '../support/repo.ts';

const docs = (...args) => spawnSync(process.execPath, ['scripts/docs.mjs', ...args], { encoding: 'utf8' });

describe('generated docs', () => {
  it('fills every kind of region, and --check tells stale from fresh', () => {
    const regions = ['inputs', 'outputs', 'config', 'profiles', 'limits', 'flags'];
    const stale = `Before.\n${regions.map((name) => `<!-- ${name} -->\nold\n<!-- /${name} -->\n`).join('')}<!-- run: explain hostPorts -->\n<!-- /run -->\nAfter.\n`;
    const page = join(folder({ 'page.md': stale }), 'page.md');
    expect(docs('--check', page)).toMatchObject({ status: 1, stderr: expect.stringContaining('is stale') });
    expect(readFileSync(page, 'utf8')).toBe(stale);
    expect(docs(page).status).toBe(0);
    const filled = readFileSync(page, 'utf8');
    for (const sample of [
      '`sarif-file`',
      '`report-file`',
      '`waivers[].expires`',
      '`openshift`',
      ' MiB',
      '```text\npsa/hostPorts',
    ])
      expect(filled).toContain(sample);
    expect(filled.match(/^\| `--no-variants`/gm)).toHaveLength(1);
    expect(filled).toMatch(/^Before\.\n(?!.*\nold\n).*\nAfter\.\n$/s);
    expect(docs('--check', page).status).toBe(0);
  });

  it('refuses a region that is never closed', () => {
    const regions = { run: () => 'new' };
    expect(() => fillRegions('<!-- run: a -->\nProse.\n', regions, 'page')).toThrow('never closed');
    expect(() => fillRegions('<!-- run: a -->\nProse.\n<!-- run: b -->\n<!-- /run -->\n', regions, 'page')).toThrow(
      'never closed',
    );
  });

  it('keeps markup in a cell or an output from breaking out', () => {
    expect(table(['a'], [['`x|*` <b> *']])).toContain('| `x\\|*` \\<b> \\* |');
    expect(fenced('```\n')).toBe('````text\n```\n````');
  });

  it('has every rule in the reference once', () => {
    const ids = rulesPage(RULES).match(/(?<=\| `)\w+\/[\w-]+(?=` \|)/g);
    expect(ids.sort()).toEqual(RULES.map(({ id }) => id).sort());
  });
});
