import { type Path } from '../base/json.js';
import type { Manifest } from '../kube/manifest.js';
import { type FieldError } from '../kube/shape.js';
import type { Constraints, IdRule, Range } from './constraints.js';
/** A pair of annotations: the list of allowed profiles as written, and the default. */
export interface ProfileRule {
    allowed: string | undefined;
    byDefault: string | undefined;
}
export interface Psp extends Constraints {
    engine: 'psp';
    runAsGroup: IdRule;
    hostPorts: Range[];
    allowedHostPaths: {
        prefix: string;
        readOnly: boolean;
    }[];
    allowedCSIDrivers: string[];
    runtimeClass: {
        allowed: string[];
        byDefault: string | undefined;
    } | undefined;
    seccomp: ProfileRule;
    apparmor: ProfileRule;
}
export declare function pspVolumeName(source: string): string;
export declare function profileRulePath(kind: 'seccomp' | 'apparmor', key?: string): Path;
/** Adds to `faults` the values of the wrong type; `pspFaults` gives the API's other reasons to refuse the policy. */
export declare function readPsp({ value, name }: Manifest, fieldErrors: FieldError[]): Psp;
