// A file's bytes, with its text and hash.

import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

export function sha256(data: string | Buffer): string {
  return createHash('sha256').update(data).digest('hex');
}

/** A file's content. Trees share the blobs they have in common, so a blob's identity is a cache key. */
export class Blob {
  readonly bytes: Buffer;
  private knownHash: string | undefined;
  private knownText: string | undefined;

  constructor(content: Buffer | string) {
    this.bytes = typeof content === 'string' ? Buffer.from(content) : content;
  }

  get hash(): string {
    this.knownHash ??= sha256(this.bytes);
    return this.knownHash;
  }

  /** As kubectl reads it: UTF-16 after a byte order mark, else UTF-8, where a stray byte is no error. */
  get text(): string {
    this.knownText ??= legacyHookDecode(this.bytes, 'utf-8');
    return this.knownText;
  }

  get isUtf8(): boolean {
    return isUtf8(this.bytes);
  }

  /** The same UTF-8 file with other text. It keeps its byte order mark. */
  withText(text: string): Blob {
    const mark = this.bytes.subarray(0, this.bytes.length - Buffer.byteLength(this.text));
    return new Blob(Buffer.concat([mark, Buffer.from(text)]));
  }
}
