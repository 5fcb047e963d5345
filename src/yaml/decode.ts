// Turns bytes into text and back, in the same encoding.

export type Encoding = 'utf8' | 'utf8-bom' | 'utf16le' | 'utf16be' | 'latin1';

export interface Decoded {
  text: string;
  encoding: Encoding;
}

const strictUtf8 = new TextDecoder('utf-8', { fatal: true });

function swapped(bytes: Buffer): Buffer {
  return Buffer.from(bytes.subarray(0, bytes.length - (bytes.length % 2))).swap16();
}

/** Decodes as kubectl does: a byte order mark decides, and a stray Latin-1 byte is no error. */
export function decode(bytes: Buffer): Decoded {
  const [first, second, third] = bytes;
  if (first === 0xff && second === 0xfe) return { text: bytes.toString('utf16le', 2), encoding: 'utf16le' };
  if (first === 0xfe && second === 0xff) return { text: swapped(bytes).toString('utf16le', 2), encoding: 'utf16be' };
  const marked = first === 0xef && second === 0xbb && third === 0xbf;
  try {
    return { text: strictUtf8.decode(bytes), encoding: marked ? 'utf8-bom' : 'utf8' };
  } catch {
    if (marked) return { text: bytes.toString('utf8', 3), encoding: 'utf8-bom' };
    // Bytes 0x80 to 0x9f are punctuation in Windows-1252, but control characters to a YAML parser.
    return { text: bytes.toString('latin1').replace(/[\x80-\x9f]/g, shiftedControl), encoding: 'latin1' };
  }
}

const PRIVATE_USE = 0xf700;

function shiftedControl(character: string): string {
  return String.fromCharCode(PRIVATE_USE + character.charCodeAt(0));
}

/** The inverse of `decode`, so that an edit leaves all other bytes alone. */
export function encode({ text, encoding }: Decoded): Buffer {
  if (encoding === 'utf8' || encoding === 'latin1') return Buffer.from(text, encoding);
  const marked = `\ufeff${text}`;
  if (encoding === 'utf8-bom') return Buffer.from(marked);
  const little = Buffer.from(marked, 'utf16le');
  return encoding === 'utf16le' ? little : little.swap16();
}
