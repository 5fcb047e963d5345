// Decides the configuration and the workflows that a repository starts with.

import { join } from 'node:path';
import { groupBy, unique, uniqueBy } from '../base/collections.ts';
import { messageOf, UsageError } from '../base/errors.ts';
import { counted } from '../base/words.ts';
import { LAST_WITH_PSP, NEWEST_KUBERNETES, parsePlatform } from '../cluster/platform.ts';
import { CONFIG_FILE } from '../config/config.ts';
import { evidentPlatform } from '../config/evident-platform.ts';
import type { ScanOptions } from '../config/options.ts';
import { openRepository, type Repository } from '../host/repository.ts';
import { writeIfAbsent } from '../host/write.ts';
import type { Report } from '../report/report.ts';
import { unknownSettings } from '../report/unknown-settings.ts';
import { addonReader } from '../scan/admit/cluster.ts';
import { kyvernoPolicies } from '../scan/admit/own-policies.ts';
import { redact } from '../scan/redact/redact.ts';
import { resultOf, runScan } from '../scan/scan.ts';
import { openScan } from '../scan/settings/settings.ts';
import type { RenderedUnit } from '../sources/rendered-unit.ts';
import { folderOf } from '../tree/paths.ts';
import { peekText } from '../tree/tree.ts';
import { settingsOf } from '../workloads/addons/addon.ts';
import { toInline } from '../yaml/write.ts';
import { auditWorkflow, pullRequestWorkflow } from './init-workflows.ts';

const WORKFLOW_FILE = '.github/workflows/podgate.yml';
const AUDIT_FILE = '.github/workflows/podgate-audit.yml';
const MAX_LISTED = 20;

export interface InitOptions extends ScanOptions {
  /** Also write a workflow for a weekly audit. */
  audit?: boolean;
}

/** A value without which a chart cannot be rendered. */
export interface LackingValue {
  unit: string;
  key: string;
}

export interface InitResult {
  written: string[];
  /** They existed, and were left as they are. */
  kept: string[];
  lacking: LackingValue[];
  /** The repository has remote sources. */
  needsFetch: boolean;
  report: Report;
}

function guessCluster({ tree }: Repository): { cluster: string; why: string } {
  const evident = evidentPlatform(tree, () => false);
  if (evident)
    return { cluster: parsePlatform(evident.cluster).label, why: `${scalar(evident.why).replace(/^"|"$/g, '')}.` };
  const holdsPsp = (file: string): boolean =>
    /\.ya?ml$/.test(file) && !file.includes('templates/') && /^kind: *PodSecurityPolicy\b/m.test(peekText(tree, file));
  if (tree.files().some(holdsPsp))
    return { cluster: `kubernetes@1.${LAST_WITH_PSP}`, why: 'The repository holds a PodSecurityPolicy.' };
  return { cluster: `kubernetes@1.${NEWEST_KUBERNETES}`, why: 'Nothing in the repository names a platform.' };
}

/** A name as one YAML scalar that is safe inside a comment. */
function scalar(text: string): string {
  return /^[\w./-]+$/.test(text) ? toInline(text) : JSON.stringify(text).replace(/[\u0085\u2028\u2029]/g, ' ');
}

function uncheckedSection({ unchecked }: Report, units: RenderedUnit[]): string[] {
  const byId = new Map(units.map((unit) => [unit.id, unit]));
  // The workflows allow downloads, so what lacks only those needs nothing here.
  const patterns = unchecked
    .filter(({ code }) => code !== 'needs-fetch')
    .map(({ unit: id, file, reason }) => {
      const unit = byId.get(id);
      return {
        reason,
        pattern:
          unit?.type === 'release'
            ? redact(unit.definition.id)
            : unit && unit.type !== 'manifest' && folderOf(unit.place().file) !== '.'
              ? folderOf(unit.place().file)
              : file,
      };
    });
  const groups = [...groupBy(patterns, ({ pattern }) => pattern)];
  const entries = groups
    .slice(0, MAX_LISTED)
    .map(
      ([pattern, [{ reason }]]) => `#   - ${scalar(pattern)}  # ${reason.replace(/[\p{Cc}\s]+/gu, ' ').slice(0, 100)}`,
    );
  if (groups.length === 0)
    return ['# Files, folders and releases that are not scanned.', '# exclude:', '#   - test/fixtures'];
  return [
    `# ${counted(groups.length, 'item')} cannot be checked yet, which fails a full scan. Mend or exclude them,`,
    '# or let them be warnings:',
    '# unchecked: warning',
    '# exclude:',
    ...entries,
  ];
}

