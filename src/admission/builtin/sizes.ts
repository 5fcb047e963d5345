// Reads what a pod's containers request and are limited to, and tells which of that is not known.

import { at, type Json, objectAt, type Path } from '../../base/json.ts';
import type { RuleId } from '../../base/rule-id.ts';
import { surroundingsOf } from '../../cluster/addons/surroundings.ts';
import { addressOf, type Definition } from '../../cluster/definitions.ts';
import { type ContainerRef, containersOf, type Pod } from '../../kube/pod.ts';
import {
  BOUNDS,
  type Bound,
  peakOf,
  type ResourceList,
  type Resources,
  readResourceList,
} from '../../kube/resources.ts';
import { fieldOf } from '../../kube/written.ts';
import { isBuiltInWorkload } from '../../workloads/templates.ts';
import { INJECTORS } from '../injectors/injectors.ts';
import type { AdmissionRequest } from '../plugin.ts';
import { type Cause, causeAt, type Violation } from '../violation.ts';

const FIRST_WITH_SIDECARS = 29;
const FIRST_WITH_POD_RESOURCES = 34;

type Asker = Pick<AdmissionRequest, 'pod' | 'context' | 'template' | 'choose'>;

export interface ContainerSize extends Resources {
  ref: ContainerRef;
  isInjected: boolean;
  /** What it does not state may be set all the same. */
  isPartial: boolean;
  /** The entries that hold no quantity, such as a variable whose value is not known. */
  unreadable: { bound: Bound; resource: string }[];
}

export interface PodSize {
  containers: ContainerSize[];
  /** The pod's own `resources`, which stand in for the sum of its containers. Even empty ones decide its QoS class. */
  own: Record<Bound, ResourceList> | undefined;
}

/** A limit without a request is the request too. */
export function statedIn(resources: Json | undefined): Record<Bound, Record<string, Json>> {
  const limits = objectAt(resources, 'limits');
  return { limits, requests: { ...limits, ...objectAt(resources, 'requests') } };
}

/** The part of an injected container's resources that is sure, if the rest comes from defaults that may not hold. */
function sureResources({ name }: ContainerRef, resources: Json | undefined, request: Asker): Json | undefined {
  const { context, template, choose } = request;
  const injector = INJECTORS.find(({ adds }) => adds.test(name));
  const isRecorded = template.observed && containersOf({ ...template.pod, spec: template.observed.spec });
  if (!resources && isRecorded?.some((one) => one.name === name)) return {};
  if (!injector) return undefined;
  const { addon, sizing, unsized } = injector;
  if (unsized?.test(name)) return resources ?? {};
  const { settings } = surroundingsOf(context.view, context.cluster.platform);
  if (!sizing?.setting || settings(addon.name, sizing.setting).length > 0) return undefined;
  const annotations = { ...context.namespace.optIns?.annotations, ...template.pod.metadata.annotations };
  const annotated = (bound: Bound): Record<string, Json> =>
    Object.fromEntries(
      Object.entries(objectAt(resources, bound)).filter(
        ([resource]) => sizing.annotation(bound, resource) in annotations,
      ),
    );
  const sure = { requests: annotated('requests'), limits: annotated('limits') };
  if (sizing.isReplaced && BOUNDS.some((bound) => Object.keys(sure[bound]).length > 0)) return undefined;
  const about = `the resources that ${addon.title} gives its containers, which the scan does not show`;
  return choose({ key: `${addon.name}.${sizing.setting}`, about, count: 2, isOpen: false }) ? sure : undefined;
}

function containerSizes(request: Asker): ContainerSize[] {
  const { pod, template, context } = request;
  const written = new Set(containersOf(template.pod).map(({ name }) => name));
  const hasSidecars = context.cluster.platform.server.minor >= FIRST_WITH_SIDECARS;
  return containersOf(pod)
    .filter(({ list }) => list !== 'ephemeralContainers')
    .map((ref) => {
      const resources = fieldOf(pod, [...ref.path, 'resources']);
      const isInjected = !written.has(ref.name);
      const sure = isInjected ? sureResources(ref, resources, request) : undefined;
      const stated = statedIn(sure ?? resources);
      const lists = { requests: readResourceList(stated.requests), limits: readResourceList(stated.limits) };
      const isSidecar = hasSidecars && fieldOf(pod, [...ref.path, 'restartPolicy']) === 'Always';
      return {
        ...lists,
        ref,
        role: ref.list === 'containers' ? 'container' : isSidecar ? 'sidecar' : 'init',
        isInjected,
        isPartial: sure !== undefined || template.isPartial === true,
        unreadable: BOUNDS.flatMap((bound) =>
          Object.keys(stated[bound]).flatMap((resource) => (lists[bound].has(resource) ? [] : { bound, resource })),
        ),
      };
    });
}

