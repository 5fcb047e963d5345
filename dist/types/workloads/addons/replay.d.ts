/** A setting that the scan does not settle. */
export interface Unknown {
    /** Its key under `addons` in the configuration. */
    key?: string;
    /** Completes "it depends on". */
    about: string;
    /** How many values it could have. The first is the likeliest. */
    count: number;
    /** Any of them may be reported. Otherwise the others only show that a refusal is not certain. */
    isOpen: boolean;
}
export interface Choice {
    unknown: Unknown;
    index: number;
}
export type Choose = (unknown: Unknown) => number;
/** One way in which things could be, and what comes of it. */
export interface Scenario<T> {
    choices: readonly Choice[];
    result: T;
}
export declare const LIKELIEST: Choose;
/** The first scenario is that of the likeliest values. */
export declare function replay<T>(run: (choose: Choose) => T): [Scenario<T>, ...Scenario<T>[]];
export declare function replayAsync<T>(run: (choose: Choose) => Promise<T>): Promise<[Scenario<T>, ...Scenario<T>[]]>;
export declare function isReportable({ choices }: Scenario<unknown>): boolean;
/** The unknowns that have another value in `other`. */
export declare function differences(own: readonly Choice[], other: readonly Choice[]): Unknown[];
