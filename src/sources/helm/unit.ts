// Turns a chart of the repository into a unit.

import { tolerant } from '../../base/errors.ts';
import { stringAt } from '../../base/json.ts';
import type { Place } from '../../base/origin.ts';
import { joinPath, relativePath } from '../../tree/paths.ts';
import type { Tree } from '../../tree/tree.ts';
import { defineUnit, type Producer, type RenderSession } from '../session.ts';
import type { Unit } from '../unit.ts';
import { loadChart } from './chart.ts';
import { isTest } from './hooks.ts';
import { openShiftValues } from './openshift-values.ts';
import type { Release } from './release.ts';
import { renderRelease } from './render.ts';
import { type ValuesSource, valuesFromFile } from './values.ts';

/** One way to deploy a chart of the repository. */
export interface ChartRequest {
  folder: string;
  release?: string;
  namespace?: string;
  /** Values files in the repository, each with the line that names it, or values that are read already. */
  files: ({ path: string; namedAt?: Place } | ValuesSource)[];
  /** Applied after the files. */
  values: ValuesSource[];
  /** Tells it from the chart's other units. */
  label?: string;
  /** It was found beside the chart; nobody said that it is deployed. */
  variant?: boolean;
  /** Set when the configuration names it. */
  namedAt?: Place;
  /** The clusters that it goes to. Default: all. */
  clusters?: readonly string[];
  /** Nothing says how the chart is deployed, so its switches are searched by default. */
  standsAlone?: boolean;
  skipsSchema?: boolean;
}

interface ChartUnit extends Unit {
  chart: ChartRequest;
}

/** The values files that a chart keeps for its own tests and environments. */
export function variantFiles(tree: Tree, folder: string): string[] {
  const own = tree.list(folder).filter((name) => /^values[-.].+\.ya?ml$/.test(name) && !/\bschema\b/i.test(name));
  const tests = tree.list(joinPath(folder, 'ci')).filter((name) => /-values\.ya?ml$/.test(name));
  const files = ['values.yaml', ...own, ...tests.map((name) => `ci/${name}`)].map((name) => joinPath(folder, name));
  // A link to another of them is the same variant. One that leads nowhere is left to fail its render.
  const targetOf = (file: string): string => tolerant(() => tree.realPath(file)) ?? file;
  return files
    .filter((file, index) => {
      const target = targetOf(file);
      return files.includes(target)
        ? target === file
        : files.findIndex((other) => targetOf(other) === target) === index;
    })
    .filter((file) => file !== files[0]);
}

export function variantOf(folder: string, path: string): ChartRequest {
  return { folder, files: [{ path }], values: [], label: relativePath(folder, path), variant: true, standsAlone: true };
}

/** What a unit was made from, if it is a chart of the repository. */
export function requestOf(unit: Unit | ChartUnit): ChartRequest | undefined {
  return 'chart' in unit ? unit.chart : undefined;
}

function placeOfChart(folder: string): Place {
  return { file: joinPath(folder, 'Chart.yaml'), line: 1 };
}

export async function wantedRelease(
  request: ChartRequest,
  session: RenderSession,
): Promise<Omit<Release, 'capabilities'>> {
  const { repository, context } = session;
  const { folder, namespace = context.namespace, namedAt, skipsSchema } = request;
  const marked = (sources: ValuesSource[]): ValuesSource[] =>
    sources.map((source) => (request.variant ? { ...source, isTrial: true } : source));
  // Read first, so that they count as inputs whatever else fails.
  const files = request.files.flatMap((file) =>
    'path' in file ? valuesFromFile(repository, file.path, () => file.namedAt ?? placeOfChart(folder)) : file,
  );
  const values = [...marked(files), ...openShiftValues(folder, session), ...marked(request.values)];
  const chart = await loadChart(repository, folder, () => namedAt ?? placeOfChart(folder));
  // Helm refuses a release name that is too long or not lower case; a chart's own name may be either.
  const name =
    request.release ??
    chart.name
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, '-')
      .slice(0, 53)
      .replace(/^-|-$/g, '');
  return { chart, name, namespace, values, skipsSchema };
}

export function chartUnit(request: ChartRequest): ChartUnit {
  const { folder, label, namespace, variant, namedAt } = request;
  const place = (): Place => placeOfChart(folder);
  const howToSet = (key: string): string =>
    `give it with --set ${key}=VALUE, or in a values file under charts in .podgate.yaml`;
  const unit = {
    id: label ? `${folder} (${label})` : folder,
    type: 'chart',
    place,
    namespace,
    // Two configured releases of one chart may both be deployed; a chart and its variants are alternatives.
    family: namedAt ? undefined : folder,
    variant,
    configured: namedAt !== undefined,
    request: {
      release: request.release ?? null,
      values: [...request.files, ...request.values].map((one) => ('path' in one ? one.path : one.value)),
    },
  } as const;
  const produce: Producer = async (session) => {
    const release = await wantedRelease(request, session);
    if (stringAt(release.chart.metadata.value, 'type') === 'library') {
      session.setAside(place(), 'library-chart', 'a library chart renders nothing by itself');
      return [];
    }
    const { manifests } = await renderRelease(release, session, howToSet);
    return manifests.map((object) => (isTest(object.value) ? { ...object, isTest: true } : object));
  };
  return { ...defineUnit(unit, produce), chart: request };
}

/** `features: error` is a promise about every chart, so it also covers those whose values are given. */
export function isSearched(unit: Unit, features: 'ignore' | 'warning' | 'error'): boolean {
  const request = features === 'ignore' ? undefined : requestOf(unit);
  return request !== undefined && (features === 'error' || request.standsAlone === true);
}
