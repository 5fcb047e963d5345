// Decides which existing value a template could print for a securityContext that no value reaches.

import { groupBy, minBy, remember } from '../../../base/collections.ts';
import { at, formatPath, isObject, type Json, listAt, objectAt, type Path } from '../../../base/json.ts';
import type { Key } from '../../../gotemplate/tag.ts';
import { BUILT_IN_WORKLOADS } from '../../../workloads/templates.ts';
import { type EvaluatedDocument, evaluateDocument, valueAt } from './evaluated.ts';
import type { Evaluator } from './evaluator.ts';
import { feedOf, SWITCH_NAMES } from './feeds.ts';

type Level = 'pod' | 'container';

const MAX_TEMPLATES = 12;
const chartWide = new WeakMap<Evaluator, Map<string, Key[]>>();

function levelOf(context: Path): Level {
  return typeof context.at(-2) === 'number' ? 'container' : 'pod';
}

function contextsOf(document: Json, level: Level): Path[] {
  const template = BUILT_IN_WORKLOADS.find(({ kind }) => kind === at(document, 'kind'))?.template;
  if (!template) return [];
  const spec = [...template, 'spec'];
  const holders = ['containers', 'initContainers'].flatMap((list) =>
    listAt(document, ...spec, list).map((_, index) => [...spec, list, index]),
  );
  return (level === 'pod' ? [spec] : holders).map((holder) => [...holder, 'securityContext']);
}

function feedsIn(evaluated: EvaluatedDocument, level: Level): Key[] {
  return contextsOf(evaluated.printed.value, level).flatMap((context) => {
    const feed = feedOf(evaluated, [...context, 'runAsNonRoot']);
    // A block within a list belongs to one container that the values spell out.
    const isBlock = feed?.at.length === context.length && feed.key.path.every((name) => typeof name === 'string');
    return feed && isBlock ? feed.key : [];
  });
}

/** The blocks that feed the other workloads of the same chart. */
function feedsOfChart({ evaluator, source }: EvaluatedDocument, level: Level): Key[] {
  const scope = evaluator.library.files.get(source)?.scope;
  return remember(
    remember(chartWide, evaluator, () => new Map()),
    `${scope?.folder}\0${level}`,
    () =>
      [...evaluator.library.files.values()]
        .filter((file) => file.scope === scope && !file.isPartial && /securityContext/i.test(file.blob.text))
        .slice(0, MAX_TEMPLATES)
        .flatMap(({ name }) =>
          (evaluator.run(name, 'alone')?.documents ?? []).flatMap(({ value }) => {
            const other =
              contextsOf(value, level).length > 0 ? evaluateDocument(evaluator, name, value, 'alone') : undefined;
            return other ? feedsIn(other, level) : [];
          }),
        ),
  );
}

function asksForPrivilege(block: Json | undefined): boolean {
  const { privileged, runAsUser, runAsNonRoot, allowPrivilegeEscalation, capabilities } = objectAt(block);
  return (
    Boolean(privileged || allowPrivilegeEscalation) ||
    runAsUser === 0 ||
    runAsNonRoot === false ||
    listAt(capabilities, 'add').length > 0
  );
}

/** The path of the securityContext that a field lies in, if the document has none there. */
export function absentContext(document: Json, path: Path): Path | undefined {
  const context = path.slice(0, path.lastIndexOf('securityContext') + 1);
  return context.length > 0 && at(document, ...context) === undefined ? context : undefined;
}

/** The block that most other containers, or pods, take their securityContext from. */
export function reusableValue(evaluated: EvaluatedDocument, context: Path): Key | undefined {
  const level = levelOf(context);
  const depth = evaluated.evaluator.library.files.get(evaluated.source)?.scope.prefix.length ?? 0;
  // Another component's block is not meant for this one.
  const isCommon = (key: Key): boolean =>
    key.depth === depth + 1 ||
    key.path[depth] === 'global' ||
    (key.depth === depth + 2 && /^(?:pod|container)$/.test(`${key.name}`));
  const isFit = (key: Key): boolean => {
    const block = valueAt(evaluated, key);
    return isObject(block) && !asksForPrivilege(block) && SWITCH_NAMES.every((name) => block[name] !== false);
  };
  const mostUsed = (keys: Key[]): Key | undefined =>
    minBy(groupBy(keys.filter(isFit), (key) => key).values(), ({ length }) => -length)?.[0];
  return mostUsed(feedsIn(evaluated, level)) ?? mostUsed(feedsOfChart(evaluated, level).filter(isCommon));
}

export function describeReach({ path }: Key, context: Path): string {
  return `${formatPath(path)} reaches the chart's other ${levelOf(context)}s, and not this one`;
}
