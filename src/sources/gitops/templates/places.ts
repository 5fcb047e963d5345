// Decides which line a tag of a deployer's template stands for.

import { lazy } from '../../../base/collections.ts';
import { type Address, approximately, locate, type Origin, type Trace } from '../../../base/origin.ts';
import type { Piece } from '../../../gotemplate/rope.ts';
import { Key, type Tag } from '../../../gotemplate/tag.ts';
import { fromJson, type Value } from '../../../gotemplate/value.ts';
import type { Sourced, TextHome } from '../../../yaml/source.ts';

/** The values and texts that have been given to templates. */
export class TemplatePlaces {
  private readonly origins = new Map<Key, Origin>();
  private readonly texts = new Map<string, { home: TextHome; lines: () => string[]; offset: number }>();

  value({ value, origin }: Sourced): Value {
    const key = new Key();
    this.origins.set(key, origin);
    return fromJson(value, { key, line: 1 });
  }

  /** @param line where the text starts in its home. */
  text(home: TextHome, text: string, line = 1): Piece[] {
    const template = `${this.texts.size}`;
    this.texts.set(template, { home, lines: lazy(() => text.split(/\r?\n/)), offset: line });
    return [{ text, tag: { template, line } }];
  }

  addressOf(key: Key | undefined): Address | undefined {
    let root = key;
    while (root?.parent) root = root.parent;
    const origin = root && this.origins.get(root);
    return origin && key && { origin, path: key.path };
  }

  /** The text of a template's line. */
  lineAt({ template = '', line }: Tag): string | undefined {
    const text = this.texts.get(template);
    return text?.lines()[line - text.offset];
  }

  traceOf({ key, template = '', line }: Tag): Trace | undefined {
    const address = this.addressOf(key);
    if (!address) return this.texts.get(template)?.home.trace(line);
    const { textLine, ...trace } = locate(address);
    if (textLine !== undefined) return { ...trace, line: textLine + line - 1 };
    return line === 1 ? trace : approximately(trace, trace.related);
  }
}
