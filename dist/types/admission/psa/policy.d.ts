import type { Cluster } from '../../cluster/cluster.js';
import { type Definition } from '../../cluster/definitions.js';
import { type Level, type Mode } from '../../cluster/levels.js';
import type { Cause } from '../violation.js';
import type { Standard } from './evaluate.js';
/** The standard that one mode applies in a namespace, and why. */
export interface ModePolicy extends Standard {
    setBy: 'label' | 'label-syncer' | 'default';
    /** The level is a default that podgate only assumes. */
    isAssumed?: boolean;
    reason: string;
    causes: Cause[];
}
export type NamespacePolicy = Record<Mode, ModePolicy>;
/** Each of the six settings falls back to the cluster's default on its own. */
export declare function namespacePolicy(cluster: Cluster, name: string, namespace: Definition<'namespace'> | undefined, synced?: Level): NamespacePolicy;
/** Why a pod skips all three modes, if it does. */
export declare function exemption({ psa }: Cluster, namespace: string, creator: string, runtimeClass: string | undefined): string | undefined;
