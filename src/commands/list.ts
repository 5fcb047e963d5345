// Lists a repository's units and files.

import { compareText } from '../base/collections.ts';
import type { ScanOptions } from '../config/options.ts';
import { SET_ASIDE } from '../report/coverage.ts';
import type { Ledger, LedgerFile, Report } from '../report/report.ts';
import { redact } from '../scan/redact/redact.ts';
import { resultOf, runScan } from '../scan/scan.ts';
import { openScan } from '../scan/settings/settings.ts';
import type { FileUse } from '../sources/source.ts';

export interface Listing {
  units: Report['units'];
  unchecked: Report['unchecked'];
  /** Every YAML or JSON file under the paths that is no unit, and what was left out of those that are. */
  skipped: { file: string; reason: string }[];
  ledger: Ledger;
}

function describeFile({ state, code, unit }: LedgerFile, use: FileUse | undefined): string {
  if (state === 'unchecked') return `read by ${unit}, which is unchecked`;
  if (state !== 'set-aside') return use?.reason ?? `deployed by ${unit}`;
  const why = Object.entries(SET_ASIDE).find(([known]) => known === code)?.[1].why ?? '';
  return use?.code === 'part-of-unit' ? `${use.reason}, but ${why}` : (use?.reason ?? why);
}

/** What a scan finds, and what became of every file. */
export async function list(options: ScanOptions = {}): Promise<Listing> {
  const scan = await runScan(await openScan({ ...options, base: undefined, fixes: false }));
  const { units, unchecked, skipped, ledger } = (await resultOf(scan)).report;
  const told = new Set([...units.filter(({ type }) => type !== 'release'), ...skipped].map(({ file }) => file));
  const files = ledger.files
    .filter(({ file }) => !told.has(file))
    .map((entry) => ({ file: entry.file, reason: describeFile(entry, scan.head[0]?.discovery.files.get(entry.file)) }));
  const inside = skipped.map(({ file, line, reason }) => ({ file: line > 1 ? `${file}:${line}` : file, reason }));
  return {
    units,
    unchecked,
    skipped: [...redact(files, scan.head), ...inside].sort((a, b) => compareText(a.file, b.file)),
    ledger,
  };
}
