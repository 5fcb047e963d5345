// Says in one line what a chart's new version changes for admission.

import { groupBy, unique, uniqueBy } from '../base/collections.ts';
import type { Place } from '../base/origin.ts';
import { listed, plural } from '../base/words.ts';
import type { Bump, BumpEffect, Finding, Report } from './report.ts';

export interface BumpLine extends Place {
  text: string;
  /** Those that the new version brings. */
  findings: Finding[];
}

type Effect = BumpEffect & { finding: Finding };

const MAX_NAMED = 2;

function subjectOf({ adds, finding: { workload, container } }: Effect): string {
  const owner = `\`${workload?.kind}/${workload?.name}\``;
  if (adds === 'workload') return `the new ${owner}`;
  return container ? `${adds === 'container' ? 'the new ' : ''}container \`${container}\` of ${owner}` : owner;
}

/** What the pod does, without the subject that the line has named. */
function faultOf({ finding: { lacks, found, rule } }: Effect): string {
  const subject = /^(?:the pod|(?:\w+ )?container "[^"]*") /;
  if (lacks) return `lacks ${lacks}`;
  return found && subject.test(found) ? found.replace(subject, '') : `breaks ${rule}${found ? ` (${found})` : ''}`;
}

function describe(effects: [Effect, ...Effect[]]): string {
  const [first] = effects;
  return `${subjectOf(first)} ${first.adds === 'field' ? 'now ' : ''}${listed(unique(effects.map(faultOf)), MAX_NAMED)}`;
}

/** The value that leaves a new container or workload out. Around a new field, a condition may hold the whole workload. */
function switchOf({ adds, switchKey }: Effect): string | undefined {
  return adds === 'field' ? undefined : switchKey;
}

function wayOut(effects: readonly Effect[]): string {
  const switches = unique(effects.flatMap((effect) => switchOf(effect) ?? [])).map((key) => `\`${key}\``);
  const fixes = unique(
    effects
      .filter((effect) => !switchOf(effect))
      .flatMap(({ finding }) => finding.fixes.find(({ kind, verified }) => kind === 'edit' && verified)?.summary ?? []),
  );
  const values = `${plural(switches.length, 'value')} ${listed(switches, MAX_NAMED)} ${plural(switches.length, 'turns', 'turn')}`;
  return [switches.length > 0 && `The ${values} it off.`, fixes.length > 0 && `Fix: ${listed(fixes, MAX_NAMED)}.`]
    .filter(Boolean)
    .join(' ');
}

/** One for each bumped line, however many releases and clusters read it. Those that bring findings come first. */
export function bumpLines({ bumps = [], findings }: Report): BumpLine[] {
  const byFingerprint = new Map(findings.map((finding) => [finding.fingerprint, finding]));
  const lineOf = (same: [Bump, ...Bump[]]): BumpLine[] => {
    const [{ chart, from, to, file, line }] = same;
    const all = same
      .flatMap((bump) => bump.effects)
      .flatMap((effect) => {
        const finding = byFingerprint.get(effect.fingerprint);
        return finding ? { ...effect, finding } : [];
      });
    const shown = all.filter(({ finding }) => !finding.muted && !finding.impliedHostPort);
    const errors = shown.filter(({ finding }) => finding.severity === 'error');
    const effects = errors.length > 0 ? errors : shown;
    if (effects.length === 0 && all.length === 0 && !same.every(({ isClean }) => isClean)) return [];
    const parts = [...groupBy(effects, subjectOf).values()].map(describe);
    const more = parts.length > MAX_NAMED ? `; and ${parts.length - MAX_NAMED} more` : '';
    const what = parts.slice(0, MAX_NAMED).join('; ') + more || 'nothing new is refused';
    const text = `Chart \`${chart}\` ${from} → ${to}: ${what}. ${wayOut(effects)}`.trim();
    return [{ file, line, text, findings: uniqueBy(all, (one) => one.fingerprint).map(({ finding }) => finding) }];
  };
  return [...groupBy(bumps, ({ file, line, chart, from, to }) => [file, line, chart, from, to].join('\0')).values()]
    .flatMap(lineOf)
    .sort((a, b) => b.findings.length - a.findings.length);
}
