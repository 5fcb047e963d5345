import type { Remedy } from '../admission/violation.ts';
import type { Change, Plan } from '../base/origin.ts';
import type { Draft, Judged } from '../findings/draft.ts';
import { patchEntry } from '../sources/kustomize/patch-plan.ts';
import { toYaml } from '../yaml/write.ts';
import type { FileChange } from './apply.ts';
import { isQuotable, replacementsOf, unifiedDiff } from './diff.ts';
import type { Fix } from './fix.ts';
import { describeProposal, proposals } from './proposals.ts';
import { type Proven, tryEdits, type Workbench } from './trial.ts';

/** A fix, and the findings that it goes with. */
export interface Offer {
  fix: Fix;
  drafts: readonly Draft[];
  /** For a workload edit: how to make it. */
  proven?: Proven;
}

/** Each costs a render, so a workload that resists gets only this many tries. */
const MOST_TRIES = 4;

export function showChanges(changes: FileChange[]): Pick<Fix, 'diff' | 'replacements'> {
  const diff = changes.map(({ file, before, splices }) => unifiedDiff(file, before.text, splices)).join('');
  return isQuotable(diff)
    ? { diff, replacements: changes.flatMap(({ file, before, splices }) => replacementsOf(file, before.text, splices)) }
    : {};
}

/** Values come before templates and added patches, which a plan's note or line edits give away. */
function cost({ edits, note }: Plan): number {
  return edits.filter((edit) => 'insert' in edit).length + (note ? 1 : 0);
}

function remediesOf(drafts: readonly Draft[]): Remedy[] {
  return drafts.flatMap(({ violation }) => violation?.remedy ?? []);
}

async function bestEdit(bench: Workbench, judged: Judged, drafts: Draft[]): Promise<Offer | undefined> {
  const { manifest } = judged.workload;
  const remedies = remediesOf(drafts);
  const options = proposals(judged, remedies).flatMap((changes) =>
    manifest.origin.rewrite(changes).map((plan) => ({ plan, changes })),
  );
  let best: { proven: Proven; plan: Plan; changes: Change[] } | undefined;
  for (const option of options.sort((a, b) => cost(a.plan) - cost(b.plan)).slice(0, MOST_TRIES)) {
    const proven = await tryEdits(bench, option.plan.edits, drafts);
    if (proven && proven.cleared.length > (best?.proven.cleared.length ?? 0)) best = { ...option, proven };
    if (proven?.cleared.length === drafts.length) break;
  }
  if (!best) return undefined;
  const { proven, plan, changes } = best;
  const changesBehaviour = remedies.some(({ hardening }) => !hardening);
  const fix: Fix = {
    summary: describeProposal(manifest.value, changes),
    kind: 'edit',
    verified: true,
    changesBehaviour,
    ...showChanges(proven.changes),
    note: plan.note,
  };
  return { fix, proven, drafts: proven.cleared };
}

/** For a chart in which neither a value nor a template edit makes the change. */
function postRenderAdvice(judged: Judged, drafts: Draft[]): Offer[] {
  const { manifest } = judged.workload;
  const [changes] = proposals(judged, remediesOf(drafts));
  if (!changes || judged.deployed.unit.type === 'generated' || manifest.origin.rewrite(changes).length > 0) return [];
  const why = manifest.origin.locate([]).foreign
    ? 'No value reaches this, and its template is not in the repository'
    : 'No edit of the values or the template was found that does this';
  const summary = `${describeProposal(manifest.value, changes)}. ${why}; a post-render patch can`;
  return [
    {
      fix: {
        summary,
        kind: 'advice',
        verified: false,
        manifest: toYaml({ patches: [patchEntry(manifest.value, changes)] }),
      },
      drafts,
    },
  ];
}

/** Verified edits for one refused workload: one that only adds hardening, and one for the rest. */
export async function editOffers(bench: Workbench, judged: Judged, errors: readonly Draft[]): Promise<Offer[]> {
  const curable = errors.filter(({ violation }) => violation?.remedy);
  const groups = [true, false]
    .map((hardening) => curable.filter(({ violation }) => violation?.remedy?.hardening === hardening))
    .filter((group) => group.length > 0);
  const offers: Offer[] = [];
  for (const group of groups) {
    const offer = await bestEdit(bench, judged, group);
    if (offer) offers.push(offer);
  }
  const isLeft = (draft: Draft): boolean => !offers.some(({ drafts }) => drafts.includes(draft));
  // Some edits are valid only together, such as dropping privileged and forbidding escalation.
  const together = groups.length > 1 && curable.some(isLeft) ? await bestEdit(bench, judged, curable) : undefined;
  if (together?.drafts.some(isLeft)) offers.push({ ...together, drafts: together.drafts.filter(isLeft) });
  return curable.some(isLeft) ? [...offers, ...postRenderAdvice(judged, curable.filter(isLeft))] : offers;
}