/** A stub for each add-on setting that findings depend on, with the value that upstream ships. */
function addonSection({ findings }: Report): string[] {
  const stubs = unknownSettings(findings, 1).map(({ setting, about, findings: own }) => {
    const [, name = '', ...rest] = setting.split('.');
    const addon = addonReader().addons.find((one) => one.name === name);
    const key = rest.join('.');
    const fallback = (addon && settingsOf(addon)[key]?.fallback) ?? '';
    return { name, line: `#     ${key}: ${toInline(fallback)}  # ${about}; settles ${counted(own.length, 'finding')}` };
  });
  const lines = [...groupBy(stubs, ({ name }) => name)].flatMap(([name, own]) => [
    `#   ${name}:`,
    ...own.map(({ line }) => line),
  ]);
  return lines.length > 0
    ? [
        '# Some warnings depend on how these are installed. The values shown are their defaults: put in yours.',
        '# addons:',
        ...lines,
        '',
      ]
    : [];
}

function lackingValues(units: RenderedUnit[]): LackingValue[] {
  const all = units.flatMap(({ id, output }) =>
    output.problems.flatMap(({ missingKey }) => (missingKey ? { unit: id, key: missingKey } : [])),
  );
  return uniqueBy(all, ({ unit, key }) => `${unit} ${key}`);
}

function configText(
  clusters: readonly string[],
  why: string,
  report: Report,
  units: RenderedUnit[],
  lacking: readonly LackingValue[],
  level: string | undefined,
): string {
  const charts = unique(report.units.filter(({ type }) => type === 'chart').map(({ file }) => folderOf(file)));
  return [
    '# podgate: docs/configuration.md describes every key.',
    'version: 1',
    '',
    `# ${why} Set the version that your cluster runs.`,
    ...(clusters.length > 1
      ? ['clusters:', ...clusters.map((one) => `  - { name: ${one}, cluster: ${one} }`)]
      : [`cluster: ${clusters[0]}`]),
    '',
    '# The level for namespaces with no pod-security.kubernetes.io/enforce label.',
    level ? `level: ${level}` : '# level: restricted',
    '',
    '# Namespaces, grants and policies that live only in the cluster; podgate snapshot writes the file.',
    '# state: [cluster-state.yaml]',
    '',
    '# How charts are deployed. Any other chart is judged with its defaults and each of its values files.',
    '# charts:',
    ...(charts.length > 0 ? charts.slice(0, 3) : ['charts/app']).map(
      (path) => `#   - { path: ${scalar(path)}, namespace: default, values: [] }`,
    ),
    '',
    ...lacking
      .slice(0, MAX_LISTED)
      .map(({ unit, key }) => `# ${scalar(unit)} does not render without the value ${scalar(key)}.`),
    ...(lacking.length > 0 ? ['# Set such a value in a file, and name that file under charts.', ''] : []),
    ...addonSection(report),
    ...uncheckedSection(report, units),
    '',
    '# Findings that do not fail the gate.',
    '# waivers:',
    '#   - { rule: psa/hostPorts, workload: DaemonSet/ops/agent, reason: Serves node DNS. }',
    '',
  ].join('\n');
}

/** Writes a commented configuration and workflows that fit the repository. It overwrites nothing. */
export async function init({ audit, ...options }: InitOptions = {}): Promise<InitResult> {
  const repository = await openRepository(options.cwd ?? process.cwd());
  const { root } = repository;
  const given = unique(options.clusters ?? []);
  const guess = given.length > 0 ? undefined : guessCluster(repository);
  const clusters = guess ? [guess.cluster] : given;
  const isConfigured = repository.tree.list('.').includes(CONFIG_FILE);
  const scan = await runScan(
    await openScan({
      ...options,
      cwd: root,
      clusters: isConfigured && guess ? undefined : clusters,
      fixes: false,
    }),
  );
  const { report } = await resultOf(scan);
  const units = scan.head.flatMap((one) => one.units);
  const needsFetch = scan.input.tools.fetcher.wasAsked;
  const needsKyverno = scan.head.some(({ admission }) => kyvernoPolicies(admission.state.all('object')).length > 0);
  const needs = { needsFetch, needsKyverno };
  const lacking = redact(lackingValues(units), scan.head);
  const files = {
    [CONFIG_FILE]: configText(
      clusters,
      guess?.why ?? 'As given to podgate init.',
      report,
      units,
      lacking,
      options.level,
    ),
    [WORKFLOW_FILE]: pullRequestWorkflow(needs),
    ...(audit && { [AUDIT_FILE]: auditWorkflow(needs) }),
  };
  const result: InitResult = { written: [], kept: [], lacking, needsFetch, report };
  for (const [file, text] of Object.entries(files)) {
    try {
      result[writeIfAbsent(join(root, file), text) ? 'written' : 'kept'].push(file);
    } catch (error) {
      const done = result.written.length > 0 ? `; wrote only ${result.written.join(' and ')}` : '';
      throw new UsageError(`cannot write ${file}: ${messageOf(error).replace(/^E[A-Z]+: ([^,]+),.*/s, '$1')}${done}`);
    }
  }
  return result;
}
