// Asks Kyverno's CLI about a batch of objects, and reads its answer.

import { flatMapAsync, remember } from '../../base/collections.ts';
import { UsageError } from '../../base/errors.ts';
import { at, type Json, type JsonObject, listAt, objectAt, stringAt } from '../../base/json.ts';
import type { ProgramRunner } from '../../cluster/cluster.ts';
import { parseDocument } from '../../yaml/parse.ts';
import { KYVERNO_CEL_GROUP } from '../policy-engines/kinds.ts';

export interface RuleResult {
  /** `NAME` or `NAMESPACE/NAME`. */
  policy: string;
  isCel: boolean;
  /** Without the prefix of a rule that Kyverno derives for a pod's controllers. */
  rule: string;
  /** `pass`, `fail`, `warn`, `error` or `skip`. */
  result: string;
  message: string;
}

export interface Answer {
  results: RuleResult[];
  /** After mutation. */
  object: JsonObject;
  /** Why the CLI could not judge it. */
  failure?: string;
}

export interface Question {
  policies: readonly JsonObject[];
  exceptions: readonly JsonObject[];
  objects: readonly JsonObject[];
  namespaces: readonly JsonObject[];
}

const CANARY = 'podgate-canary';
const CANARY_POD = {
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: CANARY, namespace: CANARY },
  spec: { containers: [{ name: CANARY, image: CANARY }] },
};
const CANARY_RULE = { name: CANARY, match: { any: [{ resources: { kinds: ['Pod'] } }] }, validate: { deny: {} } };
const CANARY_POLICY = {
  apiVersion: 'kyverno.io/v1',
  kind: 'ClusterPolicy',
  metadata: { name: CANARY },
  spec: { background: false, rules: [{ ...CANARY_RULE, match: { any: [{ resources: { kinds: ['*'] } }] } }] },
};
const ANY_POD = {
  resourceRules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }],
};

const REPORT = /\{"kind":"\w*Report",.*$/gm;
const PRINTED_OBJECT = /^apiVersion:.*?(?=^---$)/gms;

const streamOf = (objects: readonly Json[]): string => objects.map((one) => `${JSON.stringify(one)}\n`).join('---\n');

function withUid(object: JsonObject, uid: Json): JsonObject {
  return { ...object, metadata: { ...objectAt(object, 'metadata'), uid } };
}

function valuesOf(namespaces: readonly JsonObject[]): JsonObject {
  const namespaceSelector = namespaces.map((one) => ({
    name: at(one, 'metadata', 'name') ?? '',
    labels: objectAt(one, 'metadata', 'labels'),
  }));
  const type = { apiVersion: 'cli.kyverno.io/v1alpha1', kind: 'Values', metadata: { name: 'values' } };
  return { ...type, namespaces: [...namespaces], namespaceSelector };
}

/**
 * One answer for each object, or what the CLI said in place of any. Its exit code is the same for a failed rule and for
 * a failed run, so a canary policy shows that it got to every object.
 * Objects may share a name, and are told apart by their uid.
 */
async function apply(run: ProgramRunner, question: Question): Promise<Answer[] | string> {
  const { policies, exceptions, objects, namespaces } = question;
  const sent = [...objects, CANARY_POD].map((object, index) => withUid(object, `uid-${index}`));
  const files = {
    ...Object.fromEntries(
      [...policies, CANARY_POLICY].map((one, index) => [
        `policies/${`${index}`.padStart(5, '0')}.yaml`,
        streamOf([one]),
      ]),
    ),
    'objects.yaml': streamOf(sent),
    'exceptions.yaml': streamOf(exceptions),
    'values.yaml': streamOf([valuesOf(namespaces)]),
  };
  const args = ['apply', 'policies', '--resource=objects.yaml', '--values-file=values.yaml', '--stdin'];
  const report = ['--policy-report', '--output-format=json'];
  const { stdout, stderr } = await run(
    [...args, ...report, ...(exceptions.length > 0 ? ['--exception=exceptions.yaml'] : [])],
    files,
  );
  const results = new Map<Json | undefined, RuleResult[]>();
  for (const entry of (stdout.match(REPORT) ?? []).flatMap((text) => listAt(JSON.parse(text), 'results'))) {
    const text = (key: string): string => stringAt(entry, key) ?? '';
    remember(results, at(entry, 'resources', 0, 'uid'), () => []).push({
      policy: text('policy'),
      isCel: text('source') !== 'kyverno',
      rule: text('rule').replace(/^autogen-(?:cronjob-)?/, ''),
      result: text('result'),
      message: text('message'),
    });
  }
  if (sent.some((_, index) => !results.has(`uid-${index}`))) return stderr.trim().split('\n')[0] || 'it gave no answer';
  const printed = (stdout.match(PRINTED_OBJECT) ?? []).map((text) => objectAt(parseDocument(text)));
  const mutated = new Map(printed.map((one) => [at(one, 'metadata', 'uid'), one]));
  return objects.map((object, index) => ({
    results: results.get(`uid-${index}`) ?? [],
    object: withUid(mutated.get(`uid-${index}`) ?? object, at(object, 'metadata', 'uid') ?? ''),
  }));
}

/** One object that the CLI cannot take, such as one with a field of the wrong type, does not cost the others their answers. */
export async function applyEach(run: ProgramRunner, question: Question): Promise<Answer[]> {
  const answers = await apply(run, question);
  if (typeof answers !== 'string') return answers;
  const { objects } = question;
  const control = objects.length > 0 ? await apply(run, { ...question, objects: [] }) : answers;
  if (typeof control === 'string') throw new UsageError(`kyverno could not apply the policies: ${control}`);
  if (objects.length === 1) return objects.map((object) => ({ object, results: [], failure: answers }));
  const half = objects.length >> 1;
  return flatMapAsync([objects.slice(0, half), objects.slice(half)], (part) =>
    applyEach(run, { ...question, objects: part }),
  );
}

/** The same policy, made to answer for any pod. */
function answering(policy: JsonObject, index: number): JsonObject {
  const spec = objectAt(policy, 'spec');
  const metadata = { name: `policy-${index}`, ...(at(policy, 'metadata', 'namespace') && { namespace: CANARY }) };
  if (!`${policy.apiVersion}`.startsWith(KYVERNO_CEL_GROUP))
    return { ...policy, metadata, spec: { ...spec, rules: [...listAt(spec, 'rules'), CANARY_RULE] } };
  const matchConditions = listAt(spec, 'matchConditions').map((one) => ({
    ...objectAt(one),
    expression: `true || (${at(one, 'expression')}\n)`,
  }));
  return { ...policy, metadata, spec: { ...spec, matchConstraints: ANY_POD, matchConditions } };
}

/** The CLI passes over some policies that it cannot load without a word, and gives up at others. */
export async function unloadable(run: ProgramRunner, policies: readonly JsonObject[]): Promise<JsonObject[]> {
  const namespaces = [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: CANARY } }];
  const answers = await apply(run, {
    policies: policies.map(answering),
    exceptions: [],
    objects: [CANARY_POD],
    namespaces,
  });
  if (typeof answers !== 'string') {
    const answered = new Set(answers[0]?.results.map(({ policy }) => policy.replace(/.*\//, '')));
    return policies.filter((_, index) => !answered.has(`policy-${index}`));
  }
  if (policies.length <= 1) return [...policies];
  const half = policies.length >> 1;
  return [...(await unloadable(run, policies.slice(0, half))), ...(await unloadable(run, policies.slice(half)))];
}
