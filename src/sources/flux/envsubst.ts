// Substitutes variables as Flux does.

import { InputError } from '../../base/errors.ts';
import { escapeRegExp } from '../../base/words.ts';

type Lookup = (name: string, hasDefault: boolean) => string | undefined;

const MAX_NESTING = 10;

/** The names that a text refers to. */
export function variablesIn(text: string): string[] {
  return [...text.replaceAll('$$', '').matchAll(/\$\{#?(\w+)/g)].map(([, name]) => name ?? '');
}

function trimmed(value: string, operator: string, glob: string): string {
  if ((glob.match(/\*/g)?.length ?? 0) > 2)
    throw new InputError(`the pattern in a substitution has too many wildcards: ${glob}`);
  const pattern = new RegExp(`^${escapeRegExp(glob).replaceAll('\\*', '.*').replaceAll('\\?', '.')}$`, 's');
  // Unlike a shell, Flux never takes the empty match.
  const lengths = Array.from({ length: Math.min(value.length, 1000) }, (_, index) => index + 1);
  const fromStart = operator.startsWith('#');
  const length =
    (operator.length === 2 ? lengths.reverse() : lengths).find((size) =>
      pattern.test(fromStart ? value.slice(0, size) : value.slice(value.length - size)),
    ) ?? 0;
  return fromStart ? value.slice(length) : value.slice(0, value.length - length);
}

function replaced(value: string, operator: string, argument: string): string {
  const [old = '', next = ''] = argument.split(/(?<!\\)\//).map((part) => part.replaceAll('\\/', '/'));
  if (next === '' && (operator === '/#' || operator === '/%')) return value;
  if (operator === '/#') return value.startsWith(old) ? next + value.slice(old.length) : value;
  if (operator === '/%') return value.endsWith(old) ? value.slice(0, value.length - old.length) + next : value;
  return operator === '//' ? value.replaceAll(old, () => next) : value.replace(old, () => next);
}

function expand(expression: string, lookup: Lookup, depth: number): string {
  const [, length, name, operator = '', rest = ''] =
    /^(#?)(\w+)(:[-=?+]|=|\^\^?|,,?|##?|%%?|\/[/#%]?|:)?(.*)$/s.exec(expression) ?? [];
  if (name === undefined || (operator === '' && rest !== ''))
    throw new InputError(`Flux cannot substitute \${${expression.slice(0, 60)}}`);
  const hasDefault = /^(?::[-=?+]|=)$/.test(operator);
  const value = lookup(name, hasDefault) ?? '';
  const argument = (): string => envsubst(rest, lookup, depth + 1);
  if (length) return `${value.length}`;
  if (hasDefault) return value || argument();
  const recased = (text: string): string => (operator.startsWith('^') ? text.toUpperCase() : text.toLowerCase());
  if (/^[\^,]/.test(operator))
    return operator.length === 2 ? recased(value) : recased(value.slice(0, 1)) + value.slice(1);
  if (/^[#%]/.test(operator)) return trimmed(value, operator, argument());
  if (operator.startsWith('/')) return replaced(value, operator, argument());
  const [start = 0, size] = operator === ':' ? argument().split(':').map(Number) : [];
  return value.slice(start).slice(0, size);
}

/** Flux's subset of shell expansion: only `${...}` counts, and `$$` is a dollar sign. */
export function envsubst(text: string, lookup: Lookup, depth = 0): string {
  if (depth > MAX_NESTING) throw new InputError(`substitutions nest over the limit of ${MAX_NESTING}`);
  let result = '';
  let from = 0;
  let open = 0;
  for (const { 0: token, index } of text.matchAll(/\$\$|\$\{|\}/g)) {
    if (token === '${' && open++ === 0) {
      result = result + text.slice(from, index);
      from = index + 2;
    } else if (token === '$$' && open === 0) {
      result = result + text.slice(from, index + 1);
      from = index + 2;
    } else if (token === '}' && open > 0 && --open === 0) {
      result = result + expand(text.slice(from, index), lookup, depth);
      from = index + 1;
    }
  }
  if (open > 0) throw new InputError('Flux cannot substitute a variable whose brace is never closed');
  return result + text.slice(from);
}
