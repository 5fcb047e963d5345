// A file's bytes, with its text and hash.

import { createHash } from 'node:crypto';
import { type Decoded, decode } from '../yaml/decode.ts';

export function sha256(data: string | Buffer): string {
  return createHash('sha256').update(data).digest('hex');
}

/** A file's content. Trees share the blobs they have in common, so a blob's identity is a cache key. */
export class Blob {
  readonly bytes: Buffer;
  private knownHash: string | undefined;
  private knownText: Decoded | undefined;

  constructor(content: Buffer | string) {
    this.bytes = typeof content === 'string' ? Buffer.from(content) : content;
  }

  get hash(): string {
    this.knownHash ??= sha256(this.bytes);
    return this.knownHash;
  }

  get decoded(): Decoded {
    this.knownText ??= decode(this.bytes);
    return this.knownText;
  }

  get text(): string {
    return this.decoded.text;
  }
}
