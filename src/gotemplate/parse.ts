// Builds a template's tree.

import { resolvePlain } from '../yaml/scalars.ts';
import { lex, type Section, type Token, unquote } from './lex.ts';
import type { Rope } from './rope.ts';
import type { Branch, Command, Node, Operand, Pipeline, Program } from './syntax.ts';
import { TemplateSyntaxError } from './syntax.ts';
import type { Data } from './value.ts';

const WORDS = new Map<string, Data>([
  ['true', true],
  ['false', false],
  ['nil', null],
]);

function constantOf(text: string): Data | undefined {
  if (text[0] === '"' || text[0] === '`') return unquote(text);
  if (text[0] === "'") return unquote(text).codePointAt(0);
  return /^[-+]?\.?\d/.test(text) ? Number(resolvePlain(text, 'kubectl')) : WORDS.get(text);
}

class Parser {
  readonly defines = new Map<string, Node[]>();
  private readonly sections: Section[];
  private nextSection = 0;
  private tokens: Token[] = [];
  private nextToken = 0;

  constructor(private readonly source: Rope) {
    this.sections = lex(source.text);
  }

  private peek(ahead = 0): string {
    return this.tokens[this.nextToken + ahead]?.text ?? '';
  }

  private take(): Token {
    const token = this.tokens[this.nextToken++];
    if (!token) throw new TemplateSyntaxError('an action ends too early');
    return token;
  }

  /** Reads up to an `end` or `else`, which is left as the next token, or to the end of the template. */
  list(nested: boolean): Node[] {
    const nodes: Node[] = [];
    for (let section = this.sections[this.nextSection++]; section; section = this.sections[this.nextSection++]) {
      const { start, end, tokens } = section;
      if (end > start) nodes.push({ type: 'text', pieces: this.source.slice(start, end) });
      this.tokens = tokens;
      this.nextToken = 0;
      const word = this.peek();
      if (word === 'end' || word === 'else') {
        if (nested) return nodes;
        throw new TemplateSyntaxError(`${word} closes nothing`);
      }
      const node = word ? this.action(word) : undefined;
      if (node) nodes.push(node);
    }
    if (nested) throw new TemplateSyntaxError('a block has no end');
    return nodes;
  }

  private action(word: string): Node | undefined {
    if (word === 'if' || word === 'with' || word === 'range') return this.branch(word);
    if (word === 'break' || word === 'continue') return { type: word };
    if (word !== 'define' && word !== 'block' && word !== 'template') {
      return { type: 'action', pipeline: this.pipeline() };
    }
    const tag = this.source.tagAt(this.take().offset);
    const name = unquote(this.take().text);
    const call: Command = [
      { type: 'function', name: 'include' },
      { type: 'constant', value: { data: name, tag } },
    ];
    if (this.peek()) call.push({ type: 'group', pipeline: this.pipeline(), fields: [] });
    if (word !== 'template') this.defines.set(name, this.list(true));
    if (word === 'define') return undefined;
    return { type: 'action', pipeline: { variables: [], assigns: false, commands: [call], tag } };
  }

  private branch(type: Branch['type']): Branch {
    this.take();
    const pipeline = this.pipeline();
    const body = this.list(true);
    if (this.take().text === 'end') return { type, pipeline, body, otherwise: [] };
    const chained = this.peek();
    const otherwise = chained === 'if' || chained === 'with' ? [this.branch(chained)] : this.list(true);
    return { type, pipeline, body, otherwise };
  }

  private pipeline(): Pipeline {
    const tag = this.source.tagAt(this.tokens[this.nextToken]?.offset ?? 0);
    const sign = this.peek(1) === ',' ? 3 : 1;
    const assigns = this.peek(sign) === '=';
    const variables: string[] = [];
    if (assigns || this.peek(sign) === ':=') {
      variables.push(...(sign === 3 ? [this.peek(), this.peek(2)] : [this.peek()]));
      this.nextToken += sign + 1;
    }
    const commands: Command[] = [];
    const goesOn = (): boolean => this.peek() !== '' && this.peek()[0] !== ')';
    do {
      const command: Command = [this.operand()];
      while (goesOn() && this.peek() !== '|') command.push(this.operand());
      if (this.peek() === '|') this.take();
      commands.push(command);
    } while (goesOn());
    return { variables, assigns, commands, tag };
  }

  private operand(): Operand {
    const { text, offset } = this.take();
    const data = constantOf(text);
    if (data !== undefined) {
      const tag = { ...this.source.tagAt(offset), constant: text[0] !== '`' };
      return { type: 'constant', value: { data, tag, float: typeof data === 'number' && text.includes('.') } };
    }
    if (text === '(') {
      const pipeline = this.pipeline();
      return { type: 'group', pipeline, fields: this.take().text.split('.').slice(1) };
    }
    if (/^[:=|,)]/.test(text)) throw new TemplateSyntaxError(`${text} is out of place`);
    const [name = '', ...fields] = text === '.' ? [] : text.split('.');
    if (name === '' || name[0] === '$') return { type: 'variable', name: name || '.', fields };
    const call: Operand = { type: 'function', name };
    if (fields.length === 0) return call;
    const tag = this.source.tagAt(offset);
    return { type: 'group', pipeline: { variables: [], assigns: false, commands: [[call]], tag }, fields };
  }
}

/** Reads Go's text/template syntax. Throws `TemplateSyntaxError`; it accepts a little more than Go does. */
export function parseTemplate(source: Rope): Program {
  const parser = new Parser(source);
  return { body: parser.list(false), defines: parser.defines };
}
