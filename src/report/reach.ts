// Says whom some findings hit. A chart's variants add no workloads to those of its defaults.

import { remember, unique } from '../base/collections.ts';
import { counted, listed } from '../base/words.ts';
import { workloadId } from './groups.ts';
import type { Finding, Report } from './report.ts';

export interface Reach {
  workloads: string[];
  namespaces: string[];
  /** By their short names, and without the variants. */
  units: string[];
  variants: string[];
  /** Empty when the report has one cluster only. */
  clusters: string[];
}

const known = new WeakMap<Report['units'], Set<string>>();

export function variantsOf({ units }: Pick<Report, 'units'>): ReadonlySet<string> {
  return remember(known, units, () => new Set(units.flatMap(({ id, variant }) => (variant ? id : []))));
}

const knownNames = new WeakMap<Report['units'], Map<string, string | undefined>>();

/** What people call some units, each name once. */
export function unitNames({ units }: Pick<Report, 'units'>, ids: readonly string[]): string[] {
  const names = remember(knownNames, units, () => new Map(units.map(({ id, name }) => [id, name])));
  return unique(ids.map((id) => names.get(id) ?? id)).filter((name) => name !== '');
}

/** For a table's cell, where a chart stands beside its values files. */
export function sourceName(report: Pick<Report, 'units'>, id: string): string {
  return (variantsOf(report).has(id) ? 'values for ' : '') + unitNames(report, [id]).join();
}

export function reachFinder(report: Report): (findings: readonly Finding[]) => Reach {
  const variants = variantsOf(report);
  return (findings) => {
    const real = findings.filter(({ unit }) => !variants.has(unit));
    const workloads = (real.length > 0 ? real : findings).flatMap(({ workload }) => workload ?? []);
    return {
      workloads: unique(workloads.map(workloadId)),
      namespaces: unique(workloads.map(({ namespace }) => namespace)),
      units: unitNames(
        report,
        real.map(({ unit }) => unit),
      ),
      variants: unitNames(
        report,
        findings.flatMap(({ unit }) => (variants.has(unit) ? unit : [])),
      ),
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

/** Such as `Deployment/shop/web with the values for production`, or `40 workloads in shop`. */
export function describeReach(reach: Reach, { file, countPast = Infinity, quote = (name) => name }: Wording): string {
  const { workloads, namespaces, units, variants, clusters } = reach;
  const names = (all: string[], noun: string): string =>
    all.length > countPast ? counted(all.length, noun) : listed(all.map(quote));
  const isCounted = workloads.length > countPast;
  const isEvident = units.length === 1 && units.every((unit) => unit === '.' || `${file}/`.startsWith(`${unit}/`));
  return [
    names(workloads, 'workload'),
    isCounted && `in ${names(namespaces, 'namespace')}`,
    !isCounted && !isEvident && units.length > 0 && `in ${listed(units.map(quote), Math.min(countPast, 3))}`,
    // What the defaults have, most of a chart's values files have too.
    variants.length > 0 && units.length === 0 && `with the values for ${listed(variants.map(quote))}`,
    clusters.length > 0 && `on ${names(clusters, 'cluster')}`,
  ]
    .filter(Boolean)
    .join(' ');
}
