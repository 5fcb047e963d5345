// Decides what a recorded pod adds to the repository's own template of it, and what is asked for one that has none.

import { listIn, withLists } from '../../admission/injectors/injector.ts';
import { INJECTORS } from '../../admission/injectors/injectors.ts';
import { POLICY_NAMES } from '../../admission/policies.ts';
import { groupBy, minBy, unique, uniqueBy } from '../../base/collections.ts';
import { type Json, type JsonObject, listAt, objectAt, stringAt } from '../../base/json.ts';
import { pinned } from '../../base/origin.ts';
import type { Definition } from '../../cluster/definitions.ts';
import type { ClusterState } from '../../cluster/state.ts';
import { groupOf } from '../../kube/manifest.ts';
import type { Container } from '../../kube/pod.ts';
import { readTemplate } from '../../kube/template.ts';
import type { Choice } from '../../workloads/addons/replay.ts';
import { type Field, fieldIn, unedited } from '../../workloads/fields/field.ts';
import { originOf } from '../../workloads/fields/origin.ts';
import { idOf, type PodRequest, type Uncertainty, type Workload } from '../../workloads/pod-source.ts';
import type { RunningPod } from '../../workloads/running/pods.ts';
import { controllerOf } from '../../workloads/templates.ts';

type Copy = Definition<'running'>;

export function containerNamesIn(pod: Json): string[] {
  return ['initContainers', 'containers'].flatMap((list) =>
    listAt(pod, 'spec', list).flatMap((one) => stringAt(one, 'name') ?? []),
  );
}

/** A workload of the user's own may be called like an operator's, so its controller and a container must fit too. */
function isNamedBy(
  { podName, pod, bare, creator }: PodRequest,
  { name, owners: [owner], pod: running }: RunningPod,
): boolean {
  if (!podName?.test(name)) return false;
  const controller = controllerOf(owner.kind, groupOf(owner.apiVersion));
  const names = containerNamesIn(pod);
  return (
    controller?.user === (bare ? undefined : creator?.user) &&
    containerNamesIn(running).some((one) => names.includes(one))
  );
}

/** The recorded pods that a workload made: by their owners, or by the names that its operator gives. */
export function copiesOf(workload: Workload, requests: readonly PodRequest[], state: ClusterState): Copy[] {
  const named = requests.flatMap((request) => {
    const near = request.podName && state.runningIn(request.namespace ?? workload.namespace);
    return near?.filter(({ content }) => isNamedBy(request, content)) ?? [];
  });
  return unique([...state.runningOf(idOf(workload)), ...named]);
}

function filledChoices({ policy, isGuessed = false }: RunningPod, index: number): Choice[] {
  const about = `whether the pod asks for what it runs with, or ${POLICY_NAMES[policy?.engine ?? 'psp']} "${policy?.name}" filled that in`;
  return [{ unknown: { about, count: 2, isOpen: isGuessed }, index }];
}

/** The request for the pod without what a policy may have filled in, and with that as its alternative. */
function eitherWay(
  copies: readonly Copy[],
  requestFor: (podOf: (copy: RunningPod) => JsonObject) => PodRequest,
): PodRequest {
  const request = requestFor(({ pod }) => pod);
  const uncertain = copies.find(({ content }) => content.stored)?.content;
  if (!uncertain) return request;
  const own = request.choices ?? [];
  const other = {
    choices: [...own, ...filledChoices(uncertain, 1)],
    result: requestFor(({ pod, stored = pod }) => stored),
  };
  return {
    ...request,
    choices: [...own, ...filledChoices(uncertain, 0)],
    alternatives: [...(request.alternatives ?? []), other],
  };
}

