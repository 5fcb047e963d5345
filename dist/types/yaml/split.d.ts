/** One document's text, and where it starts in its stream. */
export interface Chunk {
    index: number;
    offset: number;
    line: number;
    text: string;
    /** Text after a `...` marker, which Kubernetes' clients drop without a word. */
    lost?: string;
}
export declare function countLines(text: string, from?: number, to?: number): number;
/** Counts the lines before any offset by bisection, for a text that is asked about many times. */
export declare function lineCounter(text: string): (offset: number) => number;
/** Splits at `---` lines before parsing, as kubectl does, so that one broken document spares the others. */
export declare function splitDocuments(stream: string): Chunk[];
