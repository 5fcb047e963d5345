import { type Decoded } from '../yaml/decode.js';
export declare function sha256(data: string | Buffer): string;
/** A file's content. Trees share the blobs they have in common, so a blob's identity is a cache key. */
export declare class Blob {
    readonly bytes: Buffer;
    private knownHash;
    private knownText;
    constructor(content: Buffer | string);
    get hash(): string;
    get decoded(): Decoded;
    get text(): string;
}
