import type { Remedy } from '../admission/violation.ts';
import type { Change, Plan } from '../base/origin.ts';
import type { PendingFinding } from '../findings/pending.ts';
import { addressInPod, type PodReview } from '../findings/review.ts';
import { patchEntry } from '../sources/kustomize/patch-plan.ts';
import { toYaml } from '../yaml/write.ts';
import type { FileChange } from './apply.ts';
import { isQuotable, replacementsOf, unifiedDiff } from './diff.ts';
import type { Fix } from './fix.ts';
import { describeProposal, proposals } from './proposals.ts';
import { type Proven, type Sandbox, tryEdits } from './trial.ts';

/** A fix, and the findings that it goes with. */
export interface Offer {
  fix: Fix;
  findings: readonly PendingFinding[];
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

function remediesOf(findings: readonly PendingFinding[]): Remedy[] {
  return findings.flatMap(({ violation }) => violation?.remedy ?? []);
}

async function bestEdit(sandbox: Sandbox, review: PodReview, findings: PendingFinding[]): Promise<Offer | undefined> {
  const { request } = review;
  const remedies = remediesOf(findings);
  const options = proposals(review, remedies).flatMap((changes) =>
    request.origin.rewrite(changes).map((plan) => ({ plan, changes })),
  );
  let best: { proven: Proven; plan: Plan; changes: Change[] } | undefined;
  for (const option of options.sort((a, b) => cost(a.plan) - cost(b.plan)).slice(0, MOST_TRIES)) {
    const proven = await tryEdits(sandbox, option.plan.edits, findings);
    if (proven && proven.cleared.length > (best?.proven.cleared.length ?? 0)) best = { ...option, proven };
    if (proven?.cleared.length === findings.length) break;
  }
  if (!best) return undefined;
  const { proven, plan, changes } = best;
  const changesBehaviour = remedies.some(({ hardening }) => !hardening);
  const fix: Fix = {
    summary: describeProposal(request.pod, changes),
    kind: 'edit',
    verified: true,
    changesBehaviour,
    ...showChanges(proven.changes),
    note: plan.note,
  };
  return { fix, proven, findings: proven.cleared };
}

/** For a chart in which neither a value nor a template edit makes the change. */
function postRenderAdvice(review: PodReview, findings: PendingFinding[]): Offer[] {
  const { manifest } = review.workload;
  const [changes] = proposals(review, remediesOf(findings));
  if (!changes || review.unit.type === 'generated' || review.request.origin.rewrite(changes).length > 0) return [];
  const why = manifest.origin.locate([]).foreign
    ? 'No value reaches this, and its template is not in the repository'
    : 'No edit of the values or the template was found that does this';
  const summary = `${describeProposal(review.request.pod, changes)}. ${why}; a post-render patch can`;
  return [
    {
      fix: {
        summary,
        kind: 'advice',
        verified: false,
        manifest: toYaml({
          patches: [
            patchEntry(
              manifest.value,
              changes.map((one) => ({ ...one, path: addressInPod(review, one.path).path })),
            ),
          ],
        }),
      },
      findings,
    },
  ];
}

/** Verified edits for one refused workload: one that only adds hardening, and one for the rest. */
export async function editOffers(
  sandbox: Sandbox,
  review: PodReview,
  errors: readonly PendingFinding[],
): Promise<Offer[]> {
  const curable = errors.filter(({ violation }) => violation?.remedy);
  const groups = [true, false]
    .map((hardening) => curable.filter(({ violation }) => violation?.remedy?.hardening === hardening))
    .filter((group) => group.length > 0);
  const offers: Offer[] = [];
  for (const group of groups) {
    const offer = await bestEdit(sandbox, review, group);
    if (offer) offers.push(offer);
  }
  const isLeft = (finding: PendingFinding): boolean => !offers.some(({ findings }) => findings.includes(finding));
  // Some edits are valid only together, such as dropping privileged and forbidding escalation.
  const together = groups.length > 1 && curable.some(isLeft) ? await bestEdit(sandbox, review, curable) : undefined;
  if (together?.findings.some(isLeft)) offers.push({ ...together, findings: together.findings.filter(isLeft) });
  return curable.some(isLeft) ? [...offers, ...postRenderAdvice(review, curable.filter(isLeft))] : offers;
}
