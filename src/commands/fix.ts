import { join } from 'node:path';
import { UsageError } from '../base/errors.ts';
import type { ScanOptions } from '../config/options.ts';
import { withChanges } from '../fixes/apply.ts';
import { unifiedDiff, withoutSensitiveLines } from '../fixes/diff.ts';
import type { Offer } from '../fixes/edits.ts';
import { type Proven, type Sandbox, tryEdits } from '../fixes/trial.ts';
import { readBlob } from '../host/disk.ts';
import { writeAtomically } from '../host/write.ts';
import type { Report } from '../report/report.ts';
import { findOffers, refusalsOf } from '../scan/fix.ts';
import { redact } from '../scan/redact.ts';
import { sandboxOf } from '../scan/sandbox.ts';
import { resultOf, runScan } from '../scan/scan.ts';
import { openScan } from '../scan/settings.ts';
import type { Blob } from '../tree/blob.ts';

export interface FixOptions extends ScanOptions {
  /** Also make the edits that change behaviour, such as removing a hostPath. */
  all?: boolean;
  dryRun?: boolean;
}

export interface FixResult {
  /** Each file that was changed, or would be, with its unified diff. */
  files: { file: string; diff: string }[];
  /** How many errors only an edit that changes behaviour would clear. */
  heldBack: number;
  /** The scan after the edits. */
  report: Report;
}

/** Edits that each work alone may clash, so they are tried together, and fewer of them until that works. */
async function compatible(sandbox: Sandbox, offers: Offer[]): Promise<Proven | undefined> {
  for (let count = offers.length; count > 0; count = Math.floor(count / 2)) {
    const some = offers.slice(0, count);
    const proven = await tryEdits(
      sandbox,
      some.flatMap((offer) => offer.proven?.edits ?? []),
      some.flatMap(({ findings }) => findings),
    );
    if (proven) return proven;
  }
  return undefined;
}

function save(root: string, edited: Map<string, { before: Blob; after: Blob }>): void {
  for (const [file, { before }] of edited) {
    if (!readBlob(join(root, file), file).bytes.equals(before.bytes))
      throw new UsageError(`${file} changed while fixes were verified; nothing was written`);
  }
  for (const [file, { after }] of edited) writeAtomically(join(root, file), after.bytes);
}

/** Applies verified workload edits, never a grant, until none is left; so a second run changes nothing. */
export async function fix(options: FixOptions = {}): Promise<FixResult> {
  let scan = await runScan(await openScan({ ...options, base: undefined, fixes: false }));
  const edited = new Map<string, { before: Blob; after: Blob }>();
  for (;;) {
    // Each round removes an error and adds none, so the rounds end.
    const { input, head, located } = scan;
    const sandbox = sandboxOf(input.head.tree, head, input.settings);
    const found = await findOffers(sandbox, refusalsOf(located), [], input.settings.onProgress);
    const offers = found.offers.filter(({ proven }) => proven);
    const proven = await compatible(
      sandbox,
      offers.filter((offer) => options.all || !offer.fix.changesBehaviour),
    );
    if (!proven) {
      if (!options.dryRun) save(input.settings.root, edited);
      const files = [...edited].map(([file, { before, after }]) => ({
        file,
        diff: withoutSensitiveLines(
          unifiedDiff(file, before.text, [{ start: 0, end: before.text.length, text: after.text }]),
        ),
      }));
      return {
        files: redact(files, head),
        heldBack: offers.flatMap(({ findings }) => findings).length,
        report: (await resultOf(scan)).report,
      };
    }
    for (const { file, before, after } of proven.changes)
      edited.set(file, { before: edited.get(file)?.before ?? before, after: after() });
    scan = await runScan({ ...input, head: { ...input.head, tree: withChanges(input.head.tree, proven.changes) } });
  }
}
