// Keeps a name steady that a template makes at random.

import { groupBy, remember, unique } from '../../../base/collections.ts';
import { assign, at, type Json, type JsonObject, listAt, objectAt, type Path, stringAt } from '../../../base/json.ts';
import { STAND_IN, UNSTEADY_FUNCTIONS } from '../../../gotemplate/stand-ins.ts';
import { callsIn, pipelinesIn } from '../../../gotemplate/walk.ts';
import { type Manifest, typeOf } from '../../../kube/manifest.ts';
import { CONTAINER_LISTS } from '../../../kube/pod.ts';
import type { Blob } from '../../../tree/blob.ts';
import { BUILT_IN_WORKLOADS } from '../../../workloads/templates.ts';
import type { Chart } from '../chart.ts';
import { templateOf } from '../templates.ts';
import { bounded, type Evaluator } from './evaluator.ts';
import { programOf } from './library.ts';

const UNSTEADY_WORD = new RegExp(`\\b(?:${UNSTEADY_FUNCTIONS.join('|')})\\b`);
const verdicts = new WeakMap<Blob, boolean>();

/** Of a file of helpers, only those for names count. Others make passwords, and would have every chart evaluated for nothing. */
function callsUnsteady(name: string, blob: Blob): boolean {
  const calls = (): boolean => {
    const { body, defines } = programOf({ name, blob });
    const helpers = [...defines].flatMap(([own, nodes]) =>
      /name$/i.test(own) || !name.endsWith('.tpl') ? [nodes] : [],
    );
    return [body, ...helpers].flatMap(pipelinesIn).some((one) => callsIn(one, ...UNSTEADY_FUNCTIONS).length > 0);
  };
  return remember(verdicts, blob, () => UNSTEADY_WORD.test(blob.text) && bounded(calls) === true);
}

function mayBeUnsteady(top: Chart, source: string): boolean {
  const { chart, file = '' } = templateOf(top, source) ?? {};
  return [...(chart?.files ?? [])].some(
    ([path, blob]) =>
      (path === file || path.endsWith('.tpl')) && callsUnsteady(source.slice(0, -file.length) + path, blob),
  );
}

function standsFor(steady: string, random: string): boolean {
  return (
    steady.length === random.length && [...steady].every((one, index) => one === STAND_IN || one === random[index])
  );
}

const NAME = ['metadata', 'name'];

/** Where the names are that no verdict depends on. A container's does once an annotation can refer to it. */
function namePaths(workload: Json, template: Path): Path[] {
  const annotations = Object.keys(objectAt(workload, ...template, 'metadata', 'annotations'));
  const lists = annotations.some((key) => key.startsWith('container.')) ? [] : CONTAINER_LISTS;
  return lists.flatMap((list) =>
    listAt(workload, ...template, 'spec', list).map((_, index) => [...template, 'spec', list, index, 'name']),
  );
}

function steadied(workload: JsonObject, copy: Json, template: Path): JsonObject {
  const steadyAt = (path: Path): string => {
    const random = stringAt(workload, ...path) ?? '';
    const steady = stringAt(copy, ...path) ?? '';
    return standsFor(steady, random) ? steady : random;
  };
  const containers = namePaths(workload, template);
  const areDistinct = unique(containers.map(steadyAt)).length === containers.length;
  return [NAME, ...(areDistinct ? containers : [])]
    .filter((path) => steadyAt(path) !== (stringAt(workload, ...path) ?? ''))
    .reduce((value, path) => objectAt(assign(value, path, steadyAt(path))), workload);
}

/**
 * Workloads with steady names in place of those that helm drew at random or from the clock, as hook Jobs' often are.
 * Otherwise each would be another one in every render: new in each pull request, and beyond any fix's verification.
 * A chart can mislead the evaluator, so nothing else is taken from it.
 */
export function withSteadyNames(
  top: Chart,
  evaluator: () => Evaluator,
  printed: [source: string, Manifest][],
): Map<Manifest, JsonObject> {
  const found = printed.flatMap(([source, manifest]) => {
    const type = BUILT_IN_WORKLOADS.find((one) => typeOf(one) === typeOf(manifest));
    if (!type || !mayBeUnsteady(top, source)) return [];
    const copy = evaluator()
      .run(source, 'alone')
      ?.documents.find(
        ({ value }) => at(value, 'kind') === manifest.kind && standsFor(stringAt(value, ...NAME) ?? '', manifest.name),
      );
    return copy ? [[manifest, steadied(manifest.value, copy.value, type.template)] as const] : [];
  });
  // Two workloads must not become one.
  const namesakes = groupBy(found, ([{ kind }, value]) => `${kind}/${stringAt(value, ...NAME)}`);
  return new Map([...namesakes.values()].filter((same) => same.length === 1).flat());
}