/** With a limit of its own, the pod requests what its containers do as they were written, or else that limit. */
function ownResources(request: Asker): PodSize['own'] {
  const { pod, template, context } = request;
  if (context.cluster.platform.server.minor < FIRST_WITH_POD_RESOURCES) return undefined;
  const resources = fieldOf(pod, ['spec', 'resources']);
  const [requests, limits] = [readResourceList(at(resources, 'requests')), readResourceList(at(resources, 'limits'))];
  if (limits.size === 0) return resources ? { requests, limits } : undefined;
  const asked = [...peakOf(containerSizes({ ...request, pod: template.pod }), 'requests')].filter(([resource]) =>
    ['cpu', 'memory'].includes(resource),
  );
  return { requests: new Map([...limits, ...asked, ...requests]), limits };
}

export function sizeOf(request: Asker): PodSize {
  return { containers: containerSizes(request), own: ownResources(request) };
}

export function totalOf({ containers, own }: PodSize, bound: Bound): ResourceList {
  return new Map([...peakOf(containers, bound), ...(own?.[bound] ?? [])]);
}

/** Whether the entry is known, be it as a quantity or as absent. */
export function isKnown(size: ContainerSize, bound: Bound, resource: string): boolean {
  const isUnreadable = size.unreadable.some((one) => one.bound === bound && one.resource === resource);
  return size[bound].has(resource) || !(size.isPartial || isUnreadable);
}

/** The entry as the template has it, before any default. */
export function writtenEntry(template: Pod, { ref }: ContainerSize, bound: Bound, resource: string): Json | undefined {
  const own = containersOf(template).find(({ name }) => name === ref.name);
  return own && fieldOf(template, [...own.path, 'resources', bound, resource]);
}

/** A request that only follows from the limit is that limit's line. */
export function entryPath(template: Pod, size: ContainerSize, bound: Bound, resource: string): Path {
  const has = (one: Bound): boolean => writtenEntry(template, size, one, resource) !== undefined;
  return [...size.ref.path, 'resources', !has(bound) && has('limits') ? 'limits' : bound, resource];
}

/** The container to look at first when the whole pod is too large: the largest of its own. */
export function largestPath(template: Pod, size: PodSize, bound: Bound, resource: string): Path {
  if (size.own?.[bound].has(resource)) return ['spec', 'resources', bound, resource];
  const amount = (one: ContainerSize): bigint => one[bound].get(resource)?.nanos ?? 0n;
  const [largest] = size.containers.filter((one) => !one.isInjected).sort((a, b) => Number(amount(b) - amount(a)));
  return largest ? entryPath(template, largest, bound, resource) : ['spec'];
}

/** A warning for each entry that a range or quota bounds and that holds no quantity. */
export function unreadableWarnings(
  { containers }: PodSize,
  template: Pod,
  rule: RuleId,
  boundedBy: (bound: Bound, resource: string) => Cause[],
): Violation[] {
  return containers.flatMap((size) =>
    size.unreadable.flatMap(({ bound, resource }): Violation[] => {
      const [causes, path] = [boundedBy(bound, resource), entryPath(template, size, bound, resource)];
      const { name } = size.ref;
      const entry = `${path.at(-2)}.${resource}`;
      const found = `${entry} of container "${name}" is not a known quantity, so it could not be compared with the namespace's bounds`;
      return causes.length > 0
        ? [{ rule, severity: 'warning', path, container: name, value: entry, found, causes }]
        : [];
    }),
  );
}

/** An operator sets resources that its model does not predict, so a bound on them is not known to hold. */
export function unpredictedNotices({ template }: Asker, rule: RuleId, policy: Definition | undefined): Violation[] {
  const { isPartial, owner } = template;
  if (!policy || !isPartial || !owner || isBuiltInWorkload(owner)) return [];
  const { kind, name } = policy.manifest;
  const found = `the resources of this operator's pods are not all predicted, so ${kind} "${name}" may still refuse them`;
  const causes = causeAt(addressOf(policy, ['spec']), `the namespace's ${kind}`);
  return [{ rule, severity: 'notice', path: [], at: { origin: owner.origin, path: [] }, value: name, found, causes }];
}
