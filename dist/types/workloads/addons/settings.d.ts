import { type Json } from '../../base/json.js';
import type { Address, Change } from '../../base/origin.js';
import { type Draft, Field } from '../fields/field.js';
import { type Addon } from './addon.js';
import type { Choose } from './replay.js';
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
export declare const SETTINGS_ROOT = "addons";
export declare class AddonSettings {
    readonly addon: Addon;
    private readonly source;
    private readonly choose;
    private readonly declared;
    constructor(addon: Addon, source: SettingSource, choose: Choose);
    isShown(name: string): boolean;
    private chosen;
    get(name: string): Field;
    isOn(name: string): boolean;
    /** Whether this release, or a later one, runs. */
    since(release: string): boolean;
    /** The change that gives a setting this value, if the repository holds the setting. */
    change(name: string, value: Json): Change | undefined;
    /** Something that a setting alone decides, and that `cure` would harden. */
    switched(draft: Draft, name: string, cure?: Json): Field;
}
