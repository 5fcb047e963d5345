// Builds dist/: the CLI, the Action and the library, with their types and the bundled packages' notices.
// `node scripts/bundle.mjs FOLDER` builds elsewhere; `--code-only` leaves out types and notices.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, transform } from 'esbuild';
import { compiledSchemas } from './compiled-schemas.mjs';

const root = dirname(dirname(fileURLToPath(import.meta.url)));
const args = process.argv.slice(2);
const outdir = resolve(args.find((arg) => !arg.startsWith('--')) ?? join(root, 'dist'));
const entries = { 'cli-main': 'src/cli/main.ts', action: 'src/action/main.ts', index: 'src/index.ts' };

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

/**
 * On Node 20 each `{ ...a, b }` gets a hidden class of its own, which slows whatever reads it, so spreads are compiled
 * to calls. esbuild's own helpers copy property descriptors, at a fifteenth of a scan's time; these copy values, and
 * so would lose a getter in such a literal. The Action's HTTP packages therefore keep esbuild's.
 */
function withQuickSpreads(code) {
  const helpers = /^var __spreadValues = .*?^var __spreadProps = [^\n]*/ms;
  if (!helpers.test(code)) throw new Error("esbuild's spread helpers have changed");
  return code.replace(
    helpers,
    `var __spreadValues = (to, from) => {
      if (from == null || !Object.hasOwn(from, '__proto__')) return Object.assign(to, from);
      for (const key of Object.keys(from)) __defNormalProp(to, key, from[key]);
      return to;
    };
    var __spreadProps = __spreadValues;`,
  );
}

/** CommonJS has no `import.meta`, which a package under @actions/cache reads. */
function withOwnUrl(code) {
  const url = "const bundleUrl = require('node:url').pathToFileURL(module.filename).href;";
  return `${url}\n${code.replaceAll('import.meta.url', 'bundleUrl')}`;
}

/** esbuild leaves patterns as they are, and one wide character doubles the size of the whole source in memory. */
function asAscii(code) {
  return code.replace(/[\u0080-\uffff]/g, (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** esbuild loads every module of Node's at the start. Only downloads and archives need these, so they wait for their importer. */
const lazyBuiltins = {
  name: 'lazy-builtins',
  setup(plugin) {
    const namespace = 'lazy-builtin';
    plugin.onResolve(
      { filter: /^(?:node:)?(?:tls|zlib|assert|https?|net|url|events|querystring|timers\/promises)$/ },
      ({ path, kind }) => (kind === 'import-statement' ? { path, namespace } : undefined),
    );
    plugin.onLoad({ filter: /./, namespace }, ({ path }) => ({ contents: `module.exports = require('${path}');` }));
  },
};

rmSync(outdir, { recursive: true, force: true });
// One file for each entry: calls between chunks would go through getters. What is imported lazily still runs lazily.
const { metafile, outputFiles } = await build({
  absWorkingDir: root,
  entryPoints: entries,
  outdir,
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'esm',
  // The build for Node reads process.env for every token, and prints them all if LOG_TOKENS is set.
  alias: { yaml: './node_modules/yaml/browser/index.js' },
  supported: { 'object-rest-spread': false },
  legalComments: 'none',
  metafile: true,
  plugins: [compiledSchemas, lazyBuiltins],
  write: false,
});
// Node loads CommonJS a tenth of a small scan sooner.
const toCommonJs = {
  format: 'cjs',
  platform: 'node',
  target: 'node20',
  minify: true,
  supported: { 'dynamic-import': false },
};
mkdirSync(outdir, { recursive: true });
writeFileSync(join(outdir, 'package.json'), '{ "type": "commonjs" }\n');
for (const { path, text } of outputFiles) {
  const { code } = await transform(path.endsWith('action.js') ? withOwnUrl(text) : withQuickSpreads(text), toCommonJs);
  writeFileSync(path, asAscii(code));
}
const main = readFileSync(join(outdir, 'cli-main.js'));
await build({
  ...toCommonJs,
  absWorkingDir: root,
  entryPoints: { cli: 'src/cli/start.ts' },
  outdir,
  bundle: true,
  define: { BUNDLE_HASH: JSON.stringify(createHash('sha256').update(main).digest('hex').slice(0, 16)) },
});
if (!args.includes('--code-only')) {
  writeNotices(Object.keys(metafile.inputs));
  writeTypes();
}
