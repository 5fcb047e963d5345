// Pasted text is wrapped anywhere, even inside a word, and quoted any number of times. So it is matched with all
// white space and escapes taken out. Every repetition in a pattern has a bound, which keeps reading linear.

/** A Kubernetes name. */
export const NAME = '[a-z0-9][a-z0-9.-]{0,252}';

/** A pattern for tight text, written with the spaces that the message has. */
export function tightPattern(source: string, flags = ''): RegExp {
  return new RegExp(source.replaceAll(' ', ''), flags);
}

const COLOUR = new RegExp(`(?:${String.fromCharCode(27)}|\\\\u001b|\\\\e)\\[[0-9;]{0,20}[A-Za-z]`, 'g');
const ENTITIES: Record<string, string> = { quot: '"', '#34': '"', '#39': "'", lt: '<', gt: '>', amp: '&', nbsp: ' ' };

function unescaped(pasted: string): string {
  return (
    pasted
      .replace(COLOUR, '')
      .replace(/&(quot|#34|#39|lt|gt|amp|nbsp);/g, (_, name: string) => ENTITIES[name] ?? '')
      .replace(/\\u([0-9a-fA-F]{4})/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)))
      .replace(/\\[nrt]/g, (found) => (found === '\\t' ? ' ' : '\n'))
      .replace(/[“”„]/g, '"')
      .replaceAll('\\', '')
      // The frames of terminal dashboards, and the margins of quoted replies and tables.
      .replace(/[\u2500-\u257f|`\p{Cf}]/gu, ' ')
      .replace(/^[ \t]{0,40}[>+]{1,4}(?= )/gm, '')
  );
}

/** A stretch of pasted text, in its readable form and its tight one. */
export class Passage {
  private constructor(
    readonly tight: string,
    private readonly whole: string,
    /** Where each character of `tight` is in `whole`, and then where the passage ends. */
    private readonly offsets: Uint32Array,
  ) {}

  static of(pasted: string): Passage {
    const whole = unescaped(pasted);
    const offsets = new Uint32Array(whole.length + 1);
    let length = 0;
    const tight = whole.replace(/(\S+)|\s+/g, (_, word: string | undefined = '', start: number) => {
      for (let index = 0; index < word.length; index++) offsets[length++] = start + index;
      return word;
    });
    offsets[length] = whole.length;
    return new Passage(tight, whole, offsets.subarray(0, length + 1));
  }

  /** By positions in `tight`. */
  slice(start: number, end = this.tight.length): Passage {
    const from = Math.min(Math.max(0, start), this.tight.length);
    const to = Math.min(Math.max(from, end), this.tight.length);
    return new Passage(this.tight.slice(from, to), this.whole, this.offsets.subarray(from, to + 1));
  }

  /** With its spaces and lines. */
  get text(): string {
    return this.whole.slice(this.offsets[0], this.offsets.at(-1));
  }
}

/** Whether the bracket that `text` starts with is never closed. */
export function staysOpen(text: string): boolean {
  let depth = 0;
  for (const character of text) {
    depth += Number(character === '[') - Number(character === ']');
    if (depth <= 0) return false;
  }
  return depth > 0;
}
