// Decides which files a report must not replace: those that the scan took for the user's sources.

import { resolve } from 'node:path';
import { isDataFile, normalizePath } from '../../tree/paths.ts';
import { peekText } from '../../tree/tree.ts';
import type { ClusterScan } from '../admit/admit.ts';
import type { ScanInput } from '../settings/settings.ts';

/** An earlier report in the repository is read like any JSON file, and is there to be replaced. */
const JSON_REPORT = /^\{\s*"(?:version|\$schema)"[\s\S]*"(?:findings|runs)"\s*:/;
const OBJECT = /^[\s{-]*["']?apiVersion["']?\s*:|[{,]\s*"apiVersion"\s*:/m;

/** As absolute paths. Nothing is worked out until the first is asked for. */
export function* sourceFiles({ settings, head }: ScanInput, scans: readonly ClusterScan[]): Iterable<string> {
  const { root, cwd, named, values } = settings;
  const { tree, config } = head;
  const clusters = [config.settings, ...(config.settings.clusters ?? [])];
  const given = clusters.flatMap(({ state = [], running = [] }) => [...state, ...running]).map(normalizePath);
  const read = scans.flatMap(({ all }) =>
    all.flatMap(({ type, output }) => (type === 'manifest' && output.problems.length === 0 ? [] : [...output.inputs])),
  );
  const isSource = (file: string): boolean =>
    isDataFile(file) || /(?:^|\/)templates\/|\.(?:gotmpl|cue|env)$/.test(file);
  const manifests = tree.files().filter((file) => isDataFile(file) && OBJECT.test(peekText(tree, file)));
  for (const file of new Set([...named, ...given, ...read.filter(isSource), ...manifests]))
    if (!JSON_REPORT.test(peekText(tree, file))) yield resolve(root, file);
  for (const { path, outside } of values) yield resolve(outside ? cwd : root, path);
  yield resolve(root, config.origin.locate([]).file);
}
