import { type Json, type Path } from '../base/json.js';
import { type Address, type Origin, type TextHome, type Trace } from '../base/origin.js';
import { type Mark, type Marked } from './parse.js';
import type { Dialect } from './scalars.js';
import { type Chunk } from './split.js';
export type { TextHome };
export interface Sourced {
    value: Json;
    origin: Origin;
}
export declare function fileHome(file: string): TextHome;
/** Text that is not in the repository: every line is reported at the one that brings it in. */
export declare function foreignHome(name: string, entry: () => Trace): TextHome;
/** The string at `address`, such as an inline patch or a ConfigMap's values file. */
export declare function embeddedHome(address: Address): TextHome;
/** The mark of the deepest entry on `path`, and how many keys of the path it covers. */
export declare function deepestMark({ value, marks }: Marked, path: Path): {
    mark: Mark | undefined;
    depth: number;
};
export declare function documentOrigin(home: TextHome, chunk: Chunk, dialect: Dialect): Origin;
/** A document before it is tied to a home. */
export interface ParsedDocument {
    chunk: Chunk;
    value: Json;
}
/** Every document of a stream that is not empty. Throws an `InputError` at the line of a syntax error. */
export declare function parseDocuments(home: TextHome, text: string, dialect: Dialect): ParsedDocument[];
/** Without a document, the value is null. */
export declare function placedIn(home: TextHome, dialect: Dialect, { chunk, value }?: ParsedDocument): Sourced;
export declare function readDocuments(home: TextHome, text: string, dialect?: Dialect): Sourced[];
/** A file of settings, such as values or a kustomization. */
export declare function readFirstDocument(home: TextHome, text: string, dialect?: Dialect): Sourced;
