import type { Manifest } from '../kube/manifest.js';
import { type FieldError } from '../kube/shape.js';
import type { Constraints } from './constraints.js';
/** An id rule with no ranges, and SELinux options with no level, take the namespace's. */
export interface Scc extends Constraints {
    engine: 'scc';
    priority: number;
    hostPorts: boolean;
    seccompProfiles: string[];
    requiresUserNamespace: boolean;
    users: string[];
    groups: string[];
}
export declare function sccVolumeName(source: string): string;
/** Adds to `faults` whatever makes the API refuse the SCC. */
export declare function readScc({ value, name }: Manifest, fieldErrors: FieldError[]): Scc;
