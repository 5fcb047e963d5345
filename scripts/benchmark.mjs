// Runs podgate beside trivy and the plain renderers, in CPU time with child processes included.
//   node scripts/benchmark.mjs [--runs N] [--cli FILE] [--no-trivy] [one | manifests | pull-request | growth | fixes | scale | FOLDER[:PATH]]...
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { cpuOnce, medians, peakMebibytes, REPORT_MEMORY } from './benchmark/measure.mjs';
import { commitFiles, fleet, manifests, SHAPES, units } from './benchmark/repositories.mjs';
import { findOnPath } from './tools/path.mjs';

const options = { runs: { type: 'string', default: '3' }, cli: { type: 'string' }, 'no-trivy': { type: 'boolean' } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const runs = Number(values.runs);
const cli = resolve(values.cli ?? fileURLToPath(new URL('../dist/cli.js', import.meta.url)));
const scratch = mkdtempSync(join(tmpdir(), 'podgate-benchmark-'));
const fresh = () => mkdtempSync(join(scratch, 'run-'));
const TRIVY =
  'trivy config --skip-check-update --skip-version-check --disable-telemetry --misconfig-scanners kubernetes,helm';

function show(label, { seconds }, remark = '') {
  console.log(`  ${label.padEnd(44)}${seconds.toFixed(2).padStart(7)} s  ${remark}`.trimEnd());
}

const times = (slow, fast) => (slow.seconds / fast.seconds).toFixed(slow.seconds > 10 * fast.seconds ? 0 : 2);

/** Each run has an empty cache unless `cache` names one. It must end in a report, or its time means nothing. */
function podgate(root, flags, { cache, node = [] } = {}) {
  return () => {
    const output = join(fresh(), 'report.json');
    const own = ['scan', '--format=json', `--output=${output}`, `--cache-dir=${cache ?? fresh()}`, ...flags];
    const result = cpuOnce(root, [process.execPath, ...node, cli, ...own]);
    return { ...result, report: JSON.parse(readFileSync(output, 'utf8')) };
  };
}

function trivy(root) {
  if (values['no-trivy'] || !findOnPath('trivy')) return undefined;
  return () => {
    const result = cpuOnce(root, [...TRIVY.split(' '), `--cache-dir=${fresh()}`, '.']);
    if (result.status !== 0) throw new Error(`trivy failed: ${result.stderr.slice(-500)}`);
    return result;
  };
}

function generated(count) {
  const root = commitFiles(fresh(), manifests(count));
  const [full, lean, theirs] = medians(runs, [podgate(root, []), podgate(root, ['--no-fixes']), trivy(root)]);
  const lead = (ours) => (theirs ? `${times(theirs, ours)} times faster than trivy` : '');
  show(`podgate, ${full.report.summary.refused} refused, with fixes`, full, lead(full));
  show('the same with --no-fixes', lean, lead(lean));
  if (theirs) show('trivy', theirs);
}

function pullRequest() {
  const root = commitFiles(commitFiles(fresh(), units(1000)), [['charts/c7/values.yaml', 'hostPID: true\n']]);
  const full = podgate(root, ['--no-fixes'])();
  const [changed] = medians(runs, [podgate(root, ['--base=HEAD~1', '--changed-only'])]);
  show('full scan, no fixes', full, `${full.report.summary.units} units`);
  show(
    '--changed-only, with fixes',
    changed,
    `${times(full, changed)} times faster; ${changed.report.summary.errors} new error`,
  );
}

function growth() {
  for (const [name, filesOf] of Object.entries(SHAPES)) {
    const [usual, large] = (name === 'waivers' ? [3000, 30_000] : [100, 1000]).map((count) => {
      const root = commitFiles(fresh(), filesOf(count));
      return { count, ...podgate(root, [])(), lean: podgate(root, ['--no-fixes'])() };
    });
    show(`${usual.count} ${name}`, usual, `${times(usual, usual.lean)} times --no-fixes`);
    show(
      `${large.count} ${name}`,
      large,
      `${times(large, large.lean)} times --no-fixes; ${times(large, usual)} times the tenth`,
    );
  }
}

/** The flag for a configuration of this text. */
function configured(text) {
  const file = join(fresh(), 'podgate.yaml');
  writeFileSync(file, text);
  return `--config=${file}`;
}

function allFixes() {
  for (const cluster of ['kubernetes', 'openshift@4.16']) {
    const root = commitFiles(fresh(), fleet(10_000));
    const scanWith = (flag) => podgate(root, [`--cluster=${cluster}`, flag]);
    const [all, none] = medians(runs, [scanWith(configured('fixes: true')), scanWith('--no-fixes')]);
    show(`${all.report.summary.refused} fixes on ${cluster}`, all, `${times(all, none)} times --no-fixes`);
  }
}

function scale() {
  const [tenth, whole] = [10_000, 100_000].map((count) =>
    podgate(commitFiles(fresh(), fleet(count)), ['--cluster=openshift@4.16'], { node: [REPORT_MEMORY] })(),
  );
  show('10,000 workloads, 100 bindings', tenth, `${peakMebibytes(tenth)} MiB`);
  show(
    '100,000 workloads, 1,000 bindings',
    whole,
    `${peakMebibytes(whole)} MiB; ${times(whole, tenth)} times the tenth; ${whole.report.summary.refused} refused`,
  );
}

function folder(root) {
  const flags = ['--no-variants', '--no-fixes'];
  const { report } = podgate(root, flags)();
  const foldersOf = (wanted) => report.units.filter(wanted).map(({ file }) => `./${dirname(file)}`);
  const renderers = [
    ['helm template', foldersOf(({ type }) => type === 'chart')],
    // Plain kustomize would download remote bases.
    ['kustomize build', foldersOf(({ type, status }) => type === 'kustomization' && status !== 'unchecked')],
  ].filter(([, folders]) => folders.length > 0);
  const loop =
    ([command, folders]) =>
    () =>
      cpuOnce(root, ['bash', '-c', `for f; do ${command} "$f"; done 2>/dev/null`, 'loop', ...folders]);
  const [lean, usual, full, theirs, ...plain] = medians(runs, [
    podgate(root, flags),
    podgate(root, [configured('features: ignore')]),
    podgate(root, []),
    trivy(root),
    ...renderers.map(loop),
  ]);
  show('podgate --no-variants --no-fixes', lean, `${report.summary.workloads} workloads`);
  for (const [index, [command, folders]] of renderers.entries())
    show(`${command}, ${folders.length} times`, plain[index], `podgate takes ${times(lean, plain[index])} times this`);
  show('podgate with features: ignore', usual, `${usual.report.summary.workloads} workloads`);
  show('podgate', full);
  if (theirs) show('trivy', theirs, `${times(theirs, usual)} times podgate's with features: ignore`);
}

function part(root, path) {
  const [whole, own] = [[], [path]].map((paths) => podgate(root, paths)());
  show('the whole repository', whole, `${whole.report.summary.units} units`);
  show(path, own, `${own.report.summary.units} units; ${times(whole, own)} times faster`);
}

const SCENARIOS = {
  one: () => generated(1),
  manifests: () => generated(300),
  'pull-request': pullRequest,
  growth,
  fixes: allFixes,
  scale,
};
try {
  for (const name of positionals.length > 0 ? positionals : Object.keys(SCENARIOS)) {
    console.log(basename(resolve(name)));
    if (Object.hasOwn(SCENARIOS, name)) SCENARIOS[name]();
    else if (existsSync(name)) folder(resolve(name));
    else part(...name.split(/:(?=[^:]*$)/));
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
