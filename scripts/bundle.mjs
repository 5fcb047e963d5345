// Builds dist/: the CLI, the Action and the library, with their types and the bundled packages' notices.
// `node scripts/bundle.mjs FOLDER` builds elsewhere; `--code-only` leaves out types and notices.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { compiledSchemas } from './compiled-schemas.mjs';

const root = dirname(dirname(fileURLToPath(import.meta.url)));
const args = process.argv.slice(2);
const outdir = resolve(args.find((arg) => !arg.startsWith('--')) ?? join(root, 'dist'));
const entries = { cli: 'src/cli/main.ts', action: 'src/action/main.ts', index: 'src/index.ts' };

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(root, folder, 'package.json'), 'utf8'));
  const file = readdirSync(join(root, folder)).find((entry) => /^licen[sc]e/i.test(entry));
  const text = file
    ? readFileSync(join(root, folder, file), 'utf8')
        .replaceAll('\r', '')
        .trim()
    : '';
  return `${name} ${version} (${license})\n\n${text}\n`;
}

function writeNotices(inputs) {
  const folders = inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []);
  const notices = [...new Set(folders)].sort().map(noticeOf);
  writeFileSync(join(outdir, 'NOTICES.txt'), notices.join(`\n${'-'.repeat(80)}\n\n`));
}

/** Keeps only the declarations that the library's entry reaches. */
function writeTypes() {
  const types = join(outdir, 'types');
  const flags = ['--noEmit', 'false', '--declaration', '--emitDeclarationOnly', '--rootDir', 'src', '--outDir', types];
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', ...flags], { cwd: root, stdio: 'inherit' });
  const reached = new Map();
  const visit = (file) => {
    if (reached.has(file)) return;
    const text = readFileSync(file, 'utf8').replace(/(['"]\.[^'"]*)\.ts(['"])/g, '$1.js$2');
    reached.set(file, text);
    for (const [, path] of text.matchAll(/['"](\.[^'"]*)\.js['"]/g)) visit(join(dirname(file), `${path}.d.ts`));
  };
  visit(join(types, 'index.d.ts'));
  for (const entry of readdirSync(types, { recursive: true }).sort().reverse()) {
    const path = join(types, entry);
    if (reached.has(path)) writeFileSync(path, reached.get(path));
    else if (entry.endsWith('.ts') || readdirSync(path).length === 0) rmSync(path, { recursive: true });
  }
}

rmSync(outdir, { recursive: true, force: true });
const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: entries,
  outdir,
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  minify: true,
  // The build for Node reads process.env for every token, and prints them all if LOG_TOKENS is set.
  alias: { yaml: './node_modules/yaml/browser/index.js' },
  // CommonJS has no `import.meta`, which a package under @actions/cache reads.
  define: { 'import.meta.url': 'bundleUrl' },
  banner: { js: "'use strict'; const bundleUrl = require('node:url').pathToFileURL(__filename).href;" },
  legalComments: 'none',
  metafile: true,
  plugins: [compiledSchemas],
});
writeFileSync(join(outdir, 'package.json'), '{ "type": "commonjs" }\n');
if (!args.includes('--code-only')) {
  writeNotices(Object.keys(metafile.inputs));
  writeTypes();
}
