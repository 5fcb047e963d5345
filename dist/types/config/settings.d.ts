import { Blob } from '../tree/blob.js';
import { type Matcher } from '../tree/globs.js';
import type { TemplateKind } from '../workloads/templates.js';
import type { FailOn, FileSettings, Waiver } from './config.js';
import type { Flags, GeneratorCommand } from './flags.js';
import type { ScanOptions } from './options.js';
import { type Target } from './targets.js';
/** A `--values` file. */
export interface ValuesFile {
    /** From the repository's root, or as typed if it is outside. */
    path: string;
    outside?: Blob;
}
/** What the paths among the options come to on this machine. */
export interface Locations {
    root: string;
    cwd: string;
    /** What is judged, from the root. Empty when only standard input is. */
    paths: readonly string[];
    values: readonly ValuesFile[];
}
export interface Settings extends Locations {
    targets: readonly Target[];
    /** No configured cluster was left out. */
    hasAllTargets: boolean;
    isExcluded: Matcher;
    set: readonly string[];
    stdin: Blob | undefined;
    generators: readonly GeneratorCommand[];
    variants: boolean;
    workloads: readonly TemplateKind[];
    waivers: readonly Waiver[];
    failOn: FailOn;
    unchecked: 'error' | 'warning';
    loosened: 'error' | 'warning';
    /** For how many refused workloads fixes are sought. */
    fixes: number;
    fetch: {
        enabled: boolean;
        hosts: readonly string[];
    };
    timeoutSeconds: number | undefined;
    shortcuts: boolean;
    now: Date;
    onProgress: ScanOptions['onProgress'];
}
/** @param policy the configuration that decides the gate: the base's, so that a change cannot excuse itself. */
export declare function resolveSettings(options: ScanOptions, flags: Flags, locations: Locations, policy: FileSettings, head: FileSettings): Readonly<Settings>;
