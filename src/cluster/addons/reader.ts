// Decides what the objects of a scan show of its operators and injectors: their settings, and the objects that they look up.

import { groupBy, lazy } from '../../base/collections.ts';
import { listAt, stringAt } from '../../base/json.ts';
import { type Address, type Origin, within } from '../../base/origin.ts';
import type { RegisteredKind } from '../../kube/kinds.ts';
import { type Manifest, typeOf } from '../../kube/manifest.ts';
import { type Addon, onlySet, type Shown, settingsOf, typed, versionIn } from '../../workloads/addons/addon.ts';
import { type Field, fieldIn } from '../../workloads/fields/field.ts';
import { isClusterWide } from '../../workloads/pod-source.ts';
import type { Definition } from '../definitions.ts';
import { type ChartInstall, RELEASE_READERS } from './releases.ts';
import { objectKey, settingKey } from './surroundings.ts';

/** Where some objects come from. */
export type Provenance = Pick<Definition, 'definedIn' | 'owner'>;

/** A ConfigMap's key and a variable hold text, whatever the setting's type. */
function originOfSetting({ origin, path }: Address): Origin {
  const holdsText =
    (path.length === 2 && path[0] === 'data') || (path.at(-1) === 'value' && typeof path.at(-2) === 'number');
  const own = within(origin, ...path);
  if (!holdsText) return own;
  return {
    locate: (rest) => own.locate(rest),
    rewrite: (changes) =>
      own.rewrite(changes.map((one) => (typeof one.value === 'boolean' ? { ...one, value: `${one.value}` } : one))),
  };
}

/** One definition for each setting that is shown. A value of the wrong type, such as a placeholder, shows nothing. */
export function settingDefinitions(
  addon: Addon,
  shown: Shown,
  source: Manifest,
  provenance: Provenance,
): Definition<'setting'>[] {
  const declared = settingsOf(addon);
  return Object.entries(shown).flatMap(([name, field]) => {
    const setting = declared[name];
    const given = name === 'version' ? versionIn(field?.text) : field?.value;
    if (!field || !setting || (given === undefined && !addon.settings?.[name])) return [];
    const value = given === undefined ? setting.fallback : typed(setting, given);
    if (value === undefined) return [];
    const { address, written, isFixed } = field.route([]);
    const origin = address ? originOfSetting(address) : source.origin;
    return {
      type: 'setting',
      key: settingKey(addon.name, name),
      namespace: undefined,
      content: {
        value,
        written,
        isEditable: address !== undefined && !isFixed && provenance.definedIn === 'repository',
      },
      manifest: { ...source, name: `${addon.name}.${name}`, origin },
      fieldErrors: [],
      ...provenance,
    };
  });
}

/** Copies of the makers' own charts, as OCI artifacts. */
const MIRROR = /\/charts-mirror$/;

const OPERATOR_TYPES = ['apps/Deployment', 'apps/StatefulSet'];

/** A marker finds an image by what stands before it. */
function imagesOf({ value }: Manifest): string[] {
  return listAt(value, 'spec', 'template', 'spec', 'containers').map((container) => ` ${stringAt(container, 'image')}`);
}

export class AddonReader {
  private readonly configuring: Map<string, { addon: Addon; read: NonNullable<Addon['objects']>[number]['read'] }[]>;
  private readonly lookedUp: Map<string, RegisteredKind[]>;
  private readonly kinds: ReadonlySet<string>;
  private readonly anyImage: () => RegExp;

  constructor(
    readonly addons: readonly Addon[],
    reads: readonly RegisteredKind[],
  ) {
    this.configuring = groupBy(
      addons.flatMap((addon) => (addon.objects ?? []).map(({ kind, read }) => ({ addon, read, type: typeOf(kind) }))),
      ({ type }) => type,
    );
    this.lookedUp = groupBy(reads, typeOf);
    const types = [...this.configuring.keys(), ...this.lookedUp.keys(), ...RELEASE_READERS.keys(), ...OPERATOR_TYPES];
    this.kinds = new Set(types.map((type) => type.slice(type.indexOf('/') + 1)));
    this.anyImage = lazy(() => new RegExp(addons.flatMap(({ image }) => image?.source ?? []).join('|')));
  }

