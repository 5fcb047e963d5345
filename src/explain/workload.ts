import { INVALID, stagesOf } from '../admission/chain.ts';
import type { Ruling } from '../admission/judge.ts';
import { POLICY_NAMES } from '../admission/policies.ts';
import { groupBy, unique } from '../base/collections.ts';
import { UsageError } from '../base/errors.ts';
import { listed, nearest } from '../base/words.ts';
import type { ScanOptions } from '../config/options.ts';
import { idOf, type Judged } from '../findings/draft.ts';
import type { DecisionAccount, Entry } from '../report/explain/decision.ts';
import { openInvocation } from '../scan/invocation.ts';
import { withoutSecrets } from '../scan/secrets.ts';
import { isMadeBy } from './match.ts';
import { defaultingStage, sourceStage, validationStage } from './stages/pod.ts';
import { policyStage } from './stages/policies.ts';
import { psaStage } from './stages/psa.ts';
import { blindSpots, surveysOf } from './survey.ts';

const MOST_EDITS = 6;

/** kubectl's short names. */
const ALIASES = new Map(
  Object.entries({
    po: 'pod',
    deploy: 'deployment',
    rs: 'replicaset',
    rc: 'replicationcontroller',
    sts: 'statefulset',
    ds: 'daemonset',
    cj: 'cronjob',
    dc: 'deploymentconfig',
  }),
);

/** The workloads of that kind and name; else those that make an object of that name. */
function select(typed: string, all: Judged[]): Judged[] {
  const [first = '', ...rest] = typed.split('/');
  if (rest.length > 2 || rest.includes('')) throw new UsageError(`"${typed}" is not KIND/NAME or KIND/NAMESPACE/NAME`);
  const word = first.toLowerCase().replace(/\..*/s, '');
  const kind = ALIASES.get(word) ?? word;
  const [name = '', namespace] = rest.toReversed();
  const near = all.filter(({ workload }) => namespace === undefined || workload.namespace === namespace);
  const named = near.filter(
    ({ workload: { manifest } }) =>
      manifest.name === name && [kind, kind.replace(/s$/, '')].includes(manifest.kind.toLowerCase()),
  );
  if (named.length > 0 || !/^(?:pod|replicaset|job|replicationcontroller)s?$/.test(kind)) return named;
  return near.filter(({ workload: { manifest } }) => isMadeBy(name, manifest.kind, manifest.name));
}

function verdictOf({ admitted, results, violations, context: { engine, namespace } }: Ruling): string {
  const result = engine && results[engine];
  const policy = engine && result?.policy && `${POLICY_NAMES[engine]} "${result.policy}"`;
  const level = results.psa && !results.psa.exempt && `PSA at ${results.psa.level}`;
  if (admitted) {
    const warns = violations.some(({ severity }) => severity === 'warning') ? ', with a warning' : '';
    const judges = [policy, level].filter(Boolean).join(' and ');
    return judges ? `by ${judges}${warns}.` : 'no engine judges it.';
  }
  const refusers = [
    engine &&
      !result?.allowed &&
      `${POLICY_NAMES[engine]} admission${result?.closest ? `, where "${result.closest}" comes closest` : ''}`,
    (namespace.fieldErrors.length > 0 || violations.some(({ rule }) => rule === INVALID)) && 'API validation',
    results.psa?.allowed === false && level,
  ];
  return `by ${refusers.filter(Boolean).join(' and ')}.`;
}

function accountOf(judged: Judged): DecisionAccount {
  const { workload, deployed, ruling } = judged;
  const stages = stagesOf(ruling.template, ruling.context);
  const masked = ({ text, place, details }: Entry): Entry => ({
    text: withoutSecrets(text, deployed),
    place,
    details: details?.map(masked),
  });
  return {
    workload: idOf(workload),
    units: [deployed.id],
    cluster: ruling.context.cluster.name,
    admitted: ruling.admitted,
    verdict: verdictOf(ruling),
    stages: [
      sourceStage(judged),
      defaultingStage(judged, stages),
      ...policyStage(judged, stages),
      ...validationStage(judged, stages),
      ...psaStage(judged),
    ].map(masked),
  };
}

/** The whole decision on `KIND/NAME` or `KIND/NAMESPACE/NAME`, for each unit and cluster that has it. */
export async function explainWorkload(typed: string, options: ScanOptions = {}): Promise<DecisionAccount[]> {
  const invocation = await openInvocation(options);
  const surveys = await surveysOf(invocation);
  const all = surveys.flatMap(({ judged }) => judged);
  const found = select(typed, all);
  if (found.length === 0) {
    const name = typed.slice(typed.lastIndexOf('/') + 1);
    const guess = nearest(
      name,
      unique(all.map(({ workload }) => workload.manifest.name)),
      Math.min(MOST_EDITS, name.length / 2),
    );
    const similar = all.filter(({ workload: { manifest } }) => manifest.name === guess || manifest.name.includes(name));
    const ids = unique(similar.map(({ workload }) => idOf(workload)));
    const advice = ids.length > 0 ? `did you mean ${listed(ids)}?` : 'podgate scan --format json names them all';
    throw new UsageError(
      [`the scan holds no workload ${typed}; ${advice}`, ...blindSpots(invocation, surveys)].join('\n'),
    );
  }
  // A chart's variants mostly fare alike, and differ only in the unit that the source stage names.
  const alike = groupBy(found.map(accountOf), ({ units, stages: [source, ...rest], ...account }) =>
    JSON.stringify([account, source?.details?.[0], rest]),
  );
  return [...alike.values()].map((same) => ({ ...same[0], units: unique(same.flatMap(({ units }) => units)) }));
}
