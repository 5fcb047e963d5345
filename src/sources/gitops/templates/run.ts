// Runs a deployer's template, and reads what it prints as YAML that knows its lines.

import { InputError } from '../../../base/errors.ts';
import { assign, at, type Json, type Path } from '../../../base/json.ts';
import type { Trace } from '../../../base/origin.ts';
import { metered } from '../../../gotemplate/budget.ts';
import { parseTemplate } from '../../../gotemplate/parse.ts';
import { namesIn, Printed } from '../../../gotemplate/printed.ts';
import { joined, type Piece, Rope } from '../../../gotemplate/rope.ts';
import { type Node, TemplateSyntaxError } from '../../../gotemplate/syntax.ts';
import { switchesOf, type Tag } from '../../../gotemplate/tag.ts';
import type { Value } from '../../../gotemplate/value.ts';
import { YamlError } from '../../../yaml/parse.ts';
import type { Sourced } from '../../../yaml/source.ts';
import { isGuessable, isSecurityPath, UNDECIDED, UNKNOWN } from '../unknown-values.ts';
import { DecidingInterpreter, type Dialect, GUESSED_KEY, UNDECIDED_KEY } from './interpreter.ts';
import { PrintedOrigin } from './origin.ts';
import { TemplatePlaces } from './places.ts';

/** The fields that an unknown condition let through, and the security fields that rest on a guess. */
function* uncertainPaths(printed: Printed, path: Path = []): Iterable<Path> {
  const value = at(printed.value, ...path);
  const names = namesIn(value);
  const tags = path.length > 0 ? [printed.labelAt(path), ...(names.length > 0 ? [] : [printed.tagAt(path)])] : [];
  const causes = tags.flatMap((tag) => [tag.key, ...switchesOf(tag)]);
  if (
    causes.includes(UNDECIDED_KEY) ||
    (causes.includes(GUESSED_KEY) && isSecurityPath(path) && !isGuessable(path.at(-1)))
  )
    yield path;
  else for (const name of names) yield* uncertainPaths(printed, [...path, name]);
}

export class TemplateRunner extends TemplatePlaces {
  /** @param helpers texts that only define named templates. */
  private print(
    source: readonly Piece[],
    dot: Value,
    dialect: Dialect,
    helpers: Piece[][],
  ): { pieces: readonly Piece[]; undecided?: Tag } {
    const defines = new Map<string, Node[]>();
    const interpreter = new DecidingInterpreter(dialect, (name) => defines.get(name));
    const start = (): Trace | undefined => source[0] && this.traceOf(source[0].tag);
    try {
      const pieces = metered(() => {
        for (const [name, body] of helpers.flatMap((text) => [...parseTemplate(new Rope(text)).defines]))
          defines.set(name, body);
        return interpreter.expand(source, dot);
      });
      if (!pieces) throw new InputError('this template cannot be evaluated within the limits');
      return { pieces, undecided: interpreter.undecided };
    } catch (error) {
      if (error instanceof TemplateSyntaxError)
        throw new InputError(`this template cannot be evaluated: ${error.message}`, start());
      const place = (interpreter.failedAt && this.traceOf(interpreter.failedAt)) ?? start();
      throw error instanceof InputError && !error.place && place ? error.at(place) : error;
    }
  }

  /** For a template that is one string. */
  printText(source: readonly Piece[], dot: Value, dialect: Dialect, helpers: Piece[][] = []): string {
    const { pieces, undecided } = this.print(source, dot, dialect, helpers);
    return undecided ? UNDECIDED : joined(pieces);
  }

  /** Each document that is not empty. A field that hangs on something unknown holds `UNDECIDED`. */
  printDocuments(
    source: readonly Piece[],
    dot: Value,
    dialect: Dialect,
    start: () => Trace,
    helpers: Piece[][] = [],
  ): Sourced[] {
    const { pieces, undecided } = this.print(source, dot, dialect, helpers);
    const rope = new Rope(pieces);
    const separators = [...rope.text.matchAll(/^---(?=\s|$)/gm)].map(({ index }) => index);
    const documents = [0, ...separators.map((index) => index + 3)].flatMap((from, index) => {
      const own = new Rope(rope.slice(from, separators[index] ?? rope.text.length));
      const printed = this.parsed(own, start);
      const paths = [...uncertainPaths(printed)];
      const value = paths.reduce<Json>((whole, path) => assign(whole, path, UNDECIDED), printed.value);
      return value === null
        ? []
        : { value, origin: new PrintedOrigin(printed, this, start), isMarked: paths.length > 0 };
    });
    if (undecided && !documents.some(({ isMarked }) => isMarked))
      throw new InputError(
        'this condition depends on a value that is not in the repository',
        this.traceOf(undecided) ?? start(),
        'unknown-value',
      );
    return documents;
  }

  private parsed(rope: Rope, start: () => Trace): Printed {
    try {
      return new Printed(rope);
    } catch (error) {
      if (!(error instanceof YamlError)) throw error;
      const offset = rope.text.split('\n', error.line).join('\n').length + 1;
      const place = this.traceOf(rope.tagAt(Math.min(offset, rope.text.length - 1))) ?? start();
      // The parser's complaint may quote the text, and values are often secret.
      throw new InputError(
        'the template prints invalid YAML',
        place,
        rope.text.includes(UNKNOWN) ? 'unknown-value' : 'invalid',
      );
    }
  }
}
