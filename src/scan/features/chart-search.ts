// Searches one chart on one cluster: the template engine predicts what each switch does, and the real helm confirms it.

import { ClusterAdmission } from '../../admission/cluster-admission.ts';
import { isError } from '../../admission/uncertainty.ts';
import type { Verdict } from '../../admission/verdict.ts';
import type { Violation } from '../../admission/violation.ts';
import { bisect, halves } from '../../base/bisect.ts';
import { flatMapAsync } from '../../base/collections.ts';
import type { Json } from '../../base/json.ts';
import { NOWHERE } from '../../base/origin.ts';
import { ClusterState } from '../../cluster/state.ts';
import type { ConfirmedFault } from '../../findings/features.ts';
import { addressInPod, type PodReview } from '../../findings/review.ts';
import {
  type Assignment,
  asValues,
  combined,
  contradicts,
  describeAssignment,
  switchesIn,
} from '../../sources/helm/features/assignments.ts';
import { type BranchCoverage, coverageOf } from '../../sources/helm/features/coverage.ts';
import { type Fault, idOfFault } from '../../sources/helm/features/faults.ts';
import { repaired } from '../../sources/helm/features/fillers.ts';
import { type OpenChart, openChart } from '../../sources/helm/features/open.ts';
import { type Feature, FeatureSearch } from '../../sources/helm/features/search.ts';
import { Trials } from '../../sources/helm/features/trial.ts';
import { isTest } from '../../sources/helm/hooks.ts';
import { type ChartRequest, chartUnit } from '../../sources/helm/unit.ts';
import { mayDifferOnUpgrade } from '../../sources/helm/upgrade.ts';
import { RenderedUnit } from '../../sources/rendered-unit.ts';
import { RenderSession } from '../../sources/session.ts';
import { type ClusterScan, reviewPods } from '../admit/admit.ts';
import { definitionsOf } from '../admit/cluster.ts';
import { podsOf } from '../pods.ts';
import type { LoneChart } from './lone-charts.ts';

export type ViolationsOf = (verdict: Verdict) => readonly Violation[];

export function errorsOf({ violations }: Verdict): Violation[] {
  return violations.filter(isError);
}

/** The cluster's admission, knowing the policies and grants of some more units too. */
export function admissionWith({ admission }: ClusterScan, units: readonly RenderedUnit[]): ClusterAdmission {
  const more = definitionsOf(units);
  if (more.length === 0) return admission;
  return new ClusterAdmission(admission.cluster, new ClusterState([...admission.state.definitions, ...more]));
}

export class ChartSearch {
  readonly search: FeatureSearch;
  /** Features that the engine expects to be refused, and that helm would not render. */
  readonly unconfirmed: Feature[] = [];

  private constructor(
    private readonly scan: ClusterScan,
    private readonly unit: RenderedUnit,
    private readonly request: ChartRequest,
    private readonly chart: OpenChart,
    private readonly reported: readonly PodReview[],
    private readonly violationsOf: ViolationsOf,
  ) {
    const known = reported.flatMap((review) => this.faultsOf(review));
    this.search = new FeatureSearch(this.newTrials(), (object) => this.judge(object), known);
  }

  static async of(
    scan: ClusterScan,
    { unit, request, reviews }: LoneChart,
    violationsOf: ViolationsOf,
  ): Promise<ChartSearch> {
    const chart = await openChart(request, new RenderSession(scan.context, unit.definition));
    return new ChartSearch(scan, unit, request, chart, reviews, violationsOf);
  }

  /** The same search of the chart as an upgrade renders it, if that may differ. */
  ofUpgrade(): ChartSearch | undefined {
    const { scan, unit, request, chart, reported, violationsOf } = this;
    if (!mayDifferOnUpgrade(chart.release)) return undefined;
    return new ChartSearch(
      scan,
      unit,
      request,
      { ...chart, release: { ...chart.release, isUpgrade: true } },
      reported,
      violationsOf,
    );
  }

  coverage(): BranchCoverage {
    return coverageOf(this.search, this.chart.absent);
  }

  private faultsOf(review: PodReview): (Fault & { review: PodReview })[] {
    // Only `helm test` creates such a pod, so its refusal breaks no installation.
    const violations = review.workload.manifest.isTest ? [] : this.violationsOf(review.verdict);
    const workload = review.workload.manifest.name;
    return violations.map((violation) => ({
      workload,
      violation,
      path: addressInPod(review, violation.path).path,
      review,
    }));
  }

