// Decides whether a text may put a kind's name together, so that the name stands whole in no file.

import { BLOCK_OPENERS } from '../gotemplate/actions.ts';
import { lex, type Section } from '../gotemplate/lex.ts';
import { TemplateSyntaxError } from '../gotemplate/syntax.ts';

const COMPUTED_KIND = /^([ -]*)["']?kind["']?:(.*(?:\{\{|\$\{).*)/gm;
const ONE_ACTION = /^\s*["']?\{\{(?:(?!\}\}).)*\}\}["']?\s*(?:#.*)?$/;
const EITHER_WORD = /^\s*\{\{-?\s*if [^}]*\}\}\s*\w+\s*\{\{-?\s*else\s*-?\}\}\s*\w+\s*\{\{-?\s*end\s*-?\}\}\s*$/;
/** These give one of their arguments, or true or false. */
const CHOOSING = /^(?:default|ternary|coalesce|required|quote|and|or|not|eq|ne|empty|hasKey|true|false|else|with)$/;

interface Action {
  offset: number;
  words: string[];
  /** The `with`, `range` or `define` that sets the dot here. */
  scope: Action | undefined;
}

function actionsOf(sections: readonly Section[]): Action[] {
  const scopes: (Action | undefined)[] = [];
  return sections.map(({ end, tokens }) => {
    const words = tokens.map(({ text }) => text);
    if (words[0] === 'end' || words[0] === 'else') scopes.pop();
    const action = { offset: tokens[0]?.offset ?? end, words, scope: scopes.at(-1) };
    const keyword = words[0] === 'else' ? (words[1] ?? 'if') : (words[0] ?? '');
    if (BLOCK_OPENERS.includes(keyword)) scopes.push(keyword === 'if' ? action.scope : action);
    return action;
  });
}

/** Whether an action only looks a value up or chooses among words, as do those that set its variables and its dot. */
function onlyChooses(action: Action, all: readonly Action[], seen = new Set<Action>()): boolean {
  if (seen.has(action)) return true;
  seen.add(action);
  const settersOf = (variable: string): Action[] =>
    all.filter(({ words }) => words.slice(0, Math.max(0, words.indexOf(':='), words.indexOf('='))).includes(variable));
  return action.words.every((word) => {
    if (word === '.') return action.scope !== undefined && onlyChooses(action.scope, all, seen);
    if (/^\$\w*$/.test(word)) return settersOf(word).every((setter) => onlyChooses(setter, all, seen));
    return !/^[A-Za-z_]/.test(word) || CHOOSING.test(word);
  });
}

/** An indented `kind` is an object's, as in a List, if `metadata` stands level with it. A reference has none. */
function isOfObject(indent: string, text: string): boolean {
  return indent === '' || new RegExp(`^[ -]{${indent.length}}["']?metadata["']?:`, 'm').test(text);
}

export function mayComputeKind(text: string): boolean {
  const lines = [...text.matchAll(COMPUTED_KIND)].filter(
    ([, indent = '', value = '']) => isOfObject(indent, text) && !EITHER_WORD.test(value),
  );
  if (lines.length === 0 || lines.some(([, , value = '']) => !ONE_ACTION.test(value))) return lines.length > 0;
  try {
    const actions = actionsOf(lex(text));
    const isOnKindLine = ({ offset }: Action): boolean =>
      lines.some((line) => offset >= line.index && offset < line.index + line[0].length);
    return actions.some((action) => isOnKindLine(action) && !onlyChooses(action, actions));
  } catch (error) {
    if (error instanceof TemplateSyntaxError) return true;
    throw error;
  }
}
