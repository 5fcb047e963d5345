import { groupBy } from '../base/collections.ts';
import type { Edit } from '../base/origin.ts';
import { compareDrafts } from '../findings/compare.ts';
import { type Draft, identityInUnit, identityOf, idOf, type Judged } from '../findings/draft.ts';
import { workloadHints } from '../findings/hints/hints.ts';
import { verdictDrafts } from '../findings/verdicts.ts';
import type { Tree } from '../tree/tree.ts';
import { type FileChange, planChanges } from './apply.ts';

/** The workloads that some changed files can affect, on every cluster, before and after. */
export interface Rejudged {
  before: Judged[];
  after: Judged[];
}

/** Where edits are tried: on a copy of the tree, with the real renderers. */
export interface Workbench {
  tree: Tree;
  /** Undefined when something no longer renders. */
  rejudge(changes: FileChange[]): Promise<Rejudged | undefined>;
}

export interface Proven {
  edits: Edit[];
  changes: FileChange[];
  /** Those of the wanted findings that the edits remove. */
  cleared: Draft[];
}

function draftsOn(judged: Judged): Draft[] {
  return [...verdictDrafts(judged), ...workloadHints(judged)];
}

function keyOf({ workload, ruling }: Judged): string {
  return `${ruling.context.cluster.name}\0${idOf(workload)}`;
}

/** Undefined unless the edits remove a wanted finding, add none, and keep every workload. */
export async function tryEdits(bench: Workbench, edits: Edit[], wanted: readonly Draft[]): Promise<Proven | undefined> {
  const changes = planChanges(bench.tree, edits);
  const outcome = changes && (await bench.rejudge(changes));
  if (!changes || !outcome) return undefined;
  const { before, after } = outcome;
  if (before.map(keyOf).sort().join('\n') !== after.map(keyOf).sort().join('\n')) return undefined;
  const drafts = after.flatMap(draftsOn);
  const { existing, gone } = compareDrafts(before.flatMap(draftsOn), drafts);
  // A pod that PSP or SCC refused never reached PSA, whose warnings were there all along.
  const unreached = new Set(before.filter(({ ruling }) => !ruling.results.psa).map(keyOf));
  const isRevealed = ({ rule, severity, judged }: Draft): boolean =>
    severity !== 'error' && rule.startsWith('psa/') && judged !== undefined && unreached.has(keyOf(judged));
  const errors = groupBy(
    gone.filter(({ severity }) => severity === 'error'),
    (draft) => identityOf({ ...draft, severity: 'error' }),
  );
  // A setting that one mode refused and another only warns about is lessened, not added.
  const isLessened = (draft: Draft): boolean =>
    draft.severity !== 'error' && errors.has(identityOf({ ...draft, severity: 'error' }));
  if (drafts.some((draft) => !existing.has(draft) && !isRevealed(draft) && !isLessened(draft))) return undefined;
  const goneKeys = new Set(gone.map(identityInUnit));
  const cleared = wanted.filter((draft) => goneKeys.has(identityInUnit(draft)));
  return cleared.length > 0 ? { edits, changes, cleared } : undefined;
}
