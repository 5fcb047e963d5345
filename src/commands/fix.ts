// Applies verified edits to the working tree.

import { join } from 'node:path';
import { unique } from '../base/collections.ts';
import { UsageError } from '../base/errors.ts';
import { listed } from '../base/words.ts';
import type { ScanOptions } from '../config/options.ts';
import { type FileChange, planChanges, withChanges } from '../fixes/apply.ts';
import { unifiedDiff, withoutSensitiveLines } from '../fixes/diff.ts';
import type { Fix } from '../fixes/fix.ts';
import { adviceOffers, editOffers } from '../fixes/offers.ts';
import { editsToApply, isFutile, planEdits } from '../fixes/plan.ts';
import { editsOf } from '../fixes/prove.ts';
import { exists, readBlob } from '../host/disk.ts';
import { replaceFiles } from '../host/write.ts';
import type { Report } from '../report/report.ts';
import { encodingNotes, planOptions, refusalsOf } from '../scan/fix/fix.ts';
import { configAfter, sandboxOf } from '../scan/fix/sandbox.ts';
import { redact, withRedactedError } from '../scan/redact/redact.ts';
import { resultOf, runScan } from '../scan/scan.ts';
import { openScan } from '../scan/settings/settings.ts';
import { idOf } from '../workloads/pod-source.ts';

export interface FixOptions extends ScanOptions {
  /** Also make the edits that change behaviour, such as removing a hostPath, and hardening that leaves a pod refused. */
  all?: boolean;
  dryRun?: boolean;
}

export interface FixResult {
  /** Each file that was changed, or would be, with its unified diff. */
  files: { file: string; diff: string }[];
  /** What those edits do. */
  applied: (Pick<Fix, 'summary' | 'note' | 'changesBehaviour'> & { files: string[] })[];
  /** What to do about the errors that no edit may clear. */
  advice: (Pick<Fix, 'summary' | 'note'> & { workloads: string[] })[];
  /** The pods on which podgate itself failed. */
  notes: string[];
  /** How many errors only `all` would clear. */
  heldBack: number;
  /** The scan after the edits. */
  report: Report;
}

/** Two changes of a file, one after the other, as one. */
function following(earlier: FileChange | undefined, later: FileChange): FileChange {
  if (!earlier) return later;
  const { before, isNew } = earlier;
  return { ...later, before, isNew, splices: [{ start: 0, end: before.text.length, text: later.after().text }] };
}

function save(root: string, changes: readonly FileChange[]): void {
  for (const { file, before, isNew } of changes) {
    if (isNew ? exists(join(root, file)) : !readBlob(join(root, file), file).bytes.equals(before.bytes))
      throw new UsageError(`${file} changed while fixes were verified; nothing was written`);
  }
  const failure = replaceFiles(root, new Map(changes.map(({ file, after }) => [file, after().bytes])));
  if (!failure) return;
  const { file, reason, written } = failure;
  const left = changes.map((change) => change.file).filter((one) => !written.includes(one));
  const state = written.length > 0 ? `Changed: ${written.join(', ')}.` : 'No file was changed.';
  throw new UsageError(`cannot write ${file}: ${reason}. ${state} Still to be fixed: ${listed(left, 20)}.`);
}

async function applyEdits(options: FixOptions): Promise<FixResult> {
  let scan = await runScan(await openScan({ ...options, base: undefined, fixes: false }));
  const edited = new Map<string, FileChange>();
  const applied: FixResult['applied'] = [];
  for (;;) {
    // Each round removes an error and adds none, so the rounds end.
    const { input, features, located, images } = scan;
    const head = features.scans;
    const sandbox = sandboxOf(input.head.tree, head, input.settings, images?.known);
    const refusals = refusalsOf(located);
    const notes = encodingNotes(located, sandbox.tree);
    const planning = planOptions(refusals, input.settings.onProgress, notes);
    const proof = await planEdits(sandbox, refusals, planning);
    const chosen = await editsToApply(sandbox, refusals, proof, { ...planning, all: options.all === true });
    const changes = planChanges(sandbox.tree, editsOf(chosen));
    if (!changes) {
      if (!options.dryRun) save(input.settings.root, [...edited.values()]);
      const result = {
        files: [...edited.values()].map((change) => ({
          file: change.file,
          diff: withoutSensitiveLines(unifiedDiff(change)),
        })),
        applied,
        notes,
        advice: adviceOffers(proof.failed).map(({ fix: { summary, note }, findings }) => ({
          summary,
          note,
          workloads: unique(findings.flatMap(({ review }) => (review ? idOf(review.workload) : []))),
        })),
      };
      const futile = isFutile(proof);
      const heldBack = options.all ? 0 : proof.proven.flatMap((one) => (futile(one) ? [] : one.task.findings)).length;
      return {
        ...redact(result, head),
        heldBack,
        report: (await resultOf(scan)).report,
      };
    }
    for (const {
      fix: { summary, note, changesBehaviour },
      files,
    } of editOffers(sandbox, chosen))
      applied.push({ summary, note, changesBehaviour, files });
    for (const change of changes) edited.set(change.file, following(edited.get(change.file), change));
    const config = await configAfter(input.head.config, changes);
    scan = await runScan({ ...input, head: { ...input.head, config, tree: withChanges(input.head.tree, changes) } });
  }
}

/** Applies verified workload edits, never a grant, until none is left; so a second run changes nothing. */
export function fix(options: FixOptions = {}): Promise<FixResult> {
  return withRedactedError(applyEdits(options));
}
