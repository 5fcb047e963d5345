import { type Json } from '../base/json.js';
export interface OptIns {
    labels: Record<string, string>;
    annotations: Record<string, string>;
}
export declare function isOptIn(field: keyof OptIns, key: string): boolean;
export declare const OPT_IN_KEY: RegExp;
/** Undefined for an object with none, as most are. The API takes only strings, so other values are left out. */
export declare function optInsOf(metadata: Json | undefined): OptIns | undefined;
