import type { Json } from '../base/json.js';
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
    readonly clusterId: string | undefined;
    readonly output: RenderOutput;
    /** The unit that yields this release. */
    readonly parent?: RenderedUnit | undefined;
    /** For a release: the content of the objects that it refers to. */
    readonly references: Json[];
    constructor(definition: Unit, 
    /** Unique among the units of one cluster. */
    id: string, 
    /** For its objects that name none. */
    namespace: string, clusterId: string | undefined, output: RenderOutput, 
    /** The unit that yields this release. */
    parent?: RenderedUnit | undefined, 
    /** For a release: the content of the objects that it refers to. */
    references?: Json[]);
    get type(): UnitType;
    get top(): RenderedUnit;
    get file(): string | undefined;
    get root(): string;
    get family(): string | undefined;
    get variant(): boolean;
    /** The kustomization that a release deploys this file's folder through, and that does not list the file. */
    get unlistedBy(): string | undefined;
    /** From its root down to itself. */
    get chain(): RenderedUnit[];
    place(): Place;
    with({ id, output }: {
        id?: string;
        output?: RenderOutput;
    }): RenderedUnit;
}
