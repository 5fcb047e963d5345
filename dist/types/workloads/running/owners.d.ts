import { type Json } from '../../base/json.js';
export interface OwnerName {
    apiVersion: string;
    kind: string;
    name: string;
}
/** Finds an object in the pod's namespace. */
export type OwnerLookup = (owner: OwnerName) => Json | undefined;
/** Nearest first. A pod with none owns itself. */
export declare function ownersOf(pod: Json, lookUp: OwnerLookup): [OwnerName, ...OwnerName[]];
/** The kubelet starts a static pod without admission, and a finished Pod or Job is not started again. */
export declare function willStartAgain(pod: Json, owners: readonly OwnerName[]): boolean;
/** Whether an owner is one of the many that the next makes, under names that change. */
export declare function isGenerated(owners: readonly OwnerName[], index: number): boolean;
