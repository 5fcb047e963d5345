import { InputError } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { shortened } from '../../base/words.ts';
import { metered } from '../../gotemplate/budget.ts';
import { Interpreter } from '../../gotemplate/interpreter.ts';
import { textOf } from '../../gotemplate/print.ts';
import { joined } from '../../gotemplate/rope.ts';
import { TemplateSyntaxError } from '../../gotemplate/syntax.ts';
import type { Guard, Tag } from '../../gotemplate/tag.ts';
import { Dict, fromJson, NIL, OPAQUE, type Value } from '../../gotemplate/value.ts';

/** Helm has these, and Argo CD does not. */
const HELM_ONLY = ['include', 'tpl', 'lookup', 'required'];
const MOST_NAME = 253;
const SLUG_LENGTH = 50;

/** Argo CD's `normalize`: a DNS name. */
export function normalized(name: string): string {
  return name
    .toLowerCase()
    .replace(/[^a-z0-9.-]/g, '-')
    .slice(0, MOST_NAME)
    .replace(/^[-.]+|[-.]+$/g, '');
}

/** Takes the greatest length, then whether to cut at a word's end, then the name; only the name is required. */
function slugified(args: Value[]): string {
  const [length, atWord] = args.slice(0, -1).map(({ data }) => data);
  const most = typeof length === 'number' ? length : SLUG_LENGTH;
  const slug = normalized(textOf(args.at(-1) ?? NIL)).replace(/[-.]+/g, '-');
  if (slug.length <= most) return slug;
  const wordEnd = atWord === false ? -1 : slug.lastIndexOf('-', most);
  return slug.slice(0, wordEnd < 0 ? most : wordEnd);
}

/** Its output decides a verdict, so what the interpreter cannot work out is an error here, not a gap. */
class ArgoInterpreter extends Interpreter {
  protected override readonly absentText = '<no value>';

  constructor(private readonly refusesMissingKeys: boolean) {
    super(() => undefined);
  }

  protected override field(owner: Value, name: string): Value {
    if (this.refusesMissingKeys && !(owner.data instanceof Dict && owner.data.entries.has(name)))
      throw new InputError(`the template uses ${name}, which the generator does not give (missingkey=error)`);
    return super.field(owner, name);
  }

  protected override call(name: string, args: Value[], tag: Tag, guard: Guard | undefined): Value {
    if (name === 'normalize') return { data: normalized(textOf(args[0] ?? NIL)), tag };
    if (name === 'slugify') return { data: slugified(args), tag };
    const result = HELM_ONLY.includes(name) ? undefined : super.call(name, args, tag, guard);
    if (!result || result.data === OPAQUE) throw new InputError(`the template function ${name} cannot be evaluated`);
    return result;
  }
}

export function runGoTemplate(text: string, values: JsonObject, refusesMissingKeys: boolean): string {
  const tag = { line: 1 };
  try {
    const result = metered(() =>
      joined(new ArgoInterpreter(refusesMissingKeys).expand([{ text, tag }], fromJson(values, tag))),
    );
    if (result !== undefined) return result;
  } catch (error) {
    if (!(error instanceof TemplateSyntaxError)) throw error;
  }
  throw new InputError(`this template cannot be evaluated: ${shortened(text, 80)}`);
}
