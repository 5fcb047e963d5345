import type { Scalar } from '../base/json.js';
/** kubectl and Helm read YAML 1.1; kustomize reads booleans and merge keys as YAML 1.2 does. */
export type Dialect = 'kubectl' | 'kustomize';
/** The value of an unquoted scalar. */
export declare function resolvePlain(text: string, dialect: Dialect): Scalar;
/** The value of a scalar with an explicit tag. Unknown tags leave the text as it is. */
export declare function resolveTagged(text: string, tag: string): Scalar;
