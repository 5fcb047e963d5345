import { compareText } from '../base/collections.ts';
import type { ScanOptions } from '../config/options.ts';
import type { Report } from '../report/report.ts';
import { reportOf, runPipeline } from '../scan/run.ts';
import { isUnder } from '../tree/paths.ts';

export interface Listing {
  units: Report['units'];
  unchecked: Report['unchecked'];
  /** Every YAML or JSON file under the paths that is no unit, and what was left out of those that are. */
  skipped: { file: string; reason: string }[];
}

/** What a scan finds, and why any file is passed over. */
export async function list(options: ScanOptions = {}): Promise<Listing> {
  const run = await runPipeline({ ...options, base: undefined, fixes: false });
  const { units, unchecked, skipped } = await reportOf(run);
  const reasons = new Map<string, string>();
  for (const { discovery, claimed } of run.head) {
    for (const { file } of discovery.manifests) reasons.set(file, 'holds no workload, Namespace, policy or release');
    for (const [file, reason] of discovery.others) reasons.set(file, reason);
    for (const [file, by] of claimed) if (!discovery.others.has(file)) reasons.set(file, `deployed by ${by.id}`);
  }
  for (const { file, type } of units) if (type !== 'release') reasons.delete(file);
  for (const { file } of skipped) reasons.delete(file);
  const files = [...reasons]
    .filter(([file]) => run.invocation.paths.some((path) => isUnder(file, path)))
    .map(([file, reason]) => ({ file, reason }));
  const inside = skipped.map(({ file, line, reason }) => ({ file: line > 1 ? `${file}:${line}` : file, reason }));
  return { units, unchecked, skipped: [...files, ...inside].sort((a, b) => compareText(a.file, b.file)) };
}
