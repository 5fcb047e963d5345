// Decides whether an edit of `charts` hides a refusal.

import { isDeepStrictEqual } from 'node:util';
import { unique } from '../../base/collections.ts';
import { counted } from '../../base/words.ts';
import type { ChartSettings, Config, FileSettings } from '../../config/config.ts';
import type { RenderedUnit } from '../../sources/rendered-unit.ts';
import { joinPath, normalizePath } from '../../tree/paths.ts';
import { unmatched } from '../compare.ts';
import type { PendingFinding } from '../pending.ts';
import type { Loosening } from './loosening.ts';

/** The errors that an edit of one chart's entries under `charts` keeps out of the report. */
export interface HiddenErrors {
  folder: string;
  errors: PendingFinding[];
}

function entriesOf({ charts = [] }: FileSettings, folder: string): ChartSettings[] {
  return charts.filter(({ path }) => normalizePath(path) === folder);
}

export function editedCharts(before: FileSettings, after: FileSettings): string[] {
  const folders = [...(before.charts ?? []), ...(after.charts ?? [])].map(({ path }) => normalizePath(path));
  return unique(folders).filter((folder) => !isDeepStrictEqual(entriesOf(before, folder), entriesOf(after, folder)));
}

export function isOfChart({ top }: RenderedUnit, folder: string): boolean {
  return top.place().file === joinPath(folder, 'Chart.yaml');
}

/** Adding values to a release is how a refusal gets fixed; any other edit of it may only hide one. */
function onlyAdds(before: ChartSettings, after: ChartSettings): boolean {
  const keepsFiles = (before.values ?? []).every((file, index) => after.values?.[index] === file);
  const keepsSettings = Object.keys(before.set ?? {}).every((key) => key in (after.set ?? {}));
  return before.namespace === after.namespace && before.release === after.release && keepsFiles && keepsSettings;
}

/** Leaves the workload out, as a new release name or namespace renames it. */
function causeOf({ cluster, rule, container, value }: PendingFinding): string {
  return [cluster, rule, container, value].join('\0');
}

/** @param unedited what the head's charts would yield, were they still deployed as the base says. */
export function hiddenErrors(
  before: FileSettings,
  after: FileSettings,
  unedited: PendingFinding[],
  head: PendingFinding[],
): HiddenErrors[] {
  return editedCharts(before, after).flatMap((folder) => {
    const errorsOf = (findings: PendingFinding[]): PendingFinding[] =>
      findings.filter(({ severity, review }) => severity === 'error' && review && isOfChart(review.unit, folder));
    const old = entriesOf(before, folder);
    const next = entriesOf(after, folder);
    const isKept = (old.length > 0 ? old : [{ path: folder }]).every((one) =>
      next.some((other) => onlyAdds(one, other)),
    );
    // Naming a chart also ends its variants.
    const errors = unmatched(errorsOf(unedited), errorsOf(head), causeOf).filter(
      ({ review }) => !isKept || review?.unit.variant,
    );
    return errors.length > 0 ? [{ folder, errors }] : [];
  });
}

export function loosenedCharts({ settings, origin }: Config, hidden: HiddenErrors[]): Loosening[] {
  return hidden.map(({ folder, errors }) => {
    const index = settings.charts?.findIndex(({ path }) => normalizePath(path) === folder) ?? -1;
    return {
      what: `alters how ${folder} is rendered, which hides ${counted(errors.length, 'error')}`,
      at: { origin, path: ['charts', ...(index < 0 ? [] : [index])] },
    };
  });
}
