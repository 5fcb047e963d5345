import { type Platform } from '../cluster/platform.js';
import { type Matcher } from '../tree/globs.js';
import type { ClusterSettings, FileSettings } from './config.js';
import type { Flags } from './flags.js';
/** A cluster to judge on, with flags laid over its configuration. */
export interface Target {
    name: string;
    platform: Platform;
    settings: ClusterSettings;
    /** Whether the unit that starts at this file is deployed to it. */
    receives: Matcher;
}
export declare function targetsOf(settings: FileSettings, flags: Pick<Flags, 'clusters' | 'overrides'>): Target[];
/** The same cluster after its upgrade, running what that version runs. */
export declare function upgraded(target: Target): Target | undefined;
