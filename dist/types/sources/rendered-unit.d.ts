import type { Place } from '../base/origin.js';
import type { Owner } from '../cluster/definitions.js';
import type { RenderOutput, Unit, UnitType } from './unit.js';
/** A unit with what it rendered to, and its place among the others. */
export declare class RenderedUnit implements Owner {
    readonly definition: Unit;
    /** Unique among the units of one cluster. */
    readonly id: string;
    /** For its objects that name none. */
    readonly namespace: string;
    readonly site: string | undefined;
    readonly output: RenderOutput;
    /** The unit that yields this release. */
    readonly parent?: RenderedUnit | undefined;
    /** What it asks for and what it found in the catalog, to tell a repeat of it from a namesake. */
    readonly signature: string;
    constructor(definition: Unit, 
    /** Unique among the units of one cluster. */
    id: string, 
    /** For its objects that name none. */
    namespace: string, site: string | undefined, output: RenderOutput, 
    /** The unit that yields this release. */
    parent?: RenderedUnit | undefined, 
    /** What it asks for and what it found in the catalog, to tell a repeat of it from a namesake. */
    signature?: string);
    get type(): UnitType;
    get top(): RenderedUnit;
    get root(): string;
    get family(): string | undefined;
    get variant(): boolean;
    /** From its root down to itself. */
    get chain(): RenderedUnit[];
    place(): Place;
    with({ id, output }: {
        id?: string;
        output?: RenderOutput;
    }): RenderedUnit;
}
