import { compareText } from '../base/collections.ts';
import type { ScanOptions } from '../config/options.ts';
import type { Report } from '../report/report.ts';
import { resultOf, runScan } from '../scan/scan.ts';
import { openScan } from '../scan/settings.ts';
import { isUnder } from '../tree/paths.ts';

export interface Listing {
  units: Report['units'];
  unchecked: Report['unchecked'];
  /** Every YAML or JSON file under the paths that is no unit, and what was left out of those that are. */
  skipped: { file: string; reason: string }[];
}

/** What a scan finds, and why any file is passed over. */
export async function list(options: ScanOptions = {}): Promise<Listing> {
  const scan = await runScan(await openScan({ ...options, base: undefined, fixes: false }));
  const { units, unchecked, skipped } = (await resultOf(scan)).report;
  const reasons = new Map<string, string>();
  for (const { discovery, claimed } of scan.head) {
    for (const [file, use] of discovery.files) {
      const by = use?.code === 'part-of-unit' || use?.code === 'excluded' ? undefined : claimed.get(file);
      reasons.set(file, by ? `deployed by ${by}` : (use?.reason ?? 'holds no workload, Namespace, policy or release'));
    }
    for (const [file, by] of claimed) if (!discovery.files.has(file)) reasons.set(file, `deployed by ${by}`);
  }
  for (const { file, type } of units) if (type !== 'release') reasons.delete(file);
  for (const { file } of skipped) reasons.delete(file);
  const files = [...reasons]
    .filter(([file]) => scan.input.settings.paths.some((path) => isUnder(file, path)))
    .map(([file, reason]) => ({ file, reason }));
  const inside = skipped.map(({ file, line, reason }) => ({ file: line > 1 ? `${file}:${line}` : file, reason }));
  return { units, unchecked, skipped: [...files, ...inside].sort((a, b) => compareText(a.file, b.file)) };
}
