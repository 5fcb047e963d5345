import { type Json, type Path } from './json.js';
/** A path from the repository root, with forward slashes, and a line counted from 1. */
export interface Place {
    file: string;
    line: number;
}
export interface Note extends Place {
    note: string;
}
export interface TracedNote extends Note {
    /** The values key, if it is one whose condition let the field through. */
    switchKey?: string;
}
/** The answer to "which line wrote this field?". */
export interface Trace extends Place {
    related: TracedNote[];
    /** The closest honest place: the field could not be followed to its line. */
    approximate?: boolean;
    /** The field is absent, and this is its nearest ancestor. */
    missing?: boolean;
    /** The field is written outside the repository, and this is the line that brings that file in. */
    foreign?: boolean;
    /** The line is part of a Secret, and must not be quoted. */
    secret?: boolean;
    /** For a text value whose lines are lines of the file: where its first one is. */
    textLine?: number;
    /** For a text value that a template put together from several places. */
    text?: TextHome;
}
/** Where a stream of YAML lives: a file, or a string inside another document. */
export interface TextHome {
    /** The place of one of the stream's lines, counted from 1. */
    trace(line: number): Trace;
    rewrite(document: number, changes: Change[]): Plan[];
}
/** Sets a field, or removes it when there is no `value`. */
export interface Change {
    path: Path;
    value?: Json;
}
/** A field of one document. A further step goes into the YAML held by the string that the last one reached. */
export interface Step {
    document: number;
    path: Path;
}
export interface FieldEdit {
    file: string;
    steps: Step[];
    value?: Json;
    /** A whole comment line, for above the outermost key that the edit adds. */
    comment?: string;
    /** The file may be absent, and is then created with this comment at its top. */
    header?: string;
    /** A file that counts only once this edit names it. Whatever would read that file is reached by the edit. */
    registers?: string;
}
/** For templates, and for text with comments: replaces `remove` whole lines, starting at `line`. */
export interface LineEdit extends Place {
    remove: number;
    insert: string[];
}
export type Edit = FieldEdit | LineEdit;
/** The ways to make a change, in the order that a maintainer prefers them. */
export declare const WAYS: readonly ['undo', 'switch', 'value', 'print', 'literal', 'patch'];
export type Way = (typeof WAYS)[number];
/** One thing that edits do, for a fix's title: `set`, `runAsNonRoot`, to `true`, in `podSecurityContext`. */
export interface Effect {
    /** `guard` leaves a field out on OpenShift alone. */
    verb: 'set' | 'remove' | 'print' | 'guard';
    name: string;
    value?: Json;
    block?: string;
}
export interface Plan {
    edits: Edit[];
    /** What the user should know about this way of making the change. */
    note?: string;
    /** The least preferred of those that it takes. Without one, it edits a `value` or appends a `patch`. */
    way?: Way;
    /** What the edits do, where that is not just the changes that were asked for. */
    effects?: Effect[];
    /** What the user must do in place of the edits, since the setting is in no file that can be edited. */
    manual?: string;
    /** It changes more of the pod than was asked for. */
    goesFurther?: boolean;
    /** It edits a chart's own files, which reach every user of the chart. */
    editsChart?: boolean;
    /** It is meant for OpenShift alone, so no other cluster may read the values that it edits. */
    isForOpenShift?: boolean;
}
export declare function wayOf({ way, edits }: Plan): Way;
export declare function byWay(a: Plan, b: Plan): number;
export declare function worstWay(ways: readonly Way[]): Way | undefined;
/** One plan that does what several do. */
export declare function joinPlans(plans: readonly Plan[]): Plan;
/** Ties a value to the source files that produced it. Origins nest: a release's values have one, and so on down. */
export interface Origin {
    locate(path: Path): Trace;
    /** Ways to make all the changes in the source, best first; none if that cannot be done. Plans are unverified. */
    rewrite(changes: Change[]): Plan[];
}
/** A path within some origin. */
export interface Address {
    origin: Origin;
    path: Path;
}
export declare function locate({ origin, path }: Address, ...rest: Path): Trace;
export declare function noteAt({ file, line }: Place, note: string): Note;
/** Plans that make changes in several origins at once: everyone's best, then everyone's next. */
export declare function rewriteAll(changes: (Address & Change)[]): Plan[];
/** An origin whose every path leads to a path of another. */
export declare class RoutedOrigin implements Origin {
    readonly route: (path: Path) => Address;
    constructor(route: (path: Path) => Address);
    locate(path: Path): Trace;
    rewrite(changes: Change[]): Plan[];
}
export declare function routed(route: (path: Path) => Address): RoutedOrigin;
/** The origin of the value at `prefix`. */
export declare function within(origin: Origin, ...prefix: Path): Origin;
/** An origin that knows one place only, and cannot be edited. */
export declare function pinned(trace: () => Trace): Origin;
export declare function approximately(place: Place, related?: Note[]): Trace;
/** For an object that is in no file. */
export declare const NOWHERE: Origin;
export declare function byPlace(a: Place, b: Place): number;
export declare function placeOf({ file, line }: Place): Place;
