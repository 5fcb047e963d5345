import { groupBy } from '../base/collections.ts';
import type { Edit } from '../base/origin.ts';
import { compareFindings } from '../findings/compare.ts';
import { workloadHints } from '../findings/hints/hints.ts';
import { identityInUnit, identityOf, type PendingFinding } from '../findings/pending.ts';
import type { PodReview } from '../findings/review.ts';
import { verdictFindings } from '../findings/verdicts.ts';
import type { Tree } from '../tree/tree.ts';
import { idOf } from '../workloads/pod-source.ts';
import { type FileChange, planChanges } from './apply.ts';

/** The workloads that some changed files can affect, on every cluster, before and after. */
export interface Rescan {
  before: PodReview[];
  after: PodReview[];
}

/** Where edits are tried: on a copy of the tree, with the real renderers. */
export interface Sandbox {
  tree: Tree;
  /** Undefined when something no longer renders. */
  rescan(changes: FileChange[]): Promise<Rescan | undefined>;
}

export interface Proven {
  edits: Edit[];
  changes: FileChange[];
  /** Those of the wanted findings that the edits remove. */
  cleared: PendingFinding[];
}

function findingsOn(review: PodReview): PendingFinding[] {
  return [...verdictFindings(review), ...workloadHints(review)];
}

function keyOf({ workload, verdict }: PodReview): string {
  return `${verdict.context.cluster.name}\0${idOf(workload)}`;
}

/** Undefined unless the edits remove a wanted finding, add none, and keep every workload. */
export async function tryEdits(
  sandbox: Sandbox,
  edits: Edit[],
  wanted: readonly PendingFinding[],
): Promise<Proven | undefined> {
  const changes = planChanges(sandbox.tree, edits);
  const outcome = changes && (await sandbox.rescan(changes));
  if (!changes || !outcome) return undefined;
  const { before, after } = outcome;
  if (before.map(keyOf).sort().join('\n') !== after.map(keyOf).sort().join('\n')) return undefined;
  const findings = after.flatMap(findingsOn);
  const { existing, gone } = compareFindings(before.flatMap(findingsOn), findings, { base: before, head: after });
  // A pod that PSP or SCC refused never reached PSA, whose warnings were there all along.
  const unreached = new Set(before.filter(({ verdict }) => !verdict.results.psa).map(keyOf));
  const isRevealed = ({ rule, severity, review }: PendingFinding): boolean =>
    severity !== 'error' && rule.startsWith('psa/') && review !== undefined && unreached.has(keyOf(review));
  const errors = groupBy(
    gone.filter(({ severity }) => severity === 'error'),
    (finding) => identityOf({ ...finding, severity: 'error' }),
  );
  // A setting that one mode refused and another only warns about is lessened, not added.
  const isLessened = (finding: PendingFinding): boolean =>
    finding.severity !== 'error' && errors.has(identityOf({ ...finding, severity: 'error' }));
  if (findings.some((finding) => !existing.has(finding) && !isRevealed(finding) && !isLessened(finding)))
    return undefined;
  const goneKeys = new Set(gone.map(identityInUnit));
  const cleared = wanted.filter((finding) => goneKeys.has(identityInUnit(finding)));
  return cleared.length > 0 ? { edits, changes, cleared } : undefined;
}
