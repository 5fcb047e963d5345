// Decides which charts have their switches searched.

import { groupBy } from '../../base/collections.ts';
import type { Settings } from '../../config/settings.ts';
import type { PodReview } from '../../findings/review.ts';
import { type ChartRequest, isSearched, requestOf } from '../../sources/helm/unit.ts';
import type { RenderedUnit } from '../../sources/rendered-unit.ts';
import type { ClusterScan } from '../admit/admit.ts';

export interface LoneChart {
  /** Its defaults or, if those cannot render, its first variant that can. */
  unit: RenderedUnit;
  request: ChartRequest;
  /** Those of its defaults and its variants. */
  reviews: readonly PodReview[];
}

/** @param changed leaves only the charts that read one of these files. */
export function loneCharts(
  { units, reviews }: ClusterScan,
  features: Settings['features'],
  changed?: ReadonlySet<string>,
): LoneChart[] {
  const lone = units.filter(({ definition }) => isSearched(definition, features));
  const familyOf = ({ family, id }: RenderedUnit): string => family ?? id;
  const reviewsOf = groupBy(lone.length > 0 ? reviews : [], ({ unit }) => familyOf(unit));
  return [...groupBy(lone, familyOf)].flatMap(([family, own]) => {
    const isTouched = !changed || own.some(({ output }) => [...output.inputs].some((file) => changed.has(file)));
    const unit = own.find(({ output }) => !output.failure);
    const request = unit && requestOf(unit.definition);
    const isLibrary = unit?.output.setAside.some(({ code }) => code === 'library-chart');
    return unit && request && isTouched && !isLibrary ? { unit, request, reviews: reviewsOf.get(family) ?? [] } : [];
  });
}
