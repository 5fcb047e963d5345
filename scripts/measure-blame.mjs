// Measures whether findings sit on the right line: `node scripts/measure-blame.mjs FOLDER...`.
// On a copy of each folder it changes every blamed line, scans again, and sees whether the finding changed.
// It exits 1 if a line is wrongly claimed exact or lies outside its file. `--fixes` counts verified fixes instead.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';

const OUTCOMES = ['exact', 'approximate', 'wrong', 'outside'];

/** Ways to change what a line says and keep it valid: its value, else its key, which a template may write in quotes. */
function mutationsOf(line, field) {
  const [, code, comment] = /^(.*?)(\s+#.*|\r)?$/s.exec(line);
  const swaps = [
    [/\b(?:true|yes|on)\b(?!.*:)/i, 'false'],
    [/\b(?:false|no|off)\b(?!.*:)/i, 'true'],
    [/(?<=[:-]\s+["']?)\d+(?=["']?\s*$)/, (number) => Number(number) + 1],
    [/\b[A-Z][A-Z_]+\b/g, '$&_X'],
    [/(?<=[:-]\s.*)[\w}](?=["']?\s*$)/, '$&x'],
    [/\w(?=["']?\s*:)/, '$&x'],
    [/\w(?=["']?\s*:)/g, '$&x'],
    [`"${field}"`, `"${field}x"`],
  ];
  const changed = swaps.map(([pattern, replacement]) => code.replace(pattern, replacement));
  return [...new Set(changed)].filter((text) => text !== code).map((text) => text + (comment ?? ''));
}

const workloadOf = ({ unit, cluster, kind, namespace, name }) => JSON.stringify([unit, cluster, kind, namespace, name]);
const ownerOf = (finding) => workloadOf({ ...finding, ...finding.workload });
const fieldOf = (finding) => JSON.stringify([ownerOf(finding), finding.rule, finding.field]);

/** A change that breaks the render, or renames the workload or container, proves nothing about the field. */
function hasChanged(finding, report) {
  if (!report.workloads.some((workload) => workloadOf(workload) === ownerOf(finding))) return false;
  const same = report.findings.filter((other) => fieldOf(other) === fieldOf(finding));
  return same.every((other) => other.container === finding.container && other.message !== finding.message);
}

const linesOf = (path) => readFileSync(path, 'utf8').replace(/\n$/, '').split('\n');

function isOutside(root, { file, line }) {
  return !existsSync(join(root, file)) || line < 1 || line > linesOf(join(root, file)).length;
}

/** Gives each of the findings on one line its outcome. */
async function tryLine(scanCopy, root, units, findings) {
  const [{ file, line }] = findings;
  const path = join(root, file);
  if (isOutside(root, findings[0])) return findings.map((finding) => [finding, 'outside']);
  const original = readFileSync(path, 'utf8');
  const lines = linesOf(path);
  let unproven = findings.filter(({ approximate }) => !approximate);
  for (const mutation of mutationsOf(lines[line - 1], findings[0].field.at(-1))) {
    if (unproven.length === 0) break;
    writeFileSync(path, `${lines.with(line - 1, mutation).join('\n')}\n`);
    const report = await scanCopy({ paths: [...new Set(unproven.map(({ unit }) => dirname(units.get(unit).file)))] });
    unproven = unproven.filter((finding) => !hasChanged(finding, report));
  }
  writeFileSync(path, original);
  const outcomeOf = (finding) => (finding.approximate ? 'approximate' : unproven.includes(finding) ? 'wrong' : 'exact');
  return findings.map((finding) => [finding, outcomeOf(finding)]);
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
}

/** An operator's pod may lack a field though its resource has the line that makes the pod. */
function isAbsent({ missing, lacks }) {
  return missing || lacks !== undefined;
}

function share(count, total) {
  return `${count} (${total ? ((100 * count) / total).toFixed(1) : '0.0'}%)`;
}

function printFixShare(name, { workloads, findings }) {
  const errors = grouped(
    findings.filter(({ workload, severity }) => workload && severity === 'error'),
    ownerOf,
  );
  const refused = workloads.filter((workload) => !workload.admitted && errors.has(workloadOf(workload)));
  const having = (test) => {
    const hasEdit = ({ fixes }) => fixes.some((fix) => fix.kind === 'edit' && test(fix));
    return share(refused.filter((workload) => errors.get(workloadOf(workload)).every(hasEdit)).length, refused.length);
  };
  const hardened = having(({ changesBehaviour }) => !changesBehaviour);
  console.log(`${name}: ${refused.length} refused; admitted by edits ${having(() => true)}, by hardening ${hardened}`);
}

/** Returns how many findings are on a wrong line or on none. */
async function measure(scan, folder, scratch, withFixes) {
  const root = join(mkdtempSync(join(scratch, 'copy-')), basename(folder));
  cpSync(folder, root, { recursive: true, verbatimSymlinks: true, filter: (path) => basename(path) !== '.git' });
  // What lies behind a chart's switch is no refused workload, and searching for it would slow every scan.
  if (!existsSync(join(root, '.podgate.yaml'))) writeFileSync(join(root, '.podgate.yaml'), 'features: ignore\n');
  const scanCopy = (more) =>
    scan({ cwd: root, level: 'restricted', fixes: false, cache: join(scratch, 'cache'), ...more });
  const report = await scanCopy({ fixes: withFixes && Infinity });
  if (withFixes) {
    printFixShare(basename(folder), report);
    return 0;
  }
  const units = new Map(report.units.map((unit) => [unit.id, unit]));
  const written = report.findings.filter((one) => one.workload && one.field && !isAbsent(one));
  // Such a finding sits on the dependency's entry, which writes no field.
  const present = written.filter(({ file }) => basename(file) !== 'Chart.yaml');
  const results = [];
  for (const findings of grouped(present, ({ file, line }) => `${file}:${line}`).values()) {
    // A link in the copy may lead out of it, and nothing there may be written to.
    const path = join(root, findings[0].file);
    if (existsSync(path) && !realpathSync(path).startsWith(root)) throw new Error(`${path} leaves the copy`);
    results.push(...(await tryLine(scanCopy, root, units, findings)));
  }
  console.log(`${basename(folder)}: ${report.findings.length} findings, ${present.length} on a present field`);
  for (const [type, own] of grouped(results, ([{ unit }]) => units.get(unit).type)) {
    const counts = OUTCOMES.map((name) => `${name} ${share(own.filter(([, one]) => one === name).length, own.length)}`);
    console.log(`  ${type}: ${counts.join(', ')}`);
  }
  if (written.length > present.length) console.log(`  in packaged dependencies: ${written.length - present.length}`);
  const absent = report.findings.filter(isAbsent);
  const lost = absent.filter((finding) => isOutside(root, finding));
  const vague = absent.filter(({ approximate }) => approximate);
  console.log(`  missing fields: ${absent.length}, approximate ${vague.length}, outside ${lost.length}`);
  results.push(...lost.map((finding) => [finding, 'outside']));
  const faults = results.filter(([, outcome]) => outcome !== 'exact');
  for (const [{ file, line, rule, unit }, outcome] of faults)
    console.log(`    ${outcome}: ${file}:${line} ${rule} in ${unit}`);
  return faults.filter(([, outcome]) => outcome !== 'approximate').length;
}

const { values, positionals } = parseArgs({
  options: { fixes: { type: 'boolean', default: false } },
  allowPositionals: true,
});
if (positionals.length === 0) {
  console.error('usage: node scripts/measure-blame.mjs [--fixes] FOLDER...');
  process.exit(2);
}
const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'podgate-blame-')));
try {
  const bundler = fileURLToPath(new URL('bundle.mjs', import.meta.url));
  execFileSync(process.execPath, [bundler, join(scratch, 'dist'), '--code-only'], { stdio: 'inherit' });
  const { scan } = await import(pathToFileURL(join(scratch, 'dist', 'index.js')));
  for (const folder of positionals) {
    if ((await measure(scan, realpathSync(folder), scratch, values.fixes)) > 0) process.exitCode = 1;
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
