// Turns an operator's model, which drafts pods from one resource, into a source of pods for every value of what is unknown.

import { groupBy, unique } from '../../base/collections.ts';
import { objectAt } from '../../base/json.ts';
import { escapeRegExp } from '../../base/words.ts';
import { customKinds, type RegisteredKind } from '../../kube/kinds.ts';
import type { Manifest } from '../../kube/manifest.ts';
import { type Identity, serviceAccountIdentity } from '../../kube/rbac.ts';
import type { Addon, OptInKeys } from '../addons/addon.ts';
import { type Choose, isReportable, replay } from '../addons/replay.ts';
import { AddonSettings } from '../addons/settings.ts';
import { built, type Draft, type Field, fieldIn } from '../fields/field.ts';
import { originOf } from '../fields/origin.ts';
import { isClusterWide, type PodRequest, type PodSource, type Surroundings, type Uncertainty } from '../pod-source.ts';
import { controllerOf } from '../templates.ts';

/** What a model is given. */
export interface Resource {
  kind: string;
  name: string;
  namespace: string;
  object: Field;
  spec: Field;
  settings: AddonSettings;
  around: Surroundings;
  choose: Choose;
  /** The resource makes pods, or parts of them, that the model cannot draft. */
  unpredictable(): void;
}

export interface PodDraft extends Pick<PodRequest, 'role' | 'namespace' | 'unseen' | 'templatePath'> {
  pod: Draft;
  /** The kind of workload that the operator makes. With `Pod` it creates the pod itself. */
  through: 'Pod' | 'Deployment' | 'StatefulSet' | 'DaemonSet' | 'Job';
  /** The names of that workload, or of its pods without what is generated. A `*` stands for any text. */
  name?: string | string[];
  /** The line for what the operator adds. Default: the resource's `spec`. */
  anchor?: Field;
  uncertainties?: (Uncertainty | false | undefined)[];
}

export interface Model {
  addon: Addon;
  /** The labels and annotations that it reads of a Namespace. */
  keys?: OptInKeys;
  group: string;
  kinds: readonly string[];
  /** The other objects that it looks up. */
  reads?: readonly RegisteredKind[];
  pods(resource: Resource): PodDraft[];
}

const NOTHING_AROUND: Surroundings = {
  openshift: undefined,
  settings: () => [],
  find: () => undefined,
  all: () => [],
  namespace: () => undefined,
};

/** Objects that a model looks up. Their kind is their marker, so that no shortcut leaves them out. */
export function lookedUp(group: string, ...names: string[]): RegisteredKind[] {
  const containing = new RegExp(`kind["']?\\s*:\\s*["']?(?:${names.join('|')})\\b`);
  return customKinds('setting', group, ...names).map((kind) => ({ ...kind, containing }));
}

export function uncertainty(about: string, scope: Uncertainty['scope'] = 'all'): Uncertainty {
  return { about, scope };
}

/** For a cluster-wide resource, whose pods run wherever it is used. */
export const NO_NAMESPACE = uncertainty('the namespace that it is used in');

/** For a pod beside the operator. Its default namespace is believed if the scan holds one of that name. */
export function besideOperator({ settings, around }: Resource): Pick<PodDraft, 'namespace' | 'uncertainties'> {
  const { name, title } = settings.addon;
  const namespace = settings.get('namespace').text;
  const isSure = settings.isShown('namespace') || (namespace !== undefined && around.namespace(namespace));
  const about = `the namespace of ${title}`;
  return { namespace, uncertainties: isSure ? [] : [{ ...uncertainty(about), key: `${name}.namespace` }] };
}

function creatorOf({ through }: PodDraft, settings: AddonSettings): { creator?: Identity; uncertainty?: Uncertainty } {
  if (through !== 'Pod') return { creator: controllerOf(through) };
  const { name, title } = settings.addon;
  const about = `the service account of ${title} itself`;
  return {
    creator: serviceAccountIdentity(settings.get('namespace').text ?? '', settings.get('serviceAccount').text ?? ''),
    uncertainty: settings.isShown('serviceAccount')
      ? undefined
      : { ...uncertainty(about, 'grants'), key: `${name}.serviceAccount` },
  };
}

function requestOf(draft: PodDraft, { origin }: Manifest, settings: AddonSettings): PodRequest {
  const { role, namespace, unseen, templatePath, through, name, anchor, uncertainties = [] } = draft;
  const pod = built(draft.pod);
  const { creator, uncertainty: onGrants } = creatorOf(draft, settings);
  return {
    role,
    namespace,
    unseen,
    templatePath,
    pod: objectAt(pod.value),
    origin: originOf(pod, anchor?.route([]).address ?? { origin, path: ['spec'] }),
    creator,
    bare: through === 'Pod',
    podName: name ? patternOf([name].flat()) : undefined,
    model: { addon: settings.addon, pod },
    uncertainties: [...uncertainties, onGrants].flatMap((one) => one || []),
  };
}

/** What controllers append to a name: ordinals, and hashes, which have no vowels or have a digit. */
const GENERATED = '(?:-(?:[a-z]*\\d[a-z\\d]*|[b-df-hj-np-tv-xz]{5,10})){0,3}-?';

function patternOf(names: string[]): RegExp {
  const stems = names.map((name) => name.split('*').slice(0, 2).map(escapeRegExp).join('.*'));
  return new RegExp(`^(?:${stems.join('|')})${GENERATED}$`);
}

export function modelSource(model: Model): PodSource {
  const { addon, group, kinds } = model;
  return {
    kinds: kinds.map((kind) => ({ group, kind })),
    pods(manifest, { namespace: home, fallback = home, surroundings: around = NOTHING_AROUND, onUnpredictable }) {
      const object = fieldIn(manifest);
      const { kind, name } = manifest;
      // Kustomize gives a namespace even to a cluster-wide kind that it does not know, and the API ignores it.
      const namespace = isClusterWide(kind) ? fallback : home;
      const unpredictable = (): void => onUnpredictable?.();
      const scenarios = replay((choose) => {
        const settings = new AddonSettings(addon, around.settings, choose);
        const resource = {
          kind,
          name,
          namespace,
          object,
          spec: object.at('spec'),
          settings,
          around,
          choose,
          unpredictable,
        };
        const drafts = model
          .pods(resource)
          .map((one) => (namespace === home ? one : { ...one, namespace: one.namespace ?? namespace }));
        if (drafts.some(({ unseen }) => unseen === 'unwritten')) unpredictable();
        const byRole = [...groupBy(drafts, ({ role }) => role)];
        return new Map(
          byRole.flatMap(([role, same]) =>
            same.map((one, index) => [`${role}\0${index}`, requestOf(one, manifest, settings)]),
          ),
        );
      });
      const roles = unique(scenarios.filter(isReportable).flatMap(({ result }) => [...result.keys()]));
      return roles.flatMap((role) => {
        const own = scenarios.map(({ choices, result }) => ({ choices, result: result.get(role) }));
        const first = own.find(({ result }) => result);
        const alternatives = own.filter((one) => one !== first);
        return first?.result ? { ...first.result, choices: first.choices, alternatives } : [];
      });
    },
  };
}