function observedIn(
  pods: JsonObject[],
  isAdded: (name: string) => boolean,
  [first]: readonly Copy[],
): PodRequest['observed'] {
  const specs = pods.map((pod) => readTemplate(pod, [], true).pod.spec);
  const named = <T extends { name?: string }>(all: T[]): T[] => uniqueBy(all, ({ name }) => name);
  const added = (list: 'initContainers' | 'containers'): Container[] =>
    named(specs.flatMap((spec) => spec[list] ?? [])).filter(({ name = '' }) => isAdded(name));
  const spec = {
    initContainers: added('initContainers'),
    containers: added('containers'),
    volumes: named(specs.flatMap(({ volumes = [] }) => volumes)),
  };
  if (!first || spec.initContainers.length + spec.containers.length === 0) return undefined;
  return { spec, wasOptedIn: first.content.wasOptedIn, address: { origin: first.manifest.origin, path: [] } };
}

function withObservedIn(request: PodRequest, copies: readonly Copy[]): PodRequest {
  const own = containerNamesIn(request.pod);
  const isAdded = (name: string): boolean =>
    !own.includes(name) &&
    copies.some(({ content: { added, former } }) => (added?.includes(name) ?? true) && !former.includes(name));
  return eitherWay(copies, (podOf) => {
    const observed = observedIn(
      copies.map(({ content }) => podOf(content)),
      isAdded,
      copies,
    );
    const alternatives = request.alternatives?.map((scenario) => ({
      ...scenario,
      result: scenario.result && { ...scenario.result, observed },
    }));
    return observed ? { ...request, observed, alternatives } : request;
  });
}

/** A recorded pod, as its controller would ask for it again. What a known injector added is told apart from the rest. */
export function runningRequest(copy: Copy, uncertainties: Uncertainty[] = []): PodRequest {
  const { content, manifest } = copy;
  const isInjected = (name: string): boolean =>
    content.added?.includes(name) ?? INJECTORS.some(({ adds }) => adds.test(name));
  const origin = pinned(() => manifest.origin.locate([]));
  return eitherWay([copy], (podOf) => {
    const whole = fieldIn({ value: podOf(content), origin: manifest.origin });
    const own = (list: string): Field[] => listIn(whole, list).filter((one) => !isInjected(one.at('name').text ?? ''));
    // A gateway has no container but the one that its injector completes.
    const isSplit = own('containers').length > 0;
    const observed = isSplit ? observedIn([podOf(content)], isInjected, [copy]) : undefined;
    const pod = observed
      ? withLists(whole, { initContainers: own('initContainers'), containers: own('containers') })
      : whole;
    const creator = controllerOf(content.owners[0].kind, groupOf(content.owners[0].apiVersion));
    return {
      pod: objectAt(pod.value),
      origin: originOf(unedited(pod), { origin, path: [] }),
      creator,
      bare: true,
      isRunning: true,
      observed,
      uncertainties,
    };
  });
}

/**
 * The repository's own requests, each with the containers that only its running copies have. A copy that shares no
 * container with any is another pod of the same operator, and is asked for as it runs.
 */
export function withCopies(requests: readonly PodRequest[], copies: readonly Copy[]): PodRequest[] {
  const isOwn = (name: string): boolean => !INJECTORS.some(({ adds }) => adds.test(name));
  const closest = ({ content }: Copy): PodRequest | undefined => {
    const names = containerNamesIn(content.pod).filter(isOwn);
    const shared = ({ pod }: PodRequest): number => containerNamesIn(pod).filter((name) => names.includes(name)).length;
    const best = minBy(requests, (request) => -shared(request));
    return best && (shared(best) > 0 || names.length === 0 || !best.model || best.unseen === 'unwritten')
      ? best
      : undefined;
  };
  const byRequest = groupBy(copies, closest);
  return [
    ...requests.map((request) => {
      // What a template that is only partly seen lacks is the operator's own, and may be outdated.
      const own = request.unseen === 'unwritten' ? undefined : byRequest.get(request);
      return own ? withObservedIn(request, own) : request;
    }),
    ...(byRequest.get(undefined) ?? []).map((copy) => runningRequest(copy)),
  ];
}
