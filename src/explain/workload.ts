// Explains each step of the decision on one workload.

import { INVALID, stagesOf } from '../admission/chain.ts';
import { POLICY_NAMES } from '../admission/policies.ts';
import { isError } from '../admission/uncertainty.ts';
import type { Verdict } from '../admission/verdict.ts';
import { groupBy, unique } from '../base/collections.ts';
import { UsageError } from '../base/errors.ts';
import { listed, nearest } from '../base/words.ts';
import type { ScanOptions } from '../config/options.ts';
import { NEVER_STARTS } from '../findings/kubelet.ts';
import type { PendingFinding } from '../findings/pending.ts';
import type { PodReview } from '../findings/review.ts';
import type { DecisionAccount } from '../report/explain/decision.ts';
import { imagesOf } from '../scan/images/images.ts';
import { redact } from '../scan/redact/redact.ts';
import { admitRevisions } from '../scan/scan.ts';
import { openScan } from '../scan/settings/settings.ts';
import { idOf } from '../workloads/pod-source.ts';
import { isMadeBy } from './match.ts';
import { injectionStage } from './stages/injection.ts';
import { otherEngines, otherStages } from './stages/others.ts';
import { defaultingStage, sourceStage, validationStage } from './stages/pod.ts';
import { policyStage } from './stages/policies.ts';
import { psaStage } from './stages/psa.ts';
import { whereElse } from './unseen.ts';

const MAX_EDITS = 6;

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
function select(typed: string, all: PodReview[]): PodReview[] {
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

function verdictOf({ admitted, results, violations, context: { engine, namespace } }: Verdict): string {
  const result = engine && results[engine];
  const policy = engine && result?.policy && `${POLICY_NAMES[engine]} "${result.policy}"`;
  const level = results.psa && !results.psa.exempt && `PSA at ${results.psa.level}`;
  if (admitted) {
    const warns = violations.some(({ severity }) => severity === 'warning') ? ', with a warning' : '';
    const admitters = [policy, level].filter(Boolean).join(' and ');
    return admitters ? `by ${admitters}${warns}.` : 'no engine judges it.';
  }
  const refusers = [
    engine &&
      !result?.allowed &&
      `${POLICY_NAMES[engine]} admission${result?.closest ? `, where "${result.closest}" comes closest` : ''}`,
    (namespace.fieldErrors.length > 0 || violations.some(({ rule }) => rule === INVALID)) && 'API validation',
    results.psa?.allowed === false && level,
    ...otherEngines(violations.filter(isError)).map((name) => `the ${name} engine`),
  ];
  return `by ${refusers.filter(Boolean).join(' and ')}.`;
}

/** @param aboutImages the findings of the scan's images. */
async function accountOf(review: PodReview, aboutImages: readonly PendingFinding[]): Promise<DecisionAccount> {
  const { workload, unit, verdict } = review;
  const stuck = aboutImages.filter((one) => one.review === review && one.rule === NEVER_STARTS);
  const certainty = stuck.some(({ severity }) => severity === 'error') ? 'would' : 'may';
  const stages = await stagesOf(verdict.template, verdict.context);
  return {
    workload: idOf(workload),
    units: [unit.id],
    cluster: verdict.context.cluster.name,
    admitted: verdict.admitted,
    verdict: verdictOf(verdict) + (stuck.length > 0 ? ` But a container ${certainty} not start.` : ''),
    stages: [
      sourceStage(review),
      defaultingStage(review, stages),
      ...injectionStage(stages),
      ...policyStage(review, stages),
      ...validationStage(review, stages),
      ...psaStage(review),
      ...otherStages(review, stages),
      ...(stuck.length > 0 ? [{ text: 'Starting', details: stuck.map(({ message }) => ({ text: message })) }] : []),
    ],
  };
}

/** The whole decision on `KIND/NAME` or `KIND/NAMESPACE/NAME`, for each unit and cluster that has it. */
export async function explainWorkload(typed: string, options: ScanOptions = {}): Promise<DecisionAccount[]> {
  const input = await openScan(options);
  const { head: scans } = await admitRevisions(input);
  const all = scans.flatMap(({ reviews }) => reviews);
  const found = select(typed, all);
  if (found.length === 0) {
    const name = typed.slice(typed.lastIndexOf('/') + 1);
    const guess = nearest(
      name,
      unique(all.map(({ workload }) => workload.manifest.name)),
      Math.min(MAX_EDITS, name.length / 2),
    );
    const similar = all.filter(({ workload: { manifest } }) => manifest.name === guess || manifest.name.includes(name));
    const ids = unique(similar.map(({ workload }) => idOf(workload)));
    const advice = ids.length > 0 ? `did you mean ${listed(ids)}?` : 'podgate scan --format json names them all';
    throw new UsageError(
      redact([`the scan holds no workload ${typed}; ${advice}`, ...whereElse(scans)].join('\n'), scans),
    );
  }
  const { findings = [] } = (await imagesOf(input.head, scans, input)) ?? {};
  // A chart's variants mostly fare alike, and differ only in the unit that the source stage names.
  const alike = groupBy(
    redact(await Promise.all(found.map((review) => accountOf(review, findings))), scans),
    ({ units, stages: [source, ...rest], ...account }) => JSON.stringify([account, source?.details?.[0], rest]),
  );
  return [...alike.values()].map((same) => ({ ...same[0], units: unique(same.flatMap(({ units }) => units)) }));
}
