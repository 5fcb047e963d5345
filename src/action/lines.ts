// Maps the lines of the scanned commit to those of the pull request's head.

import { unique } from '../base/collections.ts';
import type { Place } from '../base/origin.ts';
import type { Report } from '../report/report.ts';
import type { Checkout } from './checkout.ts';
import type { Workflow } from './workflow.ts';

const DIFF = ['--literal-pathspecs', 'diff', '--no-renames', '--no-ext-diff', '--no-textconv', '--no-color'];

interface Hunk {
  from: number;
  removed: number;
  to: number;
  added: number;
}

/** Scanned places as GitHub shows them: a test merge's lines are not the head's if the base changed the same file. */
export interface Lines {
  /** The head's line. It is not `exact` if the head lacks the line; then it is the nearest one. */
  onHead(place: Place): { line: number; exact: boolean };
  locate(place: Place): { url: string | undefined; line: number };
  /** The files that the change touches. */
  changed: ReadonlySet<string>;
}

function parseHunks(diff: string): Hunk[] {
  return [...diff.matchAll(/(?<=\n)@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/g)].map(
    ([, from, removed = 1, to, added = 1]) => ({
      from: Number(from),
      removed: Number(removed),
      to: Number(to),
      added: Number(added),
    }),
  );
}

function follow(hunks: readonly Hunk[], line: number): { line: number; exact: boolean } {
  let shift = 0;
  for (const { from, removed, to, added } of hunks) {
    // A hunk that removes nothing stands after the line it names.
    if (line < from || (line === from && removed === 0)) break;
    if (line < from + removed) return { line: Math.max(to, 1), exact: false };
    shift += added - removed;
  }
  return { line: line + shift, exact: true };
}

function filesOf({ findings, unchecked, skipped, audit }: Report): string[] {
  const places: Place[] = [
    ...findings.flatMap((one) => [one, ...one.related, ...one.fixes.flatMap((fix) => fix.replacements ?? [])]),
    ...unchecked,
    ...skipped,
    ...(audit?.waivers ?? []),
    ...(audit?.upgrades ?? []).flatMap((upgrade) => [...upgrade.refused, ...upgrade.unchecked]),
  ];
  return unique(places.map(({ file }) => file));
}

/** `head` must be in the checkout. Without one, lines stay as they are and have no links. */
export async function traceLines(
  report: Report,
  checkout: Checkout,
  head: string | undefined,
  workflow: Workflow,
): Promise<Lines> {
  const base = report.base?.commit;
  const differing = async (commit?: string): Promise<Set<string>> =>
    commit ? checkout.paths(...DIFF, '--name-only', '-z', commit, '--') : new Set();
  const [moved, changed] = await Promise.all([differing(head), differing(base)]);
  const hunks = new Map<string, Hunk[]>();
  for (const file of filesOf(report).filter((one) => moved.has(one))) {
    const diff = await checkout.ask(...DIFF, '-U0', '--inter-hunk-context=0', '-R', head ?? 'HEAD', '--', file);
    hunks.set(file, parseHunks(diff ?? ''));
  }
  // A line that the head lacks is in the merge, and a file that the change deletes is in the base.
  const commits = await Promise.all(
    unique([head, checkout.commit, base].flatMap((commit) => commit ?? [])).map(async (commit) => ({
      commit,
      files: await checkout.paths('ls-tree', '-r', '-z', '--name-only', commit),
    })),
  );
  const onHead: Lines['onHead'] = ({ file, line }) => follow(hunks.get(file) ?? [], line);
  const locate: Lines['locate'] = (place) => {
    const mapped = onHead(place);
    const holder = commits.find(({ commit, files }) => files.has(place.file) && (mapped.exact || commit !== head));
    const line = holder?.commit === head ? mapped.line : place.line;
    const path = holder && place.file.split('/').map(encodeURIComponent).join('/');
    return {
      line,
      url: holder && `${workflow.serverUrl}/${workflow.repository}/blob/${holder.commit}/${path}#L${line}`,
    };
  };
  return { onHead, locate, changed };
}
