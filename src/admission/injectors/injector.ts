// The seam for a webhook that adds containers: whether a pod asks for it, and what it makes of the pod.

import { uniqueBy } from '../../base/collections.ts';
import type { Json } from '../../base/json.ts';
import { approximately, type Origin, pinned } from '../../base/origin.ts';
import type { RegisteredKind } from '../../kube/kinds.ts';
import { BOUNDS, type Bound } from '../../kube/resources.ts';
import { conform, type Shape } from '../../kube/shape.ts';
import type { Addon, MetadataField, OptInKeys } from '../../workloads/addons/addon.ts';
import type { AddonSettings } from '../../workloads/addons/settings.ts';
import { built, type Draft, Field } from '../../workloads/fields/field.ts';
import type { Surroundings } from '../../workloads/pod-source.ts';
import type { AdmissionContext } from '../context.ts';
import type { Cause } from '../violation.ts';

/** Stands for the pod that reaches an injector, in the addresses of what the injector keeps or copies. */
export const INCOMING: Origin = pinned(() => approximately({ file: '', line: 1 }));

const SIZED = ['cpu', 'memory'];

/** A label or an annotation, on the pod or on its Namespace. */
export interface Mark {
  value: string;
  cause: Cause;
}

export interface InjectionRequest {
  pod: Field;
  /** All of the pod's labels. */
  labels: Json;
  isBare: boolean;
  context: AdmissionContext;
  settings: AddonSettings;
  around: Surroundings;
  onPod(field: MetadataField, key: string): Mark | undefined;
  onNamespace(field: MetadataField, key: string): Mark | undefined;
}

export interface Injected {
  pod: Field;
  /** What else decides the containers that it adds. */
  causes?: (Cause | undefined)[];
  /** Completes "it depends on", when what it adds is not certain. */
  uncertainty?: string | false;
}

/** Where the requests and limits of its containers come from. */
export interface Sizing {
  /** The annotation that sets one entry. */
  annotation(bound: Bound, resource: string): string;
  /** The setting that gives the others. */
  setting?: string;
  /** One annotation replaces all that the setting gives. */
  isReplaced?: boolean;
}

export interface Injector {
  addon: Addon;
  /** It is shown no label or annotation but these and those of `sizing`. */
  keys: OptInKeys;
  /** The names of the containers that it adds. */
  adds: RegExp;
  /** The setting that decides most about them. */
  mode: string;
  sizing?: Sizing;
  /** The containers that get resources which are not modelled. */
  unsized?: RegExp;
  /** The other objects that it looks up. */
  reads?: readonly RegisteredKind[];
  /** The settings with which it reads any label, or injects a pod that says nothing. */
  selectors?: readonly string[];
  /** What asks for it. `out` when the pod or its Namespace refuses it in so many words. */
  optIn(request: InjectionRequest): Cause | 'out' | undefined;
  inject(request: InjectionRequest): Injected;
}

/** What an injector takes from elsewhere, held to the pod's types. */
export function conformed(field: Field, shape: Shape): Field {
  return new Field(conform(field.value, shape, [], []), field.route);
}

/** The pod with its lists replaced. */
export function withLists(pod: Field, lists: Record<string, Draft>): Field {
  return pod.with({ spec: pod.at('spec').with(lists) });
}

export function listIn(pod: Field, list: string): Field[] {
  return pod.at('spec', list).items;
}

/** The pod's volumes, and those of these that it lacks. */
export function volumesWith(pod: Field, added: Draft[]): Field[] {
  return uniqueBy([...listIn(pod, 'volumes'), ...built(added).items], (one) => one.at('name').text);
}

export function emptyDirs(...names: string[]): Draft[] {
  return names.map((name) => ({ name, emptyDir: {} }));
}

export function tokenVolume(name: string): Draft {
  return { name, projected: { sources: [{ serviceAccountToken: { path: name } }] } };
}

/** Where a setting stands, if the scan or the configuration shows it. */
export function settingCause(settings: AddonSettings, name: string, note: string): Cause | undefined {
  const { address } = settings.get(name).route([]);
  return address && { address, note };
}

export function sizingKeys({ annotation }: Sizing): string[] {
  return BOUNDS.flatMap((bound) => SIZED.map((resource) => annotation(bound, resource)));
}

/** A container's CPU and memory: by annotation, else by default. An empty annotation takes the default away. */
export function sizedBy(
  sizing: Sizing,
  markOf: (key: string) => Mark | undefined,
  fallback: (bound: Bound, resource: string) => Field | undefined = () => undefined,
): Draft {
  const isReplaced = sizing.isReplaced && sizingKeys(sizing).some(markOf);
  const entryOf = (bound: Bound, resource: string): Draft => {
    const mark = markOf(sizing.annotation(bound, resource));
    if (mark) {
      const address = 'path' in mark.cause ? { origin: INCOMING, path: mark.cause.path } : mark.cause.address;
      return new Field(mark.value || undefined, () => ({ address, written: true }));
    }
    const given = isReplaced ? undefined : fallback(bound, resource);
    return given?.value === '' ? undefined : given;
  };
  const lists = BOUNDS.map(
    (bound) => [bound, built(Object.fromEntries(SIZED.map((one) => [one, entryOf(bound, one)])))] as const,
  );
  const stated = lists.filter(([, list]) => list.keys.length > 0);
  return stated.length > 0 ? Object.fromEntries(stated) : undefined;
}

export function idIn(mark: Mark | undefined): number | undefined {
  return /^\d+$/.test(mark?.value ?? '') ? Number(mark?.value) : undefined;
}
