// Decides what an operator or an injector finds in the cluster, as one unit sees it.

import { remember, uniqueBy } from '../../base/collections.ts';
import type { SettingValue } from '../../workloads/addons/settings.ts';
import type { Surroundings, Workload } from '../../workloads/pod-source.ts';
import { type Definition, keyOf } from '../definitions.ts';
import type { Platform } from '../platform.ts';
import type { View } from '../view.ts';

export function settingKey(addon: string, setting: string): string {
  return keyOf('setting', undefined, `${addon}.${setting}`);
}

export function objectKey(type: string, namespace: string | undefined, name: string): string {
  return keyOf('object', namespace, `${type}/${name}`);
}

/** The scan's word counts before the configuration's, which settles only what the scan leaves open. */
function settingValues(view: View, key: string): SettingValue[] {
  const ofSetting = (all: Definition[]): Definition<'setting'>[] => all.filter((one) => one.type === 'setting');
  const closest = uniqueBy(ofSetting(view.closest('setting', key)), ({ content }) => JSON.stringify(content.value));
  const stated = closest.length > 1 ? view.state.named('setting', key).filter(({ owner }) => !owner) : [];
  return (stated.length > 0 ? stated.slice(-1) : closest).map(({ content, manifest }) => ({
    ...content,
    address: { origin: manifest.origin, path: [] },
  }));
}

const known = new WeakMap<View, Surroundings>();

export function surroundingsOf(view: View, { openshift }: Platform): Surroundings {
  return remember(known, view, () => {
    const values = new Map<string, SettingValue[]>();
    const lists = new Map<string, Workload[]>();
    const objectAtKey = (key: string): Workload | undefined => {
      const [found] = view.closest('object', key);
      return found && { manifest: found.manifest, namespace: found.namespace ?? '' };
    };
    return {
      openshift,
      settings: (addon, name) =>
        remember(values, settingKey(addon, name), () => settingValues(view, settingKey(addon, name))),
      find: (type, namespace, name) => objectAtKey(objectKey(type, namespace, name)),
      all: (type, namespace) =>
        remember(lists, `${type}/${namespace}`, () =>
          view.state.objectKeys(type, namespace).flatMap((key) => objectAtKey(key) ?? []),
        ),
      namespace: (name) => view.get('namespace', undefined, name)?.manifest,
    };
  });
}
