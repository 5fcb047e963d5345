// An add-on is an operator or an injector. This says which of its settings reach a pod, and where a scan shows them.

import { isObject, type Json } from '../../base/json.ts';
import type { RegisteredKind } from '../../kube/kinds.ts';
import { ABSENT, type Field } from '../fields/field.ts';

export interface Setting {
  type: 'boolean' | 'string' | 'map' | 'list' | readonly string[];
  /** Completes "it depends on", with upstream's own name for it. */
  about: string;
  /** What upstream ships. */
  fallback: Json;
  /** Tried as well while it is unknown. Without any, the fallback is taken for granted. */
  others?: readonly Json[];
}

/** The settings that one object decides. A field that is there and has no value stands for the fallback. */
export type Shown = Record<string, Field | undefined>;

export type MetadataField = 'labels' | 'annotations';

/** The keys that an add-on reads, of a pod or a Namespace. A snapshot records these and no others. */
export type OptInKeys = Partial<Record<MetadataField, RegExp>>;

/** The labels and annotations of one object that ask something of an add-on. */
export type OptIns = Record<MetadataField, Record<string, string>>;

/** Picks them out of an object's metadata. Undefined for an object with none, as most are. */
export type OptInReader = (metadata: Json | undefined) => OptIns | undefined;

export interface Addon {
  /** Its key under `addons` in the configuration. */
  name: string;
  /** How a message calls it. */
  title: string;
  /** The release that the model follows. An unknown version is taken to be this, or without it the newest. */
  version?: string;
  /** A release that makes other pods, and is recent enough to be tried as well. */
  previous?: string;
  /** Where it is installed by default, and as whom it runs, if a pod depends on either. */
  home?: { namespace: string; serviceAccount: string };
  settings?: Record<string, Setting>;
  /** Its own image, without the tag. Its Deployment shows its version, its account and its flags. */
  image?: RegExp;
  container?(container: Field): Shown;
  /** Its chart's name. Where its repository matches `publisher`, the chart has the add-on's own version. */
  chart?: { name: RegExp; publisher?: RegExp; read?(values: Field, version: string | undefined): Shown };
  /** The objects that configure it. */
  objects?: readonly {
    kind: RegisteredKind;
    read(object: Field, name: string, namespace: string): Shown | undefined;
  }[];
}

/** A ConfigMap with a name that `marker` finds. */
export function configMap(marker: RegExp): RegisteredKind {
  return { group: '', kind: 'ConfigMap', role: 'setting', containing: marker };
}

/** Its own settings, and those that every add-on has. */
export function settingsOf({ title, version, previous, home, settings }: Addon): Record<string, Setting> {
  const about = `the version of ${title}`;
  return {
    version: { type: 'string', about, fallback: version ?? null, others: previous ? [previous] : [] },
    ...(home && {
      namespace: { type: 'string', about: `the namespace of ${title}`, fallback: home.namespace },
      serviceAccount: { type: 'string', about: `the service account of ${title}`, fallback: home.serviceAccount },
    }),
    ...settings,
  };
}

export function addonKinds({ image, objects = [] }: Addon): RegisteredKind[] {
  const own = (image ? ['Deployment', 'StatefulSet'] : []).map(
    (kind): RegisteredKind => ({ group: 'apps', kind, role: 'setting', containing: image }),
  );
  return [...own, ...objects.map(({ kind }) => kind)];
}

/** As Go's `ParseBool` reads it. */
export function booleanOf(value: Json | undefined): boolean | undefined {
  return /^(?:true|t|1)$/i.test(`${value}`) || (/^(?:false|f|0)$/i.test(`${value}`) ? false : undefined);
}

/** A value as the setting's type has it. Undefined for one that it cannot be, such as a placeholder. */
export function typed({ type }: Setting, value: Json): Json | undefined {
  if (type === 'boolean') return booleanOf(value);
  if (type === 'map') return isObject(value) ? value : undefined;
  if (type === 'list') return Array.isArray(value) ? value : undefined;
  if (type !== 'string' && typeof value === 'boolean') return type.find((one) => one === `${value}`);
  if (typeof value !== 'string' || /\$\{|\{\{|ENC\[|podgate-unknown/.test(value)) return undefined;
  return type === 'string' ? value : type.find((one) => one.toLowerCase() === value.toLowerCase());
}

/** The numbers in a tag such as `v1.24.2-distroless` or `edge-25.8.4`. */
export function versionIn(text: string | undefined): string | undefined {
  return /^\D{0,8}(\d+\.\d+(?:\.\d+)?)(?![\d.])/.exec(text ?? '')?.[1];
}

export function isAtLeast(version: string, least: string): boolean {
  return version.localeCompare(least, 'en', { numeric: true }) >= 0;
}

/** The value of a container's variable. One that comes from elsewhere is not shown. */
export function variable(container: Field, name: string): Field | undefined {
  const entry = container.at('env').named(name);
  if (entry ? entry.at('valueFrom').isSet : container.at('envFrom').isSet) return undefined;
  return entry?.at('value') ?? ABSENT;
}

/** For an object that says nothing of what it leaves out. */
export function onlySet(shown: Shown): Shown {
  return Object.fromEntries(Object.entries(shown).filter(([, field]) => field?.isSet));
}

/** An operator with no setting of its own. `home` is `NAMESPACE/ACCOUNT`. */
export function operatorNamed(name: string, title: string, home?: string, image?: RegExp): Addon {
  const [namespace, serviceAccount] = home?.split('/') ?? [];
  return { name, title, image, home: namespace && serviceAccount ? { namespace, serviceAccount } : undefined };
}
