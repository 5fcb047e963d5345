import { type Json, type Path } from '../../base/json.js';
import type { Address, Change, Origin } from '../../base/origin.js';
/** What stands behind one path of a value. */
export interface Route {
    /** Where it is written, or where a person would write it. Absent if nobody can. */
    address?: Address;
    written: boolean;
    /** The address is in an operator's settings, not in a resource. */
    inSettings?: boolean;
    /** What has to be written with it, outermost first: a new entry's name, or the defaults that it would replace. */
    seeds?: (Address & {
        value: Json;
    })[];
    /** It can be found, and not edited. */
    isFixed?: boolean;
    /** The setting that decides it, where it cannot be written. */
    decidedAt?: Address;
    /** The change of a setting that hardens it, where nothing else can. */
    cure?: Change;
    /** What to write so that this default goes. */
    removal?: Address & {
        value: Json;
    };
}
/** A value to build, with fields of other objects in it. `false` leaves an item out of a list. */
export type Draft = Json | Field | undefined | readonly Draft[] | {
    readonly [key: string]: Draft;
};
export declare class Field {
    /** Undefined when it is absent or null. */
    readonly value: Json | undefined;
    readonly route: (path: Path) => Route;
    constructor(
    /** Undefined when it is absent or null. */
    value: Json | undefined, route: (path: Path) => Route);
    get isSet(): boolean;
    get text(): string | undefined;
    get items(): Field[];
    get keys(): string[];
    at(...path: Path): Field;
    /** The item of a list that has this name. */
    named(name: string | undefined): Field | undefined;
    /** Another value, which this field decides. */
    as(value: Json | undefined): Field;
    /** The same map with some keys replaced. An undefined one is removed. */
    with(fields: Record<string, Draft>): Field;
    /** Only these keys of a map. */
    pick(...keys: string[]): Record<string, Field>;
    /** The same value, with more said about each path. */
    noting(more: (route: Route, path: Path) => Partial<Route>): Field;
}
export declare function fieldIn({ value, origin }: {
    value: Json | undefined;
    origin: Origin;
}): Field;
export declare function built(draft: Draft): Field;
export declare const ABSENT: Field;
/** The fields at a dotted path, in which `*` stands for every item or key. Each comes with what the stars stood for. */
export declare function matching(field: Field, pattern: string): {
    field: Field;
    path: Path;
    names: string[];
}[];
/** The same field, which can be found and not edited. */
export declare function unedited(field: Field): Field;
