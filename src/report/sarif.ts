// Writes the report as SARIF.

import type { Rule } from '../admission/rule.ts';
import { groupBy, unique, uniqueBy } from '../base/collections.ts';
import type { Place } from '../base/origin.ts';
import { shortened } from '../base/words.ts';
import { workloadId } from './groups.ts';
import { prose } from './markdown/escape.ts';
import type { Finding, Fix, Replacement, Report, Severity, Unchecked } from './report.ts';

const SCHEMA = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';
const LEVELS: Record<Severity, string> = { error: 'error', warning: 'warning', notice: 'note' };
// Code scanning refuses a file that goes past these.
const MAX_RESULTS = 25_000;
const MAX_DESCRIPTION = 1024;

function artifact(file: string): object {
  // The round trip replaces half a surrogate pair, which cannot be encoded.
  const uri = Buffer.from(file).toString().split('/').map(encodeURIComponent).join('/');
  return { uri, uriBaseId: '%SRCROOT%' };
}

function location({ file, line }: Place): object {
  return { physicalLocation: { artifactLocation: artifact(file), region: { startLine: line } } };
}

/** SARIF reads `[text](target)` as a link even in plain text. */
function unlinked(text: string): string {
  return text.replaceAll('](', '] (');
}

type Described = Omit<Rule, 'id'> & { id: string };

function descriptor({ id, summary, remedy, versions }: Described): object {
  const help = [summary, remedy, versions].filter(Boolean);
  return {
    id,
    shortDescription: { text: shortened(summary, MAX_DESCRIPTION) },
    fullDescription: { text: shortened(`${summary} ${versions}`.trim(), MAX_DESCRIPTION) },
    help: { text: help.join('\n\n'), markdown: help.map(prose).join('\n\n') },
    properties: { tags: ['kubernetes', id.replace(/\/.*/, '')] },
  };
}

function replacement({ line, remove, insert }: Replacement): object {
  return {
    deletedRegion: { startLine: line, startColumn: 1, endLine: line + remove, endColumn: 1 },
    insertedContent: { text: insert.map((text) => `${text}\n`).join('') },
  };
}

function fixOf({ summary, kind, verified, changesBehaviour = false, replacements = [] }: Fix): object {
  return {
    description: { text: unlinked(changesBehaviour ? `${summary} (changes behaviour)` : summary) },
    artifactChanges: [...groupBy(replacements, ({ file }) => file)].map(([file, own]) => ({
      artifactLocation: artifact(file),
      replacements: own.map(replacement),
    })),
    properties: { kind, verified, changesBehaviour },
  };
}

function messageOf({ workload, unit, file, cluster, message, related }: Finding, { clusters }: Report): string {
  const context = [unit !== file && `from ${unit}`, clusters.length > 1 && `on ${cluster}`].filter(Boolean).join(' ');
  const subject = workload ? `${workloadId(workload)}${context && ` (${context})`}: ` : '';
  // Code scanning shows a related location only where the message links to it.
  const links = related.map(({ note }, index) => `[${note.replace(/[\\[\]]/g, '\\$&')}](${index + 1})`);
  return [unlinked(subject + message), ...links].join('\n');
}

function resultOf(finding: Finding, ruleIndex: number, report: Report): object {
  const { rule, severity, status, related, fingerprint, workload, unit, cluster, approximate } = finding;
  const fixes = finding.fixes.filter(({ replacements }) => replacements?.length).map(fixOf);
  return {
    ruleId: rule,
    ruleIndex,
    level: LEVELS[severity],
    message: { text: messageOf(finding, report) },
    locations: [location(finding)],
    relatedLocations: related.map((place, index) => ({
      id: index + 1,
      ...location(place),
      message: { text: unlinked(place.note) },
    })),
    // Code scanning reads only primaryLocationLineHash, which upload-sarif adds. It warns of any value but its own.
    partialFingerprints: { 'podgate/v1': fingerprint },
    baselineState: report.base && (status === 'existing' ? 'unchanged' : 'new'),
    fixes: fixes.length > 0 ? uniqueBy(fixes, (fix) => JSON.stringify(fix)) : undefined,
    properties: { workload: workload && workloadId(workload), unit, cluster, approximate },
  };
}

function notification(entry: Unchecked): object {
  const level = entry.status === 'new' ? entry.severity : 'warning';
  return { level, message: { text: `Not checked: ${unlinked(entry.reason)}` }, locations: [location(entry)] };
}

/** SARIF 2.1.0. Waived findings are left out, so that a waiver closes its alert. */
export function formatSarif(report: Report, rules: readonly Rule[]): string {
  const open = report.findings.filter(({ status }) => status !== 'waived');
  const findings = open.slice(0, MAX_RESULTS);
  const ids = unique([...rules.map(({ id }) => id), ...findings.map(({ rule }) => rule)]);
  const described = (id: string): Described => ({
    summary: id,
    remedy: '',
    versions: '',
    ...rules.find((rule) => [id, id.replace(/\/.+/s, '/POLICY')].includes(rule.id)),
    id,
  });
  const notifications = report.unchecked.map(notification);
  if (open.length > findings.length) {
    const text = `Only the ${MAX_RESULTS} most important of ${open.length} findings are listed.`;
    notifications.push({ level: 'warning', message: { text } });
  }
  const run = {
    tool: { driver: { name: 'podgate', rules: ids.map(described).map(descriptor) } },
    columnKind: 'utf16CodeUnits',
    invocations: [
      { executionSuccessful: report.summary.result !== 'unchecked', toolExecutionNotifications: notifications },
    ],
    results: findings.map((finding) => resultOf(finding, ids.indexOf(finding.rule), report)),
  };
  return `${JSON.stringify({ $schema: SCHEMA, version: '2.1.0', runs: [run] }, undefined, 2)}\n`;
}
