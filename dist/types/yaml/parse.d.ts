import { type Json } from '../base/json.js';
import { type Dialect } from './scalars.js';
export declare class YamlError extends Error {
    /** Counted from 0, within the document. */
    readonly line: number;
    constructor(message: string, line: number);
}
/** Where one entry of a map or list is written, as offsets into `Marked.text`. */
export interface Mark {
    /** The key, or the start of a list item. */
    key: number;
    /** The value; for an alias, the anchored value. */
    value: number;
    /** Whether the value is a `|` block, whose lines are lines of the file. */
    literal: boolean;
    scalarAlias: boolean;
}
export type Marks = Map<object, Map<string | number, Mark>>;
export interface Marked {
    value: Json;
    marks: Marks;
    /** The text that the offsets refer to. It has the input's lines, some of them indented further. */
    text: string;
}
/** Reads one document as Kubernetes' clients do. Throws `YamlError`. */
export declare function parseDocument(text: string, dialect?: Dialect): Json;
/** The same, with the position of every entry. */
export declare function parseMarked(input: string, dialect?: Dialect): Marked;
