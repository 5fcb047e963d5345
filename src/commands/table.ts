// Keeps a table of where each chart can be installed in the chart's README.

import { featureTables } from '../audit/feature-tables.ts';
import { uniqueBy } from '../base/collections.ts';
import { asUsage, UsageError } from '../base/errors.ts';
import type { ScanOptions } from '../config/options.ts';
import type { Target } from '../config/targets.ts';
import { replaceFiles } from '../host/write.ts';
import { featureTableLines } from '../report/markdown/features.ts';
import { redact } from '../scan/redact/redact.ts';
import { admitRevisions } from '../scan/scan.ts';
import { openScan } from '../scan/settings/settings.ts';
import { requestOf } from '../sources/helm/unit.ts';
import { Blob } from '../tree/blob.ts';
import { joinPath } from '../tree/paths.ts';
import { lineEndOf } from '../yaml/splice.ts';

const START = '<!-- podgate:table -->';
const END = '<!-- /podgate:table -->';
const HEADING = '## Pod security';

export interface TableOptions extends ScanOptions {
  /** Write nothing, and only tell which tables are stale. */
  check?: boolean;
}

export interface TableResult {
  /** Each README that has a table, and whether that differed from today's. */
  files: { file: string; wasStale: boolean }[];
  /** The charts that no table could be made for, each with the reason. */
  failed: { chart: string; reason: string }[];
}

/** Between the markers. Without them, it is added as a section at the end. */
function withTable(file: string, text: string, lines: readonly string[]): string {
  const eol = lineEndOf(text);
  const block = [START, '', ...lines.flatMap((line) => line.split('\n')), '', END].join(eol);
  const [start, end] = [text.indexOf(START), text.indexOf(END)];
  if (start < 0 && end < 0) return `${text.trimEnd()}${text.trim() && eol + eol}${HEADING}${eol}${eol}${block}${eol}`;
  if (start < 0 || end < start) throw new UsageError(`${file} must have ${START} and, after it, ${END}`);
  return text.slice(0, start) + block + text.slice(end + END.length);
}

/** A table speaks of PSA and of SCCs, so a platform that nothing names is added. */
function withBothPlatforms(targets: readonly Target[]): string[] {
  const isOpenShift = targets.map(({ platform }) => platform.openshift !== undefined);
  return [
    ...(isOpenShift.includes(false) ? [] : ['kubernetes']),
    ...targets.map(({ name }) => name),
    ...(isOpenShift.includes(true) ? [] : ['openshift']),
  ];
}

export async function table({ check, ...options }: TableOptions = {}): Promise<TableResult> {
  const clusters = options.clusters ?? withBothPlatforms((await openScan(options)).settings.targets);
  const input = await openScan({ ...options, clusters });
  const { head } = await admitRevisions(input);
  const tables = redact(await featureTables(head, 'error'), head);
  const columns = {
    clusters: head.map(({ target, admission }) => ({ name: target.name, engines: [...admission.cluster.engines] })),
  };
  const { tree } = input.head;
  const readmes = tables.flatMap((one) => {
    const readme = joinPath(one.chart, 'README.md');
    // helm-docs writes the README from its template, so the table has to be in both.
    const files = tree.typeOf(`${readme}.gotmpl`) ? [readme, `${readme}.gotmpl`] : [readme];
    return files.map((file) => {
      const before = asUsage(() => tree.read(file)) ?? new Blob('');
      if (!before.isUtf8) throw new UsageError(`${file} is not saved as UTF-8`);
      const after = before.withText(withTable(file, before.text, featureTableLines(one, columns)));
      return { file, after, wasStale: after.text !== before.text };
    });
  });
  const stale = new Map(readmes.filter(({ wasStale }) => wasStale).map(({ file, after }) => [file, after.bytes]));
  const failure = check ? undefined : replaceFiles(input.settings.root, stale);
  if (failure) throw new UsageError(`cannot write ${failure.file}: ${failure.reason}`);
  const failed = head
    .flatMap(({ units }) => units)
    .flatMap(({ definition, output }) => {
      const chart = requestOf(definition)?.folder;
      const isLibrary = output.setAside.some(({ code }) => code === 'library-chart');
      if (chart === undefined || isLibrary || tables.some((one) => one.chart === chart)) return [];
      return { chart, reason: output.problems[0]?.reason ?? 'its switches could not be searched' };
    });
  return {
    files: readmes.map(({ file, wasStale }) => ({ file, wasStale })),
    failed: redact(
      uniqueBy(failed, ({ chart }) => chart),
      head,
    ),
  };
}
