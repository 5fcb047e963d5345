// Tells a document's kind without parsing it.

export const FIRST_CONTENT = /^[ \t]*[^\s#]/m;
const PLAIN_KEY = /^[A-Za-z][\w./-]*:(?:\s|$)/;
/** A line that could spell the top-level key `kind`, plainly or through quotes, tags, aliases or a merge. */
const COULD_BE_KIND = /^(?:kind\b|["'?<*&!]).*/gm;
const PLAIN_KIND = /^kind:[ \t]+(["']?)([A-Za-z][\w.-]*)\1[ \t]*(?:[ \t]#.*)?$/;

/**
 * A document's `kind` without parsing it: a name, `''` when it provably has none, or undefined when in doubt.
 * It relies on one fact: if a block map's first key is in column 0, all of its keys are.
 */
export function peekKind(text: string): string | undefined {
  if (text.includes('\u0085')) return undefined;
  const first = FIRST_CONTENT.exec(text);
  if (!first) return '';
  if (!PLAIN_KEY.test(text.slice(first.index, first.index + 200))) return undefined;
  const lines = text.match(COULD_BE_KIND);
  if (!lines) return '';
  return lines.length === 1 ? PLAIN_KIND.exec(lines[0])?.[2] : undefined;
}

const ESCAPE = /\\(?:(?:x|u00|U000000)([2-7][0-9a-fA-F])|\r?\n[ \t]*)/g;

export function mayHoldBase64(text: string): boolean {
  return /[!:]binary[>\s]|^%TAG/m.test(text);
}

/** Whether the text could hold a word that it does not spell out, through escapes or base64. */
export function mayHideWords(text: string): boolean {
  return /\\(?:x|u00|U0000)[0-9a-fA-F]*?[4-7][0-9a-fA-F]|\\\r?\n/.test(text) || mayHoldBase64(text);
}

/** The text with the escapes that could hide a word undone, as if all of it stood in double quotes, at any depth. */
export function withoutEscapes(text: string): string {
  let plain = text;
  // Each level of quoting lengthens an escape, so a few are all that real files have.
  for (let depth = 0, before = ''; depth < 8 && plain !== before; depth++) {
    before = plain;
    plain = plain.replace(ESCAPE, (_, code?: string) => (code ? String.fromCharCode(Number.parseInt(code, 16)) : ''));
  }
  return plain;
}
