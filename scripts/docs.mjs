// Writes docs/rules.md, and fills the marked regions of README.md and the other pages from the code that they describe.
// `--check` writes nothing, and fails if a page is stale. `node scripts/docs.mjs PAGE...` keeps to those pages.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, relative, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { parse } from 'yaml';
import { compiledSchemas } from './compiled-schemas.mjs';
import { fenced, fillRegions, splitArguments } from './docs/markdown.mjs';
import { rulesPage } from './docs/rules.mjs';
import { actionTable, configTable, flagTable, limitsTable, profilesTable } from './docs/tables.mjs';

const root = dirname(dirname(fileURLToPath(import.meta.url)));
const RULES_PAGE = join(root, 'docs', 'rules.md');
const MODULES = ['cli/commands', 'cluster/openshift', 'cluster/profiles', 'findings/rules', 'base/limits'];

async function loadSource(scratch) {
  const outfile = join(scratch, 'source.mjs');
  const contents = MODULES.map((module) => `export * from './src/${module}.ts';`).join('\n');
  await build({
    stdin: { contents, resolveDir: root },
    outfile,
    bundle: true,
    platform: 'node',
    format: 'esm',
    plugins: [compiledSchemas],
    banner: { js: 'import{createRequire as __cr}from"node:module";const require=__cr(import.meta.url);' },
  });
  return import(pathToFileURL(outfile));
}

/** What today's source prints. `ARGS < FILE` pipes a file in. */
function realOutput(scratch, command) {
  const dist = join(scratch, 'dist');
  if (!existsSync(dist)) execFileSync(process.execPath, [join(root, 'scripts', 'bundle.mjs'), dist, '--code-only']);
  const words = splitArguments(command);
  const input = words.at(-2) === '<' ? readFileSync(resolve(root, words.splice(-2)[1])) : '';
  const PATH = [process.env.PATH, join(root, '.tools', 'bin')].join(delimiter);
  const env = { ...process.env, PATH, NO_COLOR: '1', PODGATE_CACHE_DIR: join(scratch, 'cache') };
  const options = { cwd: root, env, input, encoding: 'utf8' };
  const { stdout, stderr } = spawnSync(process.execPath, [join(dist, 'cli.js'), ...words], options);
  if (!stdout) throw new Error(`podgate ${command} printed nothing: ${stderr.trim()}`);
  return fenced(stdout);
}

function regionsOf(source, scratch) {
  const read = (file) => readFileSync(join(root, file), 'utf8');
  return {
    inputs: () => actionTable('Input', parse(read('action.yml')).inputs),
    outputs: () => actionTable('Output', parse(read('action.yml')).outputs),
    config: () => configTable(JSON.parse(read('schemas/config.schema.json'))),
    profiles: () => profilesTable(source),
    limits: () => limitsTable(source),
    flags: () => flagTable(source.COMMANDS),
    run: (command) => realOutput(scratch, command),
  };
}

function allPages() {
  const docs = readdirSync(join(root, 'docs'), { recursive: true }).filter((name) => name.endsWith('.md'));
  const written = ['README.md', ...docs.map((name) => join('docs', name))].map((page) => join(root, page));
  return [...new Set([RULES_PAGE, ...written.filter(existsSync)])];
}

const args = process.argv.slice(2);
const named = args.filter((arg) => arg !== '--check').map((page) => resolve(page));
const scratch = mkdtempSync(join(tmpdir(), 'podgate-docs-'));
try {
  const source = await loadSource(scratch);
  const regions = regionsOf(source, scratch);
  for (const page of named.length > 0 ? named : allPages()) {
    const name = relative(process.cwd(), page);
    const before = page === RULES_PAGE && !existsSync(page) ? '' : readFileSync(page, 'utf8').replaceAll('\r\n', '\n');
    const after = page === RULES_PAGE ? rulesPage(source.RULES) : fillRegions(before, regions, name);
    if (after === before) continue;
    if (args.includes('--check')) {
      console.error(`${name} is stale; run node scripts/docs.mjs`);
      process.exitCode = 1;
    } else {
      writeFileSync(page, after);
      console.log(`wrote ${name}`);
    }
  }
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
