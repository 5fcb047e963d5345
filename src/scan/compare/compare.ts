// Decides which findings a change brings, which were there before, and where it loosens policy.

import { flatMapAsync } from '../../base/collections.ts';
import type { Config } from '../../config/config.ts';
import type { Settings } from '../../config/settings.ts';
import { collectFindings } from '../../findings/collect.ts';
import { compareFindings, fixedErrors } from '../../findings/compare.ts';
import { hiddenErrors, loosenedCharts } from '../../findings/loosened/charts.ts';
import { loosenedConfig } from '../../findings/loosened/config.ts';
import { loosenedState } from '../../findings/loosened/state.ts';
import type { PendingFinding } from '../../findings/pending.ts';
import { withoutCopies, withoutRepeatedClusters } from '../../findings/repeats.ts';
import { withWaiversRevoked } from '../../findings/unwaived.ts';
import type { ClusterScan } from '../admit/admit.ts';

export interface Comparison {
  /** Of the head, with those on loosened policy. */
  findings: readonly PendingFinding[];
  existing: ReadonlySet<PendingFinding>;
  /** How many errors of the base are gone. */
  fixed: number;
}

/** The base, as far as a comparison needs it. */
export interface Before {
  config: Config;
  scans: readonly ClusterScan[];
  /** Findings that need more than a cluster's view, such as those on images. */
  more: readonly PendingFinding[];
  /** What the head's charts would yield, were they still deployed as the base's `charts` says. */
  unedited: PendingFinding[];
}

export function uncheckedUnits(scans: readonly ClusterScan[]): Set<string> {
  return new Set(
    scans.flatMap(({ units }) => units.filter(({ output }) => output.problems.length > 0).map(({ id }) => id)),
  );
}

export async function compare(
  head: readonly ClusterScan[],
  more: readonly PendingFinding[],
  config: Config,
  before: Before | undefined,
  { loosened: severity, now }: Pick<Settings, 'loosened' | 'now'>,
): Promise<Readonly<Comparison>> {
  const findings = [...(await flatMapAsync(head, collectFindings)), ...more];
  if (!before)
    return Object.freeze({
      findings: withoutCopies(findings, new Set()),
      existing: new Set<PendingFinding>(),
      fixed: 0,
    });
  const pairing = compareFindings([...(await flatMapAsync(before.scans, collectFindings)), ...before.more], findings, {
    base: before.scans.flatMap(({ reviews }) => reviews),
    head: head.flatMap(({ reviews }) => reviews),
  });
  const hidden = hiddenErrors(before.config.settings, config.settings, before.unedited, findings);
  const loosened = [
    ...loosenedConfig(before.config, config),
    ...loosenedCharts(config, hidden),
    // A policy beyond PATH is not judged, but loosening it still lets pods within PATH in.
    ...head.flatMap((scan, index) =>
      before.scans[index] && !scan.target.isProposed ? loosenedState(before.scans[index], scan) : [],
    ),
  ].map(
    ({ what, at, unit = '', cluster = '' }): PendingFinding => ({
      rule: 'policy/loosened',
      severity,
      message: `this change ${what}`,
      value: what,
      related: [],
      at,
      unit,
      cluster,
    }),
  );
  const unchecked = uncheckedUnits(head);
  const proposed = new Set(head.flatMap(({ target, admission }) => (target.isProposed ? admission.cluster.name : [])));
  const told = withWaiversRevoked(
    withoutRepeatedClusters(withoutCopies(findings, pairing.existing), proposed, pairing.existing),
    before.config.settings.waivers,
    config.settings.waivers,
    now,
  );
  // What can no longer be rendered has not been fixed.
  const fixed = fixedErrors(
    pairing,
    findings,
    hidden.flatMap(({ errors }) => errors),
  ).filter(({ unit, cluster }) => !unchecked.has(unit) && !proposed.has(cluster));
  return Object.freeze({ findings: [...told, ...loosened], existing: pairing.existing, fixed: fixed.length });
}
