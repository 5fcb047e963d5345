export type Encoding = 'utf8' | 'utf8-bom' | 'utf16le' | 'utf16be' | 'latin1';
export interface Decoded {
    text: string;
    encoding: Encoding;
}
/** Decodes as kubectl does: a byte order mark decides, and a stray Latin-1 byte is no error. */
export declare function decode(bytes: Buffer): Decoded;
/** The inverse of `decode`, so that an edit leaves all other bytes alone. */
export declare function encode({ text, encoding }: Decoded): Buffer;
