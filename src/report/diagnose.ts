// Decides which findings are told as one: those of one line and message, and all that one container lacks.

import { groupBy, minBy, unique, uniqueBy } from '../base/collections.ts';
import type { Place } from '../base/origin.ts';
import { escapeRegExp, listed, plural } from '../base/words.ts';
import { deploymentKey, workloadId } from './groups.ts';
import type { Finding, Related, Report } from './report.ts';

/** What is wrong on one line, in any number of workloads, units and clusters. */
export interface Diagnostic {
  /** Gives the line and the severity. */
  first: Finding;
  message: string;
  findings: Finding[];
  /** The host ports that follow from this line's hostNetwork. */
  implied: Finding[];
}

export const placeKey = ({ file, line }: Place): string => `${file}:${line}`;
export const isLoosening = ({ rule }: Finding): boolean => rule === 'policy/loosened';

/** Whether a finding is of a severity that has to be mended. */
export function mustBeFixed({ severity }: Finding, { summary }: Pick<Report, 'summary'>): boolean {
  return severity === 'error' || (severity === 'warning' && summary.failOn === 'warning');
}

/** What is new, as far as people are shown it and as far as it is only counted. */
export function newFindings(report: Report): { shown: Finding[]; muted: Finding[] } {
  const fresh = report.findings.filter(({ status }) => status === 'new');
  const parts = groupBy(fresh, (one) => one.muted === true && !mustBeFixed(one, report));
  return { shown: parts.get(false) ?? [], muted: parts.get(true) ?? [] };
}

/** The message with other words for what was found. What stands around them, such as a condition, stays. */
export function reworded({ message, found, allowed }: Finding, words: string): string | undefined {
  const core = `${found}; ${allowed}`;
  return message.includes(core) ? message.replace(core, () => words) : undefined;
}

export function lackedSettings({ findings }: Pick<Diagnostic, 'findings'>): string[] {
  return unique(findings.flatMap(({ lacks }) => lacks ?? []));
}

/** The findings that one edit of one workload ends: a container's missing fields, or hostNetwork with its ports. */
export function faultsOf(findings: readonly Finding[]): Diagnostic[] {
  const inPod = (one: Finding): string => `${deploymentKey(one)}\0${one.severity}\0${one.status}`;
  const networks = groupBy(
    findings.filter(({ field }) => field?.at(-1) === 'hostNetwork'),
    inPod,
  );
  const ports = groupBy(findings, (one) =>
    one.impliedHostPort === undefined ? undefined : networks.get(inPod(one))?.[0],
  );
  const faults = groupBy(ports.get(undefined) ?? [], (one) => {
    // Whatever one switch brings is told as one thing.
    if (one.condition) return [one.condition, one.unit, one.cluster, one.severity, one.status].join('\0');
    const frame = one.lacks && reworded(one, '\0');
    return frame ? `${inPod(one)}\0${one.container}\0${frame}` : one;
  });
  return [...faults.values()].map((members) => {
    // The nearest ancestors of missing fields can differ. The line that most of them share is the one to edit.
    const first =
      members.find(({ lacks }) => !lacks) ??
      minBy(groupBy(members, placeKey).values(), ({ length }) => -length)?.[0] ??
      members[0];
    return {
      first,
      message: first.message,
      findings: members,
      implied: members.flatMap((one) => ports.get(one) ?? []),
    };
  });
}

function merged(same: [Diagnostic, ...Diagnostic[]]): Diagnostic {
  if (same.length === 1) return same[0];
  return {
    ...same[0],
    findings: same.flatMap(({ findings }) => findings),
    implied: same.flatMap(({ implied }) => implied),
  };
}

function withLackingMessage(diagnostic: Diagnostic): Diagnostic {
  const { first, findings } = diagnostic;
  const settings = lackedSettings(diagnostic);
  const names = unique(findings.map(({ container }) => `"${container}"`));
  if (!first.lacks || settings.length + names.length === 2) return diagnostic;
  const subject = `${plural(names.length, 'container')} ${listed(names)} ${plural(names.length, 'lacks', 'lack')}`;
  const what = settings.length > 1 ? `${settings.length} settings that` : `${settings[0]}, which`;
  return { ...diagnostic, message: reworded(first, `${subject} ${what} restricted requires`) ?? first.message };
}

/** The message with a stand-in for the namespace, in which alone the overlays of one base often differ. */
export function inAnyNamespace({ first: { workload }, message }: Diagnostic): string {
  if (!workload) return message;
  const name = escapeRegExp(workload.namespace);
  return message.replace(new RegExp(`(?<=namespace "?)${name}(?![\\w-])|(?<= )${name}(?=/)`, 'g'), '<each namespace>');
}

function acrossNamespaces(diagnostics: Diagnostic[]): Diagnostic[] {
  const alike = groupBy(diagnostics, (one) => {
    const { first, message } = one;
    const general = inAnyNamespace(one);
    return general === message ? one : [placeKey(first), first.severity, first.status, first.rule, general].join('\0');
  });
  return [...alike.values()].map((same) =>
    same.length > 1 ? { ...merged(same), message: inAnyNamespace(same[0]) } : same[0],
  );
}

/** Joins the faults that read alike on one line, as those of a chart's variants or of a base's overlays do. */
export function diagnosticsOf(faults: readonly Diagnostic[]): Diagnostic[] {
  const lineOf = ({ first }: Diagnostic): string =>
    [
      placeKey(first),
      first.severity,
      first.status,
      (first.lacks && reworded(first, '\0')) || first.rule + first.message,
    ].join('\0');
  const byContainer = groupBy(faults, (one) => {
    const { lacks, workload, container } = one.first;
    return lacks && workload ? [lineOf(one), workloadId(workload), container].join('\0') : lineOf(one);
  });
  const alike = groupBy([...byContainer.values()].map(merged), (one) => lineOf(one) + lackedSettings(one).sort());
  return acrossNamespaces([...alike.values()].map(merged).map(withLackingMessage));
}

/** One for each diagnostic or annotation, in the order of the findings. */
export function diagnose(findings: readonly Finding[]): Diagnostic[] {
  return diagnosticsOf(faultsOf(findings));
}

export function allFindings({ findings, implied }: Diagnostic): Finding[] {
  return [...findings, ...implied];
}

export function rulesOf(findings: readonly Finding[]): string[] {
  return unique(findings.map(({ rule }) => rule));
}

/** The other lines involved. Those that the change touched come first: they are the ones under review. */
export function relatedPlaces({ first, findings, implied }: Diagnostic): Related[] {
  const noted = (one: Finding, note: string): Related => ({
    file: one.file,
    line: one.line,
    changed: one.changed,
    note,
  });
  const all = [
    ...findings.flatMap((one) =>
      (one.lacks || one.condition) && one.unit === first.unit && placeKey(one) !== placeKey(first)
        ? noted(one, one.lacks ? `${one.lacks} belongs here` : (one.found ?? one.message))
        : [],
    ),
    ...implied.map((one) => noted(one, `hostNetwork makes ${one.impliedHostPort} a host port`)),
    ...findings.flatMap(({ related }) => related),
  ];
  return uniqueBy([...all.filter(({ changed }) => changed), ...all], placeKey);
}
