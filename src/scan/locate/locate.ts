// Decides each finding's line, its fingerprint, and whether a waiver covers it.

import { groupBy, lazy, uniqueBy } from '../../base/collections.ts';
import { messageOf } from '../../base/errors.ts';
import { type Address, noteAt, type Place, type Trace, type TracedNote } from '../../base/origin.ts';
import { identityOf, type PendingFinding } from '../../findings/pending.ts';
import type { PodReview } from '../../findings/review.ts';
import { triggersOf } from '../../findings/triggers.ts';
import type { Waivers } from '../../findings/waivers.ts';
import { messageParts } from '../../report/message-parts.ts';
import type { Finding, Related, WorkloadName } from '../../report/report.ts';
import { requestOf } from '../../sources/helm/unit.ts';
import { sha256 } from '../../tree/blob.ts';
import { idOf, type Workload } from '../../workloads/pod-source.ts';
import type { ClusterScan } from '../admit/admit.ts';
import type { Comparison } from '../compare/compare.ts';
import { maskerOf } from '../redact/redact.ts';
import { tracedOr } from './trace.ts';

export interface LocatedFindings {
  /** Each finding of the report, under the one that it was made from. */
  findings: ReadonlyMap<PendingFinding, Finding>;
  notes: readonly string[];
}

/** A new error, or a new refusal behind a chart's switch or of its test pod. */
export function wantsFix([{ review, violation }, { status, severity, condition }]: [PendingFinding, Finding]): boolean {
  const isRefusedTest = review?.workload.manifest.isTest === true && violation?.severity === 'error';
  return status === 'new' && (severity === 'error' || condition !== undefined || isRefusedTest);
}

/** What a pull request did. */
export interface ChangeContext {
  scans: readonly ClusterScan[];
  isChanged(place: Place): boolean;
}

/** Several features share one render, in which the switches of the others are on too. */
function isOwnNote({ switches }: PendingFinding): (note: TracedNote) => boolean {
  return ({ switchKey }) => !switches || !switchKey || switches.flat().some((key) => switchKey.includes(key));
}

class FindingLocator {
  readonly crashes = new Set<string>();
  private readonly occurrences = new Map<string, number>();

