// Answers a model's questions about its add-on: from the scan, else from the configuration, else with each likely value.

import { at, type Json } from '../../base/json.ts';
import type { Address, Change } from '../../base/origin.ts';
import { built, type Draft, Field, unedited } from '../fields/field.ts';
import { type Addon, isAtLeast, type Setting, settingsOf } from './addon.ts';
import type { Choose } from './replay.ts';

/** One value of a setting, and where it stands or would. */
export interface SettingValue {
  value: Json;
  address?: Address;
  written?: boolean;
  /** It is the operator's own setting, and not a statement about it in the configuration. */
  isEditable?: boolean;
}

/** The distinct values that are known. More than one means that several installations differ. */
export type SettingSource = (addon: string, setting: string) => readonly SettingValue[];

/** The first key of a change that edits a setting in place of the pod. The add-on and the setting follow. */
export const SETTINGS_ROOT = 'addons';

export class AddonSettings {
  private readonly declared: Record<string, Setting>;

  constructor(
    readonly addon: Addon,
    private readonly source: SettingSource,
    private readonly choose: Choose,
  ) {
    this.declared = settingsOf(addon);
  }

  isShown(name: string): boolean {
    return this.source(this.addon.name, name).length > 0;
  }

  private chosen(name: string): SettingValue {
    const setting = this.declared[name];
    if (!setting) throw new Error(`${this.addon.name} has no setting ${name}`);
    const known = this.source(this.addon.name, name);
    const values = known.length > 0 ? known : [setting.fallback, ...(setting.others ?? [])].map((value) => ({ value }));
    const key = `${this.addon.name}.${name}`;
    const about = `${setting.about}, which the scan ${known.length > 0 ? 'shows in several ways' : 'does not show'}`;
    const isOpen = known.length > 0 || name === 'version';
    const index = values.length > 1 ? this.choose({ key, about, count: values.length, isOpen }) : 0;
    return values[index] ?? { value: setting.fallback };
  }

  get(name: string): Field {
    const { value, address, written, isEditable } = this.chosen(name);
    const field = new Field(value ?? undefined, (path) => ({
      address: address && { ...address, path: [...address.path, ...path] },
      written: Boolean(written) && at(value, ...path) != null,
      inSettings: true,
    }));
    return isEditable ? field : unedited(field);
  }

  isOn(name: string): boolean {
    return this.chosen(name).value === true;
  }

  /** Whether this release, or a later one, runs. */
  since(release: string): boolean {
    const { value } = this.chosen('version');
    return value === null || isAtLeast(`${value}`, release);
  }

  /** The change that gives a setting this value, if the repository holds the setting. */
  change(name: string, value: Json): Change | undefined {
    const [only, other] = this.source(this.addon.name, name);
    return only?.isEditable && !other ? { path: [SETTINGS_ROOT, this.addon.name, name], value } : undefined;
  }

  /** Something that a setting alone decides, and that `cure` would harden. */
  switched(draft: Draft, name: string, cure?: Json): Field {
    const { address } = this.get(name).route([]);
    const change = cure === undefined ? undefined : this.change(name, cure);
    return built(draft).noting(() => ({ decidedAt: address, cure: change }));
  }
}
