// Says whom some findings hit. A chart's variants are counted, and add no workloads to those of its defaults.

import { remember, unique } from '../base/collections.ts';
import { counted, listed } from '../base/words.ts';
import { workloadId } from './groups.ts';
import type { Finding, Report } from './report.ts';

export interface Reach {
  workloads: string[];
  namespaces: string[];
  /** Without the variants. */
  units: string[];
  variants: string[];
  /** Empty when the report has one cluster only. */
  clusters: string[];
}

const known = new WeakMap<Report['units'], Set<string>>();

export function variantsOf({ units }: Pick<Report, 'units'>): ReadonlySet<string> {
  return remember(known, units, () => new Set(units.flatMap(({ id, variant }) => (variant ? id : []))));
}

export function reachFinder(report: Report): (findings: readonly Finding[]) => Reach {
  const variants = variantsOf(report);
  return (findings) => {
    const real = findings.filter(({ unit }) => !variants.has(unit));
    const workloads = (real.length > 0 ? real : findings).flatMap(({ workload }) => workload ?? []);
    return {
      workloads: unique(workloads.map(workloadId)),
      namespaces: unique(workloads.map(({ namespace }) => namespace)),
      units: unique(real.map(({ unit }) => unit)).filter((unit) => unit !== ''),
      variants: unique(findings.map(({ unit }) => unit)).filter((unit) => variants.has(unit)),
      clusters: report.clusters.length > 1 ? unique(findings.flatMap(({ cluster }) => cluster || [])) : [],
    };
  };
}

export interface Wording {
  /** The file that the reader has been shown. Its own unit goes without saying. */
  file: string;
  /** Past this many, workloads are only counted. Otherwise they are listed, and the rest of them counted. */
  countPast?: number;
  quote?: (name: string) => string;
}

/** Such as `Deployment/shop/web and 11 variants`, or `40 workloads in shop`. */
export function describeReach(reach: Reach, { file, countPast = Infinity, quote = (name) => name }: Wording): string {
  const { workloads, namespaces, units, variants, clusters } = reach;
  const names = (all: string[], noun: string): string =>
    all.length > countPast ? counted(all.length, noun) : listed(all.map(quote));
  const isCounted = workloads.length > countPast;
  const isEvident = units.length === 1 && units.every((unit) => unit === '.' || `${file}/`.startsWith(`${unit}/`));
  const inVariants = variants.length > 1 ? counted(variants.length, 'variant') : names(variants, 'variant');
  return [
    names(workloads, 'workload'),
    isCounted && `in ${names(namespaces, 'namespace')}`,
    !isCounted && !isEvident && units.length > 0 && `in ${names(units, 'unit')}`,
    variants.length > 0 &&
      (units.length === 0 ? `in ${inVariants}` : workloads.length > 0 && `and ${counted(variants.length, 'variant')}`),
    clusters.length > 0 && `on ${names(clusters, 'cluster')}`,
  ]
    .filter(Boolean)
    .join(' ');
}