  private runsAddon(manifest: Manifest): boolean {
    return imagesOf(manifest).some((image) => this.anyImage().test(image));
  }

  /** What an operator's own Deployment shows. */
  private fromWorkload(manifest: Manifest, namespace: string): [Addon, Shown][] {
    return imagesOf(manifest).flatMap((image, index): [Addon, Shown][] => {
      const addon = this.addons.find((one) => one.image?.test(image));
      if (!addon) return [];
      const object = fieldIn(manifest);
      const spec = object.at('spec', 'template', 'spec');
      const own = spec.at('containers', index);
      const shown = {
        version: own.at('image').as(/:([^:/]+)$/.exec(image.replace(/@.*/, ''))?.[1]),
        namespace: object.at('metadata', 'namespace').as(namespace),
        serviceAccount: spec.at('serviceAccountName').as(spec.at('serviceAccountName').text ?? 'default'),
      };
      return [[addon, { ...shown, ...addon.container?.(own) }]];
    });
  }

  private fromRelease({ chart, repository, version, namespace, values, isWhole }: ChartInstall): [Addon, Shown][] {
    const addon = this.addons.find((one) => one.chart?.name.test(chart));
    if (!addon?.chart) return [];
    // Another vendor's chart of the same name counts its own versions. A range is no version.
    const { publisher } = addon.chart;
    const isVersioned = publisher !== undefined && (publisher.test(repository) || MIRROR.test(repository));
    const own = isVersioned && /^v?\d+\.\d+\.\d/.test(version.text ?? '') ? version : undefined;
    const shown = addon.chart.read?.(values, versionIn(own?.text)) ?? {};
    return [[addon, { version: own, namespace, ...(isWhole ? shown : onlySet(shown)) }]];
  }

  private shownBy(manifest: Manifest, namespace: string, siblings: () => Map<string, Manifest>): [Addon, Shown][] {
    const type = typeOf(manifest);
    if (OPERATOR_TYPES.includes(type)) return this.fromWorkload(manifest, namespace);
    const sibling = (kind: string, name: string | undefined): Field | undefined => {
      const found = siblings().get(`${kind}/${name}`);
      return found && fieldIn(found);
    };
    const installs = RELEASE_READERS.get(type)?.(fieldIn(manifest), namespace, sibling);
    if (installs) return installs.flatMap((install) => this.fromRelease(install));
    return (this.configuring.get(type) ?? []).flatMap(({ addon, read }): [Addon, Shown][] => {
      const shown = read(fieldIn(manifest), manifest.name, namespace);
      return shown ? [[addon, shown]] : [];
    });
  }

  private isLookedUp(manifest: Manifest): boolean {
    const text = lazy(() => JSON.stringify(manifest.value));
    return this.lookedUp.get(typeOf(manifest))?.some(({ containing }) => containing?.test(text()) ?? true) ?? false;
  }

  /** @param fallback the namespace for an object that names none. */
  definitionsOf(objects: readonly Manifest[], fallback: string, provenance: Provenance): Definition[] {
    const siblings = lazy(() => new Map(objects.map((one) => [`${one.kind}/${one.name}`, one])));
    const definitions: Definition[] = [];
    for (const manifest of objects) {
      if (!this.kinds.has(manifest.kind) || (manifest.group === 'apps' && !this.runsAddon(manifest))) continue;
      const home = manifest.namespace ?? fallback;
      for (const [addon, shown] of this.shownBy(manifest, home, siblings))
        definitions.push(...settingDefinitions(addon, shown, manifest, provenance));
      if (!this.isLookedUp(manifest)) continue;
      const isWide =
        isClusterWide(manifest.kind) || this.lookedUp.get(typeOf(manifest))?.some((one) => one.isClusterWide);
      const namespace = isWide ? undefined : home;
      const key = objectKey(typeOf(manifest), namespace, manifest.name);
      definitions.push({
        type: 'object',
        key,
        namespace,
        content: manifest.value,
        manifest,
        fieldErrors: [],
        ...provenance,
      });
    }
    return definitions;
  }
}