  private async judge(object: Json): Promise<Fault[]> {
    const { scan, unit } = this;
    const objects = isTest(object) ? [] : scan.context.reader.objects(object, NOWHERE);
    const pods = podsOf([unit.with({ output: { ...unit.output, objects } })], scan.discovery.podSources);
    const reviews = await reviewPods(
      pods.map((pod) => ({ ...pod, unit })),
      scan.admission,
    );
    return reviews.flatMap((review) => this.faultsOf(review));
  }

  private async renderOnce(assignments: readonly Assignment[]): Promise<RenderedUnit> {
    const { request, unit, chart, scan } = this;
    const definition = chartUnit({
      ...request,
      values: [...request.values, ...asValues(assignments, chart.release.chart.defaults)],
      label: `with ${switchesIn(assignments).map(describeAssignment).join(', ')}`,
      variant: true,
      // A schema's patterns and formats are not for placeholders to meet.
      skipsSchema: assignments.some(({ role }) => role !== 'exact'),
    });
    return new RenderedUnit(
      definition,
      definition.id,
      unit.namespace,
      unit.clusterId,
      await definition.render(scan.context),
    );
  }

  /** By the real helm. `added` is what it asked for besides. Undefined if it refuses the values even so. */
  async render(wanted: readonly Assignment[]): Promise<{ reviews: PodReview[]; added: Assignment[] } | undefined> {
    let assignments = wanted;
    let unit = await this.renderOnce(assignments);
    if (unit.output.failure) {
      assignments = repaired(this.search.trials, wanted, unit.output.failure.missingKey).assignments;
      if (assignments.length > wanted.length) unit = await this.renderOnce(assignments);
    }
    if (unit.output.problems.length > 0) return undefined;
    const reviews = await reviewPods(podsOf([unit], this.scan.discovery.podSources), admissionWith(this.scan, [unit]));
    return { reviews, added: switchesIn(assignments).filter((one) => !wanted.includes(one)) };
  }

  /** The search asks about one object at a time. Asked about them all at once, Kyverno starts once and its answers are kept. */
  private async judgeAhead(): Promise<void> {
    const objects: Json[] = [];
    const note = async (object: Json): Promise<Fault[]> => {
      objects.push(object);
      return [];
    };
    await new FeatureSearch(this.newTrials(), note, []).run();
    await flatMapAsync(objects, (object) => this.judge(object));
  }

  private newTrials(): Trials {
    return new Trials(
      this.chart.release,
      this.scan.context.reader.kinds.pattern((role) => role === 'workload'),
    );
  }

  async refusals(): Promise<ConfirmedFault[]> {
    if (this.scan.admission.cluster.kyverno) await this.judgeAhead();
    const confirmed: ConfirmedFault[] = [];
    await bisect([(await this.search.run()).filter(({ isAskedFor }) => !isAskedFor)], async (features) => {
      const faults = await this.confirm(features);
      confirmed.push(...(faults ?? []));
      return faults ? [] : halves(features);
    });
    return confirmed;
  }

  /** In one render. Undefined if the features disturb one another. */
  private async confirm(features: readonly Feature[]): Promise<ConfirmedFault[] | undefined> {
    const { search } = this;
    const isShared = features.length > 1;
    const showsAll = (faults: readonly Fault[]): boolean => {
      const ids = new Set(faults.map(idOfFault));
      return features.every((feature) => [...feature.faults].every((id) => ids.has(id)));
    };
    const each = features.flatMap(({ assignments }) => assignments);
    const assignments = combined(each);
    const isAtOdds = (): boolean => each.some((one) => assignments.some((other) => contradicts(one, other)));
    if (isShared && (isAtOdds() || !showsAll(await search.newFaults(search.trials.with(assignments)))))
      return undefined;
    const rendered = await this.render(assignments);
    const faults = rendered?.reviews.flatMap((review) => this.faultsOf(review)) ?? [];
    if (isShared && (!rendered || rendered.added.length > 0 || !showsAll(faults))) return undefined;
    if (!rendered) this.unconfirmed.push(...features);
    // Where helm and the engine differ, helm is right.
    const unforeseen = await flatMapAsync(
      showsAll(faults) ? [] : faults,
      async (fault): Promise<Fault[]> => ((await search.isUnforeseen(fault, assignments)) ? [fault] : []),
    );
    const isOf = ({ faults: predicted }: Feature, fault: Fault): boolean =>
      predicted.has(idOfFault(fault)) || unforeseen.includes(fault);
    return features.flatMap((feature) =>
      faults
        .filter((fault) => isOf(feature, fault))
        .map(({ review, violation }) => ({
          review,
          violation,
          assignments: [...feature.assignments, ...(rendered?.added ?? [])],
        })),
    );
  }
}