  private trace(address: Address, { review, unit }: PendingFinding): Trace {
    const owner = review?.unit ?? { place: () => ({ file: unit.replace(/ \(.*/, '') || '.', line: 1 }) };
    return tracedOr(address, owner, (error) =>
      this.crashes.add(`podgate failed while tracing ${unit}, so its lines are approximate: ${messageOf(error)}`),
    );
  }

  /** For a finding in a chart's variant: the keys of the variant's own file that switch its field on. */
  switchesOfVariant(pending: PendingFinding): string[][] | undefined {
    const { unit } = pending.review ?? {};
    if (!unit?.variant) return undefined;
    const files = requestOf(unit.top.definition)?.files.flatMap((file) => ('path' in file ? file.path : [])) ?? [];
    // A missing field has no switch of its own, so those of its container and its workload count too.
    const { origin, path } = pending.at;
    const item = path.findLastIndex((key) => typeof key === 'number');
    const notes = [path, [...path.slice(0, item + 1), 'name'], ['kind']].flatMap(
      (one) => this.trace({ origin, path: one }, pending).related,
    );
    const keys = notes.flatMap(({ file, switchKey }) => (switchKey && files.includes(file) ? switchKey : []));
    return keys.length > 0 ? [keys] : undefined;
  }

  private fingerprintOf(pending: PendingFinding): string {
    const { review } = pending;
    // A hash of a name that holds a Secret's value would let that value be guessed.
    const identity = identityOf(pending, review && maskerOf([review.unit])(review.workload.manifest.name));
    const occurrence = this.occurrences.get(identity) ?? 0;
    this.occurrences.set(identity, occurrence + 1);
    return sha256(`${identity}\0${occurrence}`).slice(0, 32);
  }

  locate(pending: PendingFinding, status: Finding['status']): Finding {
    const { rule, severity, unit, cluster, container, message, review, at } = pending;
    const { file, line, approximate, missing, secret, related } = this.trace(at, pending);
    const causes = pending.related.flatMap(({ address, note }) => {
      const trace = this.trace(address, pending);
      return [noteAt(trace, note), ...trace.related];
    });
    return {
      rule,
      severity,
      status,
      workload: review && workloadName(review.workload),
      container,
      unit,
      cluster,
      message,
      condition: pending.condition,
      ...messageParts(pending),
      file,
      line,
      approximate,
      missing,
      secret,
      field: pending.violation && [...at.path],
      related: uniqueBy([...causes, ...related].filter(isOwnNote(pending)), (one) => `${one.file}:${one.note}`).map(
        (one) => noteAt(one, one.note),
      ),
      fixes: [],
      fingerprint: this.fingerprintOf(pending),
    };
  }
}

export function workloadName({ manifest: { kind, name }, namespace }: Workload): WorkloadName {
  return { kind, namespace, name };
}

/** Points a new finding at what the change did, when that is not the finding's own line. */
function changeMarker({ scans, isChanged }: ChangeContext): (pending: PendingFinding, related: Related[]) => Related[] {
  const admitted = lazy(() =>
    groupBy(
      scans.flatMap(({ reviews }) => reviews).filter(({ verdict }) => verdict.admitted),
      ({ verdict, workload }) => `${verdict.context.cluster.name}\0${idOf(workload)}`,
    ),
  );
  return ({ review, severity, cluster, unit }, related) => {
    const marked = related.map((one): Related => (isChanged(one) ? { ...one, changed: true } : one));
    const counterparts =
      review && severity === 'error' ? admitted().get(`${cluster}\0${idOf(review.workload)}`) : undefined;
    const before = counterparts?.find((counterpart) => counterpart.unit.id === unit) ?? counterparts?.[0];
    for (const { address, note } of before && review ? triggersOf(before, review) : []) {
      const place = tracedOr(address, (review as PodReview).unit);
      if (!marked.some(({ changed, file }) => changed && file === place.file))
        marked.push({ ...noteAt(place, note), changed: true });
    }
    return marked;
  };
}

/** Findings that depend on the others. */
export interface LateFindings {
  /** Those that would only repeat a line that is reported already. */
  hints(located: Iterable<Finding>): PendingFinding[];
  /** Those on the waivers themselves, once all others have been through them. */
  upkeep(): PendingFinding[];
}

export function locateAll(
  { findings, existing }: Pick<Comparison, 'findings' | 'existing'>,
  waivers: Waivers,
  late: LateFindings,
  change?: ChangeContext,
): Readonly<LocatedFindings> {
  const locator = new FindingLocator();
  const mark = change && changeMarker(change);
  const located = new Map<PendingFinding, Finding>();
  const add = (pending: PendingFinding): void => {
    const finding = locator.locate(pending, existing.has(pending) ? 'existing' : 'new');
    const switches = pending.switches ?? (waivers.nameSwitches ? locator.switchesOfVariant(pending) : undefined);
    const waiver = waivers.covering({ ...pending, switches }, finding.file);
    if (waiver)
      located.set(pending, {
        ...finding,
        status: 'waived',
        waiver: {
          reason: waiver.reason,
          expires: waiver.expires,
          coversNew: (change && finding.status === 'new') || undefined,
        },
      });
    else
      located.set(
        pending,
        mark && finding.status === 'new'
          ? { ...finding, changed: change.isChanged(finding), related: mark(pending, finding.related) }
          : finding,
      );
  };
  for (const pending of findings) add(pending);
  for (const pending of late.hints(located.values())) add(pending);
  // A waiver that ran out, or lost its use, is not the doing of the change in hand.
  for (const pending of late.upkeep()) located.set(pending, locator.locate(pending, change ? 'existing' : 'new'));
  return Object.freeze({ findings: located, notes: [...locator.crashes] });
}
