import type { Config, Waiver } from '../config/config.ts';
import { globMatcher, type Matcher, pathMatcher } from '../tree/globs.ts';
import { idOf } from '../workloads/pod-source.ts';
import type { PendingFinding } from './pending.ts';

const DAY_MS = 24 * 60 * 60 * 1000;

/** Counted in UTC; 0 on the last day on which the waiver applies. */
export function daysLeft(expires: string, now: Date): number {
  return Date.parse(expires) / DAY_MS - Math.floor(now.getTime() / DAY_MS);
}

export function describeWaiver({ rule, workload, path, cluster }: Waiver): string {
  return [rule ?? 'every rule', workload && `on ${workload}`, path && `in ${path}`, cluster && `for ${cluster}`]
    .filter(Boolean)
    .join(' ');
}

function idMatcher(pattern: string | undefined): Matcher {
  return !pattern || pattern === '*' ? () => true : globMatcher(pattern);
}

/** Applies the waivers that are in force, and remembers which were needed. */
export class Waivers {
  private readonly active: { waiver: Waiver; matches(finding: PendingFinding, file: string): boolean }[];
  private readonly used = new Set<string>();

  constructor(
    waivers: readonly Waiver[],
    private readonly now: Date,
  ) {
    this.active = waivers
      .filter((waiver) => !this.isExpired(waiver))
      .map((waiver) => {
        const rule = idMatcher(waiver.rule);
        const workload = idMatcher(waiver.workload);
        const cluster = idMatcher(waiver.cluster);
        const path = waiver.path ? pathMatcher([waiver.path]) : undefined;
        const matches = (finding: PendingFinding, file: string): boolean =>
          rule(finding.rule) &&
          cluster(finding.cluster) &&
          (!waiver.workload || (finding.review !== undefined && workload(idOf(finding.review.workload)))) &&
          (!path || path(file) || path(finding.review?.unit.place().file ?? finding.unit));
        return { waiver, matches };
      });
  }

  private isExpired({ expires }: Waiver): boolean {
    return expires !== undefined && daysLeft(expires, this.now) < 0;
  }

  /** Loosened policy is for reviewers to see, whatever was waived before. */
  covering(finding: PendingFinding, file: string): Waiver | undefined {
    const matching =
      finding.rule === 'policy/loosened' ? [] : this.active.filter(({ matches }) => matches(finding, file));
    for (const { waiver } of matching) this.used.add(describeWaiver(waiver));
    return matching[0]?.waiver;
  }

  /** @param sawEverything a waiver can only be called unused after a scan that left nothing out. */
  findings({ settings, origin }: Config, sawEverything: boolean): PendingFinding[] {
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
      const isInForce = this.active.some((one) => describeWaiver(one.waiver) === value);
      if (!sawEverything || !isInForce || this.used.has(value)) return [];
      const message = `the waiver of ${value} matches no finding, and can go`;
      return [
        { ...common, rule: 'waiver/unused', severity: 'notice', message, at: { origin, path: ['waivers', index] } },
      ];
    });
  }
}
