import { INVALID } from '../admission/chain.ts';
import { assign, objectAt } from '../base/json.ts';
import { LEVELS, PSA_PREFIX, strictness } from '../cluster/levels.ts';
import { labelPath } from '../cluster/namespace.ts';
import type { Draft, Judged } from '../findings/draft.ts';
import type { Offer } from './edits.ts';
import type { Fix } from './fix.ts';
import { bindingGrants, wideningGrant } from './policy-grants.ts';
import type { Workbench } from './trial.ts';
import type { WhatIf } from './what-if.ts';

const ENFORCE = `${PSA_PREFIX}enforce`;

/** The strictest enforce label that admits the pod. */
function labelGrant(judged: Judged, whatIf: WhatIf): Fix[] {
  const { definition, psa, request } = judged.ruling.context;
  const current = definition?.manifest.value ?? {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name: request.namespace },
  };
  const looser = LEVELS.slice(0, strictness(psa.enforce.level)).reverse();
  const level = looser.find(
    (one) => whatIf.applying([objectAt(assign(current, labelPath(ENFORCE), one))], judged).admitted,
  );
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
  bench: Workbench,
  whatIf: WhatIf,
  judged: Judged,
  errors: readonly Draft[],
): Promise<Offer[]> {
  const { results, context } = judged.ruling;
  const { engine } = context;
  if (errors.some(({ rule }) => rule === INVALID)) return [];
  const fixes =
    engine && results[engine]?.allowed === false
      ? [...bindingGrants(engine, judged, whatIf), ...(await wideningGrant(engine, judged, errors, whatIf, bench))]
      : labelGrant(judged, whatIf);
  return fixes.map((fix) => ({ fix, drafts: errors }));
}
