// Runs the stages in order: settings, discover, render, pods, admit, confirm, images, features, compare, locate, fix,
// redact, gate.

import type { ScanOptions } from '../config/options.ts';
import { coverageNotes } from '../findings/features.ts';
import { unmergedWaiverNotes, Waivers } from '../findings/waivers.ts';
import type { Audit, Report, Unchecked } from '../report/report.ts';
import type { LineReader } from '../report/text/diagnostics.ts';
import { admitAll, type ClusterScan } from './admit/admit.ts';
import { unjudgedChangeFindings } from './compare/changed-files.ts';
import { changedLines } from './compare/changed-lines.ts';
import { compare, uncheckedUnits } from './compare/compare.ts';
import { baseFailureNotes, uncheckedOf } from './compare/unchecked.ts';
import { uneditedFindings } from './compare/unedited-charts.ts';
import { confirm } from './confirm.ts';
import { discover } from './discover.ts';
import { type Features, searchFeatures } from './features/features.ts';
import { gate } from './gate.ts';
import type { ImageReview } from './images/image-review.ts';
import { imagesOf } from './images/images.ts';
import { bumpsOf } from './locate/bumps.ts';
import { type LateFindings, type LocatedFindings, locateAll, wantsFix } from './locate/locate.ts';
import { lineReader } from './redact/quote.ts';
import { redact } from './redact/redact.ts';
import { type Discoveries, renderRevisions } from './render/revisions.ts';
import { reportBody } from './report/report.ts';
import { sourceFiles } from './report/source-files.ts';
import { mergedBySwitch } from './report/switches.ts';
import { openScan, type ScanInput } from './settings/settings.ts';

/** All that a scan learns before it is reported. Each command takes from it what it needs. */
export interface Scan {
  input: ScanInput;
  /** One for each cluster. */
  head: readonly ClusterScan[];
  /** Empty without a base. */
  base: readonly ClusterScan[];
  features: Features;
  located: LocatedFindings;
  unchecked: Unchecked[];
  /** Absent where nothing can be learned of any image. */
  images?: ImageReview;
  fixed: number;
  notes: readonly string[];
}

/** What leaves a scan: the report, and the source lines that its forms may quote. */
export interface ScanResult {
  report: Report;
  readLine: LineReader;
  /** The files that a report must not replace. */
  sources(): Iterable<string>;
}

/**
 * Up to the verdicts. No line is looked up yet.
 * @param isWhole every unit is rendered, even those that cannot bear on what is judged.
 */
export async function admitRevisions(
  input: ScanInput,
  { targets = input.settings.targets, isWhole = false } = {},
): Promise<Pick<Scan, 'head' | 'base'>> {
  const { head, base, settings } = input;
  const discoveries: Discoveries = [discover(head, settings), base && discover(base, settings)];
  const scans: ClusterScan[][] = [];
  for (const target of targets)
    scans.push(await admitAll(await renderRevisions(input, discoveries, target, isWhole), settings.shortcuts));
  return { head: scans.flatMap((both) => both.slice(0, 1)), base: scans.flatMap((both) => both.slice(1)) };
}

/** From the verdicts to findings with their lines. */
export async function withFindings(input: ScanInput, predicted: Pick<Scan, 'head' | 'base'>): Promise<Readonly<Scan>> {
  const { settings, tools } = input;
  const { head, base, ...server } = await confirm(predicted, settings);
  const { config, tree } = input.head;
  const images = await imagesOf(input.head, head, input);
  const baseImages = input.base && (await imagesOf(input.base, base, input));
  const before = input.base && {
    config: input.base.config,
    scans: base,
    more: baseImages?.findings ?? [],
    unedited: await uneditedFindings(input.base.config, base, head, settings, tools),
  };
  const features = await searchFeatures(head, base, input.base?.changed, settings);
  const compared = await compare(head, images?.findings ?? [], config, before, settings);
  const comparison = {
    ...compared,
    findings: [...compared.findings, ...features.findings],
    existing: new Set([
      ...compared.existing,
      ...features.existing,
      ...compared.findings.filter(({ violation }) => violation?.isExisting),
    ]),
  };
  const waivers = new Waivers(settings.waivers, settings.now);
  const sawEverything =
    settings.paths.includes('.') &&
    head.every(({ all, units }) => all.length === units.length) &&
    settings.hasAllTargets &&
    uncheckedUnits(head).size === 0;
  const change = input.base && { scans: base, isChanged: changedLines(input.base, tree) };
  const unchecked = [
    ...uncheckedOf(head, settings.unchecked, base),
    ...server.unchecked,
    ...features.unchecked,
    ...(images?.unchecked(baseImages) ?? []),
  ];
  const late: LateFindings = {
    hints: (found) =>
      input.base && change
        ? unjudgedChangeFindings(input.base, head, settings, change.isChanged, found, unchecked)
        : [],
    upkeep: () => waivers.findings(config, (waiver) => sawEverything && features.sawAllFor(waiver)),
  };
  const located = locateAll(comparison, waivers, late, change);
  const unmerged = change
    ? unmergedWaiverNotes(
        new Waivers(config.settings.waivers ?? [], settings.now),
        [...located.findings].filter(([, { status }]) => status === 'new'),
      )
    : [];
  return Object.freeze({
    input,
    head,
    base,
    features,
    located,
    unchecked,
    images,
    fixed: comparison.fixed,
    notes: [...unmerged, ...server.notes],
  });
}

export async function runScan(input: ScanInput): Promise<Readonly<Scan>> {
  return withFindings(input, await admitRevisions(input));
}

/** Looks for fixes, and lets the result leave. `more` joins the report before secrets are removed from it. */
export async function resultOf(
  scan: Scan,
  more?: { audit: Audit; scans: readonly ClusterScan[] },
): Promise<ScanResult> {
  const { input, head, base, features } = scan;
  const { settings } = input;
  const { tree } = input.head;
  const hasErrors = [...scan.located.findings].some(wantsFix);
  const located =
    settings.fixes > 0 && hasErrors
      ? await (await import('./fix/fix.ts')).withFixes(scan.located, tree, features.scans, settings, scan.images?.known)
      : scan.located;
  const findings = mergedBySwitch([...located.findings.values()]);
  const body = reportBody(head, settings, {
    base: input.base && { commit: input.base.sha, policyFrom: input.policy === input.base.config ? 'base' : 'head' },
    findings,
    unchecked: scan.unchecked,
    features: features.charts.length > 0 ? features.charts : undefined,
    notes: [
      ...input.notes,
      ...scan.notes,
      ...located.notes,
      ...features.notes,
      ...coverageNotes(features.charts),
      ...baseFailureNotes(base, findings),
    ],
  });
  const scans = [...features.scans, ...base, ...(more?.scans ?? [])];
  const bumps = bumpsOf(head, base, located);
  const redacted = redact({ ...body, ...(bumps.length > 0 && { bumps }), ...(more && { audit: more.audit }) }, scans);
  return {
    report: gate(redacted, settings.failOn, scan.fixed),
    readLine: lineReader(tree, head),
    sources: () => sourceFiles(input, head),
  };
}

export async function scanResult(options: ScanOptions): Promise<ScanResult> {
  return resultOf(await runScan(await openScan(options)));
}
