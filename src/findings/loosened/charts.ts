import { isDeepStrictEqual } from 'node:util';
import { unique } from '../../base/collections.ts';
import { counted } from '../../base/words.ts';
import type { ChartSettings, Config, Settings } from '../../config/config.ts';
import type { Deployed } from '../../sources/deployed.ts';
import { joinPath, normalizePath } from '../../tree/paths.ts';
import { unmatched } from '../compare.ts';
import type { Draft } from '../draft.ts';
import type { Loosening } from './loosening.ts';

/** The errors that an edit of one chart's entries under `charts` keeps out of the report. */
export interface Concealment {
  folder: string;
  errors: Draft[];
}

function entriesOf({ charts = [] }: Settings, folder: string): ChartSettings[] {
  return charts.filter(({ path }) => normalizePath(path) === folder);
}

export function editedCharts(before: Settings, after: Settings): string[] {
  const folders = [...(before.charts ?? []), ...(after.charts ?? [])].map(({ path }) => normalizePath(path));
  return unique(folders).filter((folder) => !isDeepStrictEqual(entriesOf(before, folder), entriesOf(after, folder)));
}

export function isOfChart({ top }: Deployed, folder: string): boolean {
  return top.unit.place().file === joinPath(folder, 'Chart.yaml');
}

/** Adding values to a release is how a refusal gets fixed; any other edit of it may only hide one. */
function onlyAdds(before: ChartSettings, after: ChartSettings): boolean {
  const keepsFiles = (before.values ?? []).every((file, index) => after.values?.[index] === file);
  const keepsSettings = Object.keys(before.set ?? {}).every((key) => key in (after.set ?? {}));
  return before.namespace === after.namespace && before.release === after.release && keepsFiles && keepsSettings;
}

/** Leaves the workload out, as a new release name or namespace renames it. */
function causeOf({ cluster, rule, container, value }: Draft): string {
  return [cluster, rule, container, value].join('\0');
}

/** @param unedited what the head's charts would yield, were they still deployed as the base says. */
export function concealments(before: Settings, after: Settings, unedited: Draft[], head: Draft[]): Concealment[] {
  return editedCharts(before, after).flatMap((folder) => {
    const errorsOf = (drafts: Draft[]): Draft[] =>
      drafts.filter(({ severity, judged }) => severity === 'error' && judged && isOfChart(judged.deployed, folder));
    const old = entriesOf(before, folder);
    const next = entriesOf(after, folder);
    const isKept = (old.length > 0 ? old : [{ path: folder }]).every((one) =>
      next.some((other) => onlyAdds(one, other)),
    );
    // Naming a chart also ends its variants.
    const errors = unmatched(errorsOf(unedited), errorsOf(head), causeOf).filter(
      ({ judged }) => !isKept || judged?.deployed.variant,
    );
    return errors.length > 0 ? [{ folder, errors }] : [];
  });
}

export function loosenedCharts({ settings, origin }: Config, hidden: Concealment[]): Loosening[] {
  return hidden.map(({ folder, errors }) => {
    const index = settings.charts?.findIndex(({ path }) => normalizePath(path) === folder) ?? -1;
    return {
      what: `alters how ${folder} is rendered, which hides ${counted(errors.length, 'error')}`,
      at: { origin, path: ['charts', ...(index < 0 ? [] : [index])] },
    };
  });
}
