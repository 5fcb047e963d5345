import { INVALID } from '../admission/chain.ts';
import { LEVELS, PSA_PREFIX, strictness } from '../cluster/levels.ts';
import type { PendingFinding } from '../findings/pending.ts';
import type { PodReview } from '../findings/review.ts';
import { underLevel, type WhatIf } from '../findings/what-if.ts';
import type { Offer } from './edits.ts';
import type { Fix } from './fix.ts';
import { bindingGrants, wideningGrant } from './policy-grants.ts';
import type { Sandbox } from './trial.ts';

const ENFORCE = `${PSA_PREFIX}enforce`;

/** The strictest enforce label that admits the pod. */
function labelGrant(review: PodReview, whatIf: WhatIf): Fix[] {
  const { psa, request } = review.verdict.context;
  const looser = LEVELS.slice(0, strictness(psa.enforce.level)).reverse();
  const level = looser.find((one) => underLevel(whatIf, review, one).admitted);
  const note =
    level === 'privileged'
      ? 'That switches PSA off for every pod there, so prefer a namespace of its own.'
      : 'That holds for every pod there.';
  return level
    ? [{ summary: `Label namespace "${request.namespace}" ${ENFORCE}: ${level}`, kind: 'grant', verified: true, note }]
    : [];
}

/** The least that would admit a refused pod unchanged. Grants are only ever offered, never applied. */
export async function grantOffers(
  sandbox: Sandbox,
  whatIf: WhatIf,
  review: PodReview,
  errors: readonly PendingFinding[],
): Promise<Offer[]> {
  const { results, context } = review.verdict;
  const { engine } = context;
  if (errors.some(({ rule }) => rule === INVALID)) return [];
  const fixes =
    engine && results[engine]?.allowed === false
      ? [...bindingGrants(engine, review, whatIf), ...(await wideningGrant(engine, review, errors, whatIf, sandbox))]
      : labelGrant(review, whatIf);
  return fixes.map((fix) => ({ fix, findings: errors }));
}
