// Starts few Kyverno processes: objects under the same policies are sent together, and no object is sent twice.

import DataLoader from 'dataloader';
import { groupBy, lazy, remember, uniqueBy } from '../../base/collections.ts';
import { type JsonObject, objectAt, stringAt } from '../../base/json.ts';
import type { ProgramRunner } from '../../cluster/cluster.ts';
import type { View } from '../../cluster/view.ts';
import type { AdmissionContext } from '../context.ts';
import { namespaceObjectOf, unknownLabelsIn, visibleObjects } from '../policy-engines/context.ts';
import { KYVERNO_EXCEPTION_KINDS } from '../policy-engines/kinds.ts';
import type { Subject } from '../policy-engines/subjects.ts';
import { type Answer, applyEach, type RuleResult, unloadable } from './cli.ts';
import { callsOut, documentOf, type OfflineRule, offlineRule } from './offline.ts';
import { mayMatch, type Stage, visibleRules } from './rules.ts';

export interface Outcome {
  /** After mutation. */
  object: JsonObject;
  results: { rule: OfflineRule; result: string; message: string }[];
}

interface Item {
  object: JsonObject;
  namespace: JsonObject;
}

const MAX_BATCH = 1000;
/** The result of a rule whose policy or object the CLI does not load. */
export const UNLOADABLE = 'unloadable';

/** One set of policies and exceptions, with the answers that it has given. */
class Session {
  private readonly loader = new DataLoader<Item, Answer, string>((items) => this.answers(items), {
    cacheKeyFn: (item) => JSON.stringify(item),
    maxBatchSize: MAX_BATCH,
    // Pods reach a plugin after differing numbers of steps.
    batchScheduleFn: (dispatch) => setImmediate(dispatch),
  });
  private readonly readsNamespaces = lazy(() =>
    /namespace(?:Selector|Object|Labels)/.test(JSON.stringify([this.policies, this.exceptions])),
  );
  /** Their positions among the policies. */
  readonly rejected = lazy(async () =>
    (await unloadable(this.run, this.policies)).map((one) => this.policies.indexOf(one)),
  );

  constructor(
    private readonly run: ProgramRunner,
    private readonly policies: readonly JsonObject[],
    private readonly exceptions: readonly JsonObject[],
  ) {}

  ask({ object, namespace }: Item): Promise<Answer> {
    // Where no policy looks at a namespace, an answer holds whatever its labels.
    const byName = { ...namespace, metadata: { name: stringAt(namespace, 'metadata', 'name') ?? '' } };
    return this.loader.load({ object, namespace: this.readsNamespaces() ? namespace : byName });
  }

  private async answers(items: readonly Item[]): Promise<Answer[]> {
    const rejected = await this.rejected();
    const policies = this.policies.filter((_, index) => !rejected.includes(index));
    // One run knows each namespace in one way only.
    const versions = new Map<string | undefined, string[]>();
    const rounds = groupBy(items, ({ namespace }) => {
      const known = remember(versions, stringAt(namespace, 'metadata', 'name'), () => []);
      const text = JSON.stringify(namespace);
      return known.includes(text) ? known.indexOf(text) : known.push(text) - 1;
    });
    const answers = new Map<Item | undefined, Answer>();
    for (const round of rounds.values()) {
      const namespaces = uniqueBy(
        round.map(({ namespace }) => namespace),
        (one) => JSON.stringify(one),
      );
      const objects = round.map(({ object }) => object);
      const own = await applyEach(this.run, { policies, exceptions: this.exceptions, objects, namespaces });
      for (const [index, answer] of own.entries()) answers.set(round[index], answer);
    }
    return items.map((item) => answers.get(item) as Answer);
  }
}

interface Prepared {
  session: Session;
  /** The rules of each policy. */
  policies: OfflineRule[][];
}

const sessions = new WeakMap<ProgramRunner, Map<string, Session>>();
const preparedByView = new WeakMap<View, Map<string, Prepared>>();

/** The CLI knows no custom resource's plural, which the CEL kinds match by. */
function prepared(run: ProgramRunner, context: AdmissionContext, stage: Stage, isCustom: boolean): Prepared {
  const { view } = context;
  const unknown = unknownLabelsIn(context);
  return remember(
    remember(preparedByView, view, () => new Map()),
    JSON.stringify([stage, unknown, isCustom]),
    () => {
      const rules = visibleRules(view).filter((rule) => rule.stage === stage && !(isCustom && rule.isCel));
      const byPolicy = [
        ...groupBy(
          rules.map((rule) => offlineRule(rule, unknown)),
          ({ policy }) => policy,
        ),
      ];
      const documents = byPolicy.map(([policy, own]) => documentOf(policy, own));
      const exceptions = visibleObjects(view, KYVERNO_EXCEPTION_KINDS)
        .filter(({ manifest }) => !callsOut(manifest.value))
        .map(({ manifest: { value, name }, namespace = '' }) => ({
          ...value,
          metadata: { name, namespace },
          spec: objectAt(value, 'spec'),
        }));
      const session = remember(
        remember(sessions, run, () => new Map()),
        JSON.stringify([documents, exceptions]),
        () => new Session(run, documents, exceptions),
      );
      return { session, policies: byPolicy.map(([, own]) => own) };
    },
  );
}

function ruleOf(rules: readonly OfflineRule[], { policy: id, isCel, rule: name }: RuleResult): OfflineRule | undefined {
  const own = rules.filter(
    ({ policy: { manifest, namespace }, ...rule }) =>
      rule.isCel === isCel &&
      (id === `${namespace}/${manifest.name}` || (id === manifest.name && (isCel || !namespace))),
  );
  // Kyverno cuts the name of a derived rule short.
  return own.find((rule) => isCel || rule.name === name) ?? own.find((rule) => rule.name.startsWith(name));
}

const POD = { apiVersion: 'v1', kind: 'Pod' };

/** What the rules of one stage make of an object. */
export async function askKyverno(
  run: ProgramRunner,
  stage: Stage,
  subject: Subject,
  context: AdmissionContext,
): Promise<Outcome> {
  const { object, isCustom = false } = subject;
  const { session, policies } = prepared(run, context, stage, isCustom);
  const { namespace } = context.request;
  const concerns = (rule: OfflineRule): boolean => mayMatch(rule, object, namespace);
  // Kyverno derives rules for a pod's controllers from those for pods.
  const rules = policies.flat().filter((rule) => concerns(rule) || (!isCustom && mayMatch(rule, POD, namespace)));
  if (rules.length === 0) return { object, results: [] };
  const answer = await session.ask({ object, namespace: namespaceObjectOf(context) });
  if (answer.failure) {
    const message = `the CLI cannot judge this ${subject.kind} (${answer.failure})`;
    return { object, results: rules.filter(concerns).map((rule) => ({ rule, result: UNLOADABLE, message })) };
  }
  const rejected = (await session.rejected()).flatMap((index) => policies[index]?.find(concerns) ?? []);
  return {
    object: answer.object,
    results: [
      ...answer.results.flatMap(({ result, message, ...named }) => {
        const rule = ruleOf(policies.flat(), { result, message, ...named });
        return rule && result !== 'skip' ? { rule, result, message } : [];
      }),
      ...rejected.map((rule) => ({ rule, result: UNLOADABLE, message: 'the CLI does not accept the policy' })),
    ],
  };
}
