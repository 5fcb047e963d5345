import type { ClusterSettings, FailOn } from './config.js';
import type { ScanOptions } from './options.js';
export declare const NAMESPACE_NAME: RegExp;
/** A command of the user's own. It never comes from the scanned repository. */
export interface GeneratorCommand {
    name: string;
    command: string;
}
/** The options whose values are typed by a person, checked and parsed. */
export interface Flags {
    clusters: string[];
    /** Laid over each cluster's settings. */
    overrides: ClusterSettings;
    policyFrom: 'base' | 'head';
    failOn: FailOn | undefined;
    unchecked: 'error' | 'warning' | undefined;
    generators: GeneratorCommand[];
}
export declare function oneOf<T extends string>(flag: string, value: string | undefined, allowed: readonly T[]): T | undefined;
export declare function parseFlags(options: ScanOptions): Flags;
