export declare function sha256(data: string | Buffer): string;
/** A file's content. Trees share the blobs they have in common, so a blob's identity is a cache key. */
export declare class Blob {
    readonly bytes: Buffer;
    private knownHash;
    private knownText;
    constructor(content: Buffer | string);
    get hash(): string;
    /** As kubectl reads it: UTF-16 after a byte order mark, else UTF-8, where a stray byte is no error. */
    get text(): string;
    get isUtf8(): boolean;
    /** The same UTF-8 file with other text. It keeps its byte order mark. */
    withText(text: string): Blob;
}
