// Runs podgate beside trivy and the plain renderers, in CPU time with child processes included.
//   node scripts/benchmark.mjs [--runs N] [--cli FILE] [--no-trivy] [one | manifests | pull-request | scale | FOLDER]...
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { cpuOnce, median, peakMebibytes, REPORT_MEMORY } from './benchmark/measure.mjs';
import { commitFiles, fleet, manifests, units } from './benchmark/repositories.mjs';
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
function podgate(root, flags, { cache, count = runs, node = [] } = {}) {
  const output = join(fresh(), 'report.json');
  const command = () => [
    process.execPath,
    ...node,
    cli,
    'scan',
    '--format=json',
    `--output=${output}`,
    `--cache-dir=${cache ?? fresh()}`,
    ...flags,
  ];
  const result = median(count, () => cpuOnce(root, command()));
  return { ...result, report: JSON.parse(readFileSync(output, 'utf8')) };
}

function besideTrivy(root, ours) {
  if (values['no-trivy'] || !findOnPath('trivy')) return;
  const theirs = median(Math.min(runs, 3), () => cpuOnce(root, [...TRIVY.split(' '), `--cache-dir=${fresh()}`, '.']));
  if (theirs.status !== 0) throw new Error(`trivy failed: ${theirs.stderr.slice(-500)}`);
  show('trivy', theirs, `${times(theirs, ours)} times podgate's`);
}

function generated(count) {
  const root = commitFiles(fresh(), manifests(count));
  const full = podgate(root, []);
  show('podgate', full, `${full.report.summary.refused} refused, with fixes`);
  show('podgate --no-fixes', podgate(root, ['--no-fixes']));
  besideTrivy(root, full);
}

function pullRequest() {
  const root = commitFiles(commitFiles(fresh(), units(1000)), [['charts/c7/values.yaml', 'hostPID: true\n']]);
  const cache = fresh();
  const full = podgate(root, ['--no-fixes'], { count: 1 });
  const cold = podgate(root, ['--base=HEAD~1'], { cache, count: 1 });
  const warm = podgate(root, ['--base=HEAD~1'], { cache });
  show('full scan, no fixes, empty cache', full, `${full.report.summary.units} units`);
  show('pull request, empty cache', cold, `${times(cold, full)} times the full scan`);
  show('pull request, warm cache', warm, `${times(full, warm)} times faster; ${warm.report.summary.errors} new error`);
}

function scale() {
  const [tenth, whole] = [10_000, 100_000].map((count) =>
    podgate(commitFiles(fresh(), fleet(count)), ['--cluster=openshift@4.16'], { count: 1, node: [REPORT_MEMORY] }),
  );
  show('10,000 workloads, 100 bindings', tenth, `${peakMebibytes(tenth)} MiB`);
  show(
    '100,000 workloads, 1,000 bindings',
    whole,
    `${peakMebibytes(whole)} MiB; ${times(whole, tenth)} times the tenth; ${whole.report.summary.refused} refused`,
  );
}

function folder(root) {
  const lean = podgate(root, ['--no-variants', '--no-fixes']);
  const foldersOf = (type) =>
    lean.report.units.filter((unit) => unit.type === type).map(({ file }) => `./${dirname(file)}`);
  // Plain kustomize would download remote bases.
  const remote = new Set(
    lean.report.units.filter(({ status }) => status === 'unchecked').map(({ file }) => `./${dirname(file)}`),
  );
  const loop = (command, folders) =>
    median(runs, () =>
      cpuOnce(root, ['bash', '-c', `for f; do ${command} "$f"; done 2>/dev/null`, 'loop', ...folders]),
    );
  show('podgate --no-variants --no-fixes', lean, `${lean.report.summary.workloads} workloads`);
  for (const [command, folders] of [
    ['helm template', foldersOf('chart')],
    ['kustomize build', foldersOf('kustomization').filter((one) => !remote.has(one))],
  ]) {
    const plain = folders.length > 0 && loop(command, folders);
    if (plain) show(`${command}, ${folders.length} times`, plain, `podgate takes ${times(lean, plain)} times this`);
  }
  show('the same podgate at --level restricted', podgate(root, ['--no-variants', '--no-fixes', '--level=restricted']));
  const cache = fresh();
  const full = podgate(root, [], { cache, count: 1 });
  show('podgate, every feature on', full, `${full.report.summary.workloads} workloads`);
  show('the same with a warm cache', podgate(root, [], { cache }));
  besideTrivy(root, lean);
}

const SCENARIOS = { one: () => generated(1), manifests: () => generated(300), 'pull-request': pullRequest, scale };
try {
  for (const name of positionals.length > 0 ? positionals : Object.keys(SCENARIOS)) {
    console.log(basename(resolve(name)));
    if (Object.hasOwn(SCENARIOS, name)) SCENARIOS[name]();
    else folder(resolve(name));
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
