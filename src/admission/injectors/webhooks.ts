// Runs the injectors over a pod, and then adds what only its running copy has.

import type { Json } from '../../base/json.ts';
import { objectAt } from '../../base/json.ts';
import { surroundingsOf } from '../../cluster/addons/surroundings.ts';
import { addressOf } from '../../cluster/definitions.ts';
import type { RegisteredKind } from '../../kube/kinds.ts';
import { type Container, containersOf, type Pod } from '../../kube/pod.ts';
import type { Observed, PodTemplate } from '../../kube/template.ts';
import { fieldOf } from '../../kube/written.ts';
import { addonKinds, type MetadataField } from '../../workloads/addons/addon.ts';
import { AddonSettings } from '../../workloads/addons/settings.ts';
import { built, type Field, fieldIn } from '../../workloads/fields/field.ts';
import type { Workload } from '../../workloads/pod-source.ts';
import type { AdmissionContext } from '../context.ts';
import type { AdmissionPlugin, AdmissionRequest, AdmissionResponse } from '../plugin.ts';
import { oneByOne } from '../plugin.ts';
import type { Injection } from './injection.ts';
import {
  INCOMING,
  type Injected,
  type InjectionRequest,
  type Injector,
  listIn,
  type Mark,
  sizingKeys,
  volumesWith,
  withLists,
} from './injector.ts';
import { INJECTORS, isOptIn, OPT_IN_KEY } from './injectors.ts';

function markReaders(
  template: PodTemplate,
  context: AdmissionContext,
): Pick<InjectionRequest, 'onPod' | 'onNamespace'> {
  const noteOn = (key: string, value: string): string => `${key}: ${/^[\w./-]{1,40}$/.test(value) ? value : '…'}`;
  return {
    onPod(field, key) {
      const value = isOptIn(field, key) ? template.pod.metadata[field]?.[key] : undefined;
      return value === undefined
        ? undefined
        : { value, cause: { path: ['metadata', field, key], note: `the pod has ${noteOn(key, value)}` } };
    },
    onNamespace(field, key) {
      const value = context.namespace.optIns?.[field][key];
      const address = addressOf(context.definition, ['metadata', field, key]);
      if (value === undefined || !address) return undefined;
      return { value, cause: { address, note: `namespace "${context.request.namespace}" has ${noteOn(key, value)}` } };
    },
  };
}

function asField(pod: Pod): Field {
  return fieldIn({ value: fieldOf(pod, []), origin: INCOMING });
}

function asPod({ value }: Field): Pod {
  // Whatever an injector takes from elsewhere has been conformed to the pod's shape.
  return value as unknown as Pod;
}

/** The observed containers that the pod still lacks, and the volumes that they mount. */
function withObserved(
  pod: Pod,
  { spec }: Observed,
  isKept: (name: string) => boolean,
  resized: (container: Field) => Field,
): Field | undefined {
  const present = new Set(containersOf(pod).map(({ name }) => name));
  const kept = (list: Container[] = []): Container[] =>
    list.filter(({ name = '' }) => !present.has(name) && isKept(name));
  const added = { initContainers: kept(spec.initContainers), containers: kept(spec.containers) };
  const all = [...added.initContainers, ...added.containers];
  if (all.length === 0) return undefined;
  const mounted = new Set(all.flatMap(({ volumeMounts = [] }) => volumeMounts.map(({ name }) => name)));
  const volumes = (spec.volumes ?? [])
    .filter(({ name }) => mounted.has(name))
    .map(({ writtenAt: _, ...volume }) => volume);
  const observed = built(fieldOf({ ...pod, spec: { ...added, volumes } }, []));
  const own = asField(pod);
  return withLists(own, {
    initContainers: [...listIn(own, 'initContainers'), ...listIn(observed, 'initContainers').map(resized)],
    containers: [...listIn(own, 'containers'), ...listIn(observed, 'containers').map(resized)],
    volumes: volumesWith(own, listIn(observed, 'volumes')),
  });
}

/** The sidecars as the pod's annotations size them. A running copy has the sizes that were asked for before. */
function annotatedSidecars({ adds, sizing, inject }: Injector, request: InjectionRequest): Field[] {
  const markOf = (key: string): Mark | undefined =>
    request.onPod('annotations', key) ?? request.onNamespace('annotations', key);
  if (!sizing || !sizingKeys(sizing).some(markOf)) return [];
  const { pod } = inject(request);
  return [...listIn(pod, 'initContainers'), ...listIn(pod, 'containers')].filter(
    (one) => adds.test(one.at('name').text ?? '') && one.at('resources').isSet,
  );
}

