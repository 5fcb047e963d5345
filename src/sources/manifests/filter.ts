// Drops documents from a stream.

import type { Json } from '../../base/json.ts';
import { Blob } from '../../tree/blob.ts';
import { parseDocument } from '../../yaml/parse.ts';
import { splitDocuments } from '../../yaml/split.ts';

/** Helm's output without some of its hooks. Only documents that mention a hook are parsed. */
export function withoutDocuments(stream: Blob, isDropped: (value: Json) => boolean): Blob {
  const kept = splitDocuments(stream.text).filter(
    ({ text }) => !text.includes('helm.sh/hook') || !isDropped(parseDocument(text)),
  );
  return new Blob(kept.map(({ text }) => text).join('---'));
}
