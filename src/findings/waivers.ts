// Decides which findings the configuration's waivers cover, and which waivers have expired or lost their use.

import { lazy, remember, unique } from '../base/collections.ts';
import type { Config, Waiver } from '../config/config.ts';
import { globMatcher, type Matcher, pathMatcher, pathPattern } from '../tree/globs.ts';
import { idOf } from '../workloads/pod-source.ts';
import type { PendingFinding } from './pending.ts';

const DAY_MS = 24 * 60 * 60 * 1000;

/** Counted in UTC; 0 on the last day on which the waiver applies. */
export function daysLeft(expires: string, now: Date): number {
  return Date.parse(expires) / DAY_MS - Math.floor(now.getTime() / DAY_MS);
}

export function describeWaiver({ rule, workload, path, cluster, switch: key }: Waiver): string {
  const limits = [
    workload && `on ${workload}`,
    path && `in ${path}`,
    cluster && `for ${cluster}`,
    key && `with ${key}`,
  ];
  return [rule ?? 'every rule', ...limits].filter(Boolean).join(' ');
}

interface ActiveWaiver {
  waiver: Waiver;
  /** Its place in the configuration: the first that covers a finding gives the reason. */
  index: number;
  matches(finding: PendingFinding, files: readonly string[]): boolean;
  namesSwitch?: Matcher;
}

const GLOB_SYNTAX = /[*?[\]{}()\\]/;

function idMatcher(pattern: string | undefined): Matcher {
  if (!pattern || pattern === '*') return () => true;
  return GLOB_SYNTAX.test(pattern) ? globMatcher(pattern) : (text) => text === pattern;
}

/** `debug` and `debug.enabled=true` both name the switch `debug.enabled`. */
function switchMatcher(written: string): Matcher {
  const pattern = written.replace(/=.*/s, '');
  const isMatch = idMatcher(pattern);
  return (key) => key === pattern || key.startsWith(`${pattern}.`) || isMatch(key);
}

/** The text before a pattern's first wildcard, which all that it matches starts with. */
function stemOf(pattern: string): string {
  const start = pattern.search(GLOB_SYNTAX);
  return start < 0 ? pattern : pattern.slice(0, start).replace(/\/$/, '');
}

/** Waivers under the start of what they name, so that a finding meets only those that may cover it. */
class StemIndex {
  private readonly byStem = new Map<string, ActiveWaiver[]>();
  private readonly lengths = new Set<number>();

  add(stem: string, waiver: ActiveWaiver): void {
    remember(this.byStem, stem, () => []).push(waiver);
    this.lengths.add(stem.length);
  }

  startsOf(text: string): ActiveWaiver[] {
    return [...this.lengths].flatMap(
      (length) => (length <= text.length && this.byStem.get(text.slice(0, length))) || [],
    );
  }
}

/** Names the waivers that would cover some findings, had the change not brought them itself. */
export function unmergedWaiverNotes(
  unmerged: Waivers,
  findings: Iterable<[PendingFinding, { file: string }]>,
): string[] {
  const waivers = unique([...findings].flatMap(([pending, { file }]) => unmerged.covering(pending, file) ?? []));
  return waivers.map(
    (waiver) =>
      `The waiver of ${describeWaiver(waiver)} does not count yet, since a change cannot waive its own findings: merge it first, in a pull request of its own.`,
  );
}

/** Applies the waivers that are in force, and remembers which were needed. */
export class Waivers {
  private readonly byWorkload = new StemIndex();
  private readonly byPath = new StemIndex();
  private readonly inForce = new Set<string>();
  /** Whether any of them is for a chart's switch. */
  readonly nameSwitches: boolean;
  private readonly used = new Set<string>();

  constructor(
    waivers: readonly Waiver[],
    private readonly now: Date,
  ) {
    this.nameSwitches = waivers.some((waiver) => waiver.switch);
    const matchers = new Map<string | undefined, Matcher>();
    const matcherOf = (pattern: string | undefined): Matcher => remember(matchers, pattern, () => idMatcher(pattern));
    for (const [index, waiver] of waivers.entries()) {
      if (this.isExpired(waiver)) continue;
      const inPath = lazy(() => pathMatcher([waiver.path ?? '.']));
      const matches = ({ rule, cluster, review }: PendingFinding, files: readonly string[]): boolean =>
        matcherOf(waiver.rule)(rule) &&
        matcherOf(waiver.cluster)(review?.verdict.context.cluster.configuredName ?? cluster) &&
        (!waiver.workload || (review !== undefined && matcherOf(waiver.workload)(idOf(review.workload)))) &&
        (!waiver.path || files.some(inPath()));
      const active = { waiver, index, matches, namesSwitch: waiver.switch ? switchMatcher(waiver.switch) : undefined };
      const workloadStem = stemOf(waiver.workload ?? '').replace(/^\.\//, '');
      const pathStem = stemOf(pathPattern(waiver.path ?? '.')).replace(/^\.$/, '');
      if (workloadStem.length >= pathStem.length) this.byWorkload.add(workloadStem, active);
      else this.byPath.add(pathStem, active);
      this.inForce.add(describeWaiver(waiver));
    }
  }

  private isExpired({ expires }: Waiver): boolean {
    return expires !== undefined && daysLeft(expires, this.now) < 0;
  }

  /** Loosened policy is for reviewers to see, whatever was waived before. */
  covering(finding: PendingFinding, file: string): Waiver | undefined {
    if (finding.rule === 'policy/loosened' || this.inForce.size === 0) return undefined;
    const { review, unit, switches = [] } = finding;
    const files = [file, review?.unit.place().file ?? unit];
    const candidates = unique([
      ...this.byWorkload.startsOf(review ? idOf(review.workload) : ''),
      ...files.flatMap((one) => this.byPath.startsOf(one.normalize())),
    ]).filter(({ matches }) => matches(finding, files));
    // A fault that two switches bring stays in sight until both are waived.
    const bySwitch = switches.map((keys) =>
      candidates.filter(({ namesSwitch }) => namesSwitch && keys.some(namesSwitch)),
    );
    const matching = [
      ...candidates.filter(({ namesSwitch }) => !namesSwitch),
      ...(bySwitch.every(({ length }) => length > 0) ? bySwitch.flat() : []),
    ].sort((a, b) => a.index - b.index);
    for (const { waiver } of [...matching, ...bySwitch.flat()]) this.used.add(describeWaiver(waiver));
    return finding.isUnwaived ? undefined : matching[0]?.waiver;
  }

  /** @param sawEverything a waiver can only be called unused after a scan that left nothing out. */
  findings({ settings, origin }: Config, sawEverything: (waiver: Waiver) => boolean): PendingFinding[] {
    return (settings.waivers ?? []).flatMap((waiver, index): PendingFinding[] => {
      const value = describeWaiver(waiver);
      const common = { unit: '', cluster: '', value, related: [] };
      if (this.isExpired(waiver)) {
        const message = `the waiver of ${value} expired on ${waiver.expires}, and waives nothing`;
        return [
          {
            ...common,
            rule: 'waiver/expired',
            severity: 'warning',
            message,
            at: { origin, path: ['waivers', index, 'expires'] },
          },
        ];
      }
      if (!sawEverything(waiver) || !this.inForce.has(value) || this.used.has(value)) return [];
      const message = `the waiver of ${value} matches no finding, and can go`;
      return [
        { ...common, rule: 'waiver/unused', severity: 'notice', message, at: { origin, path: ['waivers', index] } },
      ];
    });
  }
}
