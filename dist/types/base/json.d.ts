export type Scalar = string | number | boolean | null;
export type Json = Scalar | Json[] | JsonObject;
export interface JsonObject {
    [key: string]: Json;
}
/** Keys and list indices from a document's root to one field. */
export type Path = readonly (string | number)[];
export declare function isObject(value: unknown): value is JsonObject;
/** Reads own keys only, so that a field named `constructor` is absent unless it was written. */
export declare function at(value: Json | undefined, ...path: Path): Json | undefined;
/** Assigns an own key, even one named `__proto__`. */
export declare function put<T>(target: Record<string, T>, key: string, value: T): void;
export declare function stringAt(value: Json | undefined, ...path: Path): string | undefined;
export declare function objectAt(value: Json | undefined, ...path: Path): JsonObject;
export declare function listAt(value: Json | undefined, ...path: Path): Json[];
export declare function stringsAt(value: Json | undefined, ...path: Path): string[];
/** The value itself and all that it holds, parents first, each with its path. */
export declare function nodesIn(value: Json | undefined, path?: Path): [Path, Json][];
export declare function startsWith(path: Path, prefix: Path): boolean;
/** `spec.containers[0].name`, with brackets around keys that hold dots or slashes. */
export declare function formatPath(path: Path): string;
/** The smallest value that holds `value` at `path`. */
export declare function nest(path: Path, value: Json): Json;
/** Merges maps key by key; any other value of `over` replaces. Neither input is changed. */
export declare function mergeDeep(under: Json | undefined, over: Json): Json;
/** An index beyond any real list: a change there appends. */
export declare const LIST_END = 1000000;
export declare function isAppending(key: Path[number] | undefined): boolean;
/** A copy of `target` with `value` at `path`. Lists grow with nulls, but `LIST_END` appends. */
export declare function assign(target: Json | undefined, path: Path, value: Json): Json;
/** As in a merge patch, where null removes a key. Lists stay as they are. */
export declare function withoutNulls(value: Json): Json;
