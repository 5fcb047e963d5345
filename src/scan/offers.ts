import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import { groupBy } from '../base/collections.ts';
import { messageOf } from '../base/errors.ts';
import { type Draft, idOf, type Judged } from '../findings/draft.ts';
import { editOffers, type Offer } from '../fixes/edits.ts';
import { grantOffers } from '../fixes/grants.ts';
import { WhatIf } from '../fixes/what-if.ts';
import type { Run } from './run.ts';
import { fixWithoutSecrets } from './secrets.ts';
import { workbenchOf } from './workbench.ts';

/** The new errors of each refused workload; those of real units first, then those of charts' variants. */
export function refusalsOf({ located }: Run): [Judged, Draft[]][] {
  const errors = located
    .filter(({ finding }) => finding.status === 'new' && finding.severity === 'error')
    .map(({ draft }) => draft);
  const refusals = [...groupBy(errors, ({ judged }) => judged)].flatMap(([judged, own]): [Judged, Draft[]][] =>
    judged ? [[judged, own]] : [],
  );
  return refusals.sort(([a], [b]) => Number(a.deployed.variant) - Number(b.deployed.variant));
}

export async function offersFor(
  { invocation, head }: Run,
  refusals: [Judged, Draft[]][],
  withGrants: boolean,
): Promise<Offer[]> {
  const bench = workbenchOf(invocation.head.tree, head);
  const whatIfs = new Map(head.map((survey) => [survey.judge.cluster.name, new WhatIf(survey)]));
  const limit = pLimit(availableParallelism());
  let done = 0;
  const offersOf = async ([judged, errors]: [Judged, Draft[]]): Promise<Offer[]> => {
    const whatIf = withGrants ? whatIfs.get(judged.ruling.context.cluster.name) : undefined;
    const offers = [
      ...(await editOffers(bench, judged, errors)),
      ...(whatIf ? await grantOffers(bench, whatIf, judged, errors) : []),
    ];
    invocation.options.onProgress?.({ stage: 'fixing', done: ++done, total: refusals.length });
    return offers;
  };
  // The verdict stands without its fixes.
  const giveUp = ({ workload }: Judged, error: unknown): Offer[] => {
    invocation.notes.push(`podgate could not look for a fix for ${idOf(workload)}: ${messageOf(error)}`);
    return [];
  };
  return (
    await Promise.all(
      refusals.map((refusal) => limit(offersOf, refusal).catch((error: unknown) => giveUp(refusal[0], error))),
    )
  ).flat();
}

/** Gives the findings of the first `most` refused workloads their fixes. */
export async function attachFixes(run: Run, most: number): Promise<void> {
  const refusals = refusalsOf(run);
  const findings = new Map(run.located.map(({ draft, finding }) => [draft, finding]));
  for (const { fix, drafts } of await offersFor(run, refusals.slice(0, most), true)) {
    const shown = drafts[0]?.judged ? fixWithoutSecrets(fix, drafts[0].judged.deployed) : fix;
    if (shown) for (const draft of drafts) findings.get(draft)?.fixes.push(shown);
  }
  if (refusals.length > most)
    run.invocation.notes.push(
      `Fixes were sought for the first ${most} of ${refusals.length} refused workloads; fixes in .podgate.yaml raises that.`,
    );
}