function injectAll({ template, pod: incoming, context, choose }: AdmissionRequest): AdmissionResponse {
  const { observed, bare } = template;
  const metadata = fieldOf(incoming, ['metadata']);
  const labels = objectAt(metadata, 'labels');
  const around = surroundingsOf(context.view, context.cluster.platform);
  const injections: Injection[] = [];
  let pod = incoming;
  const apply = (injection: Omit<Injection, 'before'>): void => {
    injections.push({ ...injection, before: pod });
    pod = asPod(injection.pod);
  };
  const seen = observed ? containersOf({ ...pod, spec: observed.spec }).map(({ name }) => name) : [];
  const outdated: RegExp[] = [];
  const annotated: Field[] = [];
  for (const injector of INJECTORS) {
    const { addon, adds, mode, optIn, inject } = injector;
    const settings = new AddonSettings(addon, around.settings, choose);
    const request = {
      pod: asField(pod),
      labels,
      isBare: bare,
      context,
      settings,
      around,
      ...markReaders(template, context),
    };
    const asking = optIn(request);
    const isAsked = asking !== undefined && asking !== 'out';
    // What runs says more than a guess at the settings does, and less than the settings themselves.
    const isSettled = settings.isShown(mode);
    const isObserved = seen.some((name) => adds.test(name));
    if (isAsked ? isSettled : asking === 'out' || observed?.wasOptedIn.includes(addon.name)) outdated.push(adds);
    if (!isAsked) continue;
    if (isObserved && !isSettled) annotated.push(...annotatedSidecars(injector, request));
    const {
      pod: result,
      causes = [],
      uncertainty,
    } = isObserved && !isSettled ? ({ pod: request.pod } as Injected) : inject(request);
    apply({
      addon,
      optIn: asking,
      pod: result,
      causes: causes.flatMap((cause) => cause ?? []),
      uncertainty: uncertainty || undefined,
    });
  }
  const resized = (container: Field): Field => {
    const asked = annotated.find((one) => one.at('name').text === container.at('name').text);
    return asked ? container.with(asked.pick('resources')) : container;
  };
  const copy = observed && withObserved(pod, observed, (name) => !outdated.some((adds) => adds.test(name)), resized);
  if (copy) apply({ addon: undefined, optIn: undefined, pod: copy, causes: [], uncertainty: undefined });
  return { allowed: true, pod, violations: [], injections };
}

const KINDS = INJECTORS.flatMap(({ addon, reads = [] }) => [...addonKinds(addon), ...reads]);

/** The key of a selector, as a chart's value or as a variable. Without one, no injector touches a pod that does not ask. */
const SELECTOR_KEY = new RegExp(
  INJECTORS.flatMap(({ selectors = [] }) => selectors.map((name) => name.replace(/[A-Z]/g, '_?$&'))).join('|'),
  'i',
);

function asksForInjection(value: Json): boolean {
  const asksIn = (field: MetadataField): boolean =>
    Object.keys(objectAt(value, field)).some((key) => INJECTORS.some(({ keys }) => keys[field]?.test(key)));
  if (typeof value !== 'object' || value === null) return false;
  return asksIn('labels') || asksIn('annotations') || Object.values(value).some(asksForInjection);
}

/** An add-on's objects are told by their names and images, which unrendered text cannot rule out. */
function kindsFor(workloads: readonly Workload[], rendered: readonly Workload[]): RegisteredKind[] {
  const homes = new Set(workloads.map(({ namespace }) => namespace));
  const namespaces = rendered.filter(({ manifest }) => manifest.kind === 'Namespace' && homes.has(manifest.name));
  const mayInject =
    [...workloads, ...namespaces].some(({ manifest }) => asksForInjection(manifest.value)) ||
    rendered.some(({ manifest }) => SELECTOR_KEY.test(JSON.stringify(manifest.value)));
  return KINDS.map((kind) => ({ ...kind, containing: mayInject ? undefined : SELECTOR_KEY }));
}

export const webhookPlugin: AdmissionPlugin = {
  id: 'MutatingAdmissionWebhook',
  phase: 'inject',
  kinds: KINDS,
  kindsFor,
  decisiveKeys: OPT_IN_KEY,
  rules: [],
  run: oneByOne(injectAll),
};
