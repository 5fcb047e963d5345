import { type Json } from '../../base/json.js';
import type { RegisteredKind } from '../../kube/kinds.js';
import { type Field } from '../fields/field.js';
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
    home?: {
        namespace: string;
        serviceAccount: string;
    };
    settings?: Record<string, Setting>;
    /** Its own image, without the tag. Its Deployment shows its version, its account and its flags. */
    image?: RegExp;
    container?(container: Field): Shown;
    /** Its chart's name. Where its repository matches `publisher`, the chart has the add-on's own version. */
    chart?: {
        name: RegExp;
        publisher?: RegExp;
        read?(values: Field, version: string | undefined): Shown;
    };
    /** The objects that configure it. */
    objects?: readonly {
        kind: RegisteredKind;
        read(object: Field, name: string, namespace: string): Shown | undefined;
    }[];
}
/** A ConfigMap with a name that `marker` finds. */
export declare function configMap(marker: RegExp): RegisteredKind;
/** Its own settings, and those that every add-on has. */
export declare function settingsOf({ title, version, previous, home, settings }: Addon): Record<string, Setting>;
export declare function addonKinds({ image, objects }: Addon): RegisteredKind[];
/** As Go's `ParseBool` reads it. */
export declare function booleanOf(value: Json | undefined): boolean | undefined;
/** A value as the setting's type has it. Undefined for one that it cannot be, such as a placeholder. */
export declare function typed({ type }: Setting, value: Json): Json | undefined;
/** The numbers in a tag such as `v1.24.2-distroless` or `edge-25.8.4`. */
export declare function versionIn(text: string | undefined): string | undefined;
export declare function isAtLeast(version: string, least: string): boolean;
/** The value of a container's variable. One that comes from elsewhere is not shown. */
export declare function variable(container: Field, name: string): Field | undefined;
/** For an object that says nothing of what it leaves out. */
export declare function onlySet(shown: Shown): Shown;
/** An operator with no setting of its own. `home` is `NAMESPACE/ACCOUNT`. */
export declare function operatorNamed(name: string, title: string, home?: string, image?: RegExp): Addon;
