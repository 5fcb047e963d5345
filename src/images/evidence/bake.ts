// The images that a Bake file builds. Of HCL, only blocks and literal values are read; the rest is unknown.

import { at, type Json, type JsonObject, mergeDeep, nest, objectAt, put, stringsAt } from '../../base/json.ts';
import { argsOf, type Build, dockerfileIn, expand, textOf, UNKNOWN } from '../build.ts';

const TOKEN = /#.*|\/\/.*|\/\*[\s\S]{0,10000}?\*\/|"(?:\$\{[^}\n]{0,300}\}|\\.|[^"\\\n]){0,2000}"|[\w.-]+|\n|\S/g;
const MAX_DEPTH = 8;

class HclReader {
  private readonly tokens: string[];
  private position = 0;

  constructor(text: string) {
    this.tokens = (text.match(TOKEN) ?? []).filter((token) => !/^(?:#|\/[/*])/.test(token));
  }

  private get next(): string | undefined {
    return this.tokens[this.position];
  }

  /** Reads entries up to the closing bracket. */
  private entries(read: () => void): void {
    for (; this.next !== undefined && !/^[}\]]$/.test(this.next); ) {
      if (/^[\n,]$/.test(this.next)) this.position++;
      else read();
    }
    this.position++;
  }

  private term(depth: number): Json {
    const token = this.tokens[this.position++] ?? '';
    if (token === '{' && depth < MAX_DEPTH) return this.body(depth + 1);
    if (token === '[' && depth < MAX_DEPTH) {
      const items: Json[] = [];
      this.entries(() => items.push(this.value(depth + 1)));
      return items;
    }
    if (token.startsWith('"')) return token.slice(1, -1);
    return token === 'null' ? null : /^\d+$/.test(token) ? token : `\${${token}}`;
  }

  private value(depth: number): Json {
    let value = this.term(depth);
    for (let open = 0; this.next !== undefined && (open > 0 || !/^[\n,}\]]$/.test(this.next)); this.position++) {
      open += Number(/^[([{]$/.test(this.next)) - Number(/^[)\]}]$/.test(this.next));
      value = UNKNOWN;
    }
    return value;
  }

  /** Attributes and blocks, as Bake's JSON form has them. */
  body(depth = 0): JsonObject {
    const body: JsonObject = {};
    this.entries(() => {
      const names: string[] = [];
      for (; /^["\w]/.test(this.next ?? ''); this.position++) names.push(this.next?.replaceAll('"', '') ?? '');
      if (this.next === '=' || this.next === ':') this.position++;
      const [name = '', ...labels] = names.slice(0, 2);
      put(body, name, mergeDeep(at(body, name), nest(labels, this.value(depth))));
    });
    return body;
  }
}

export function readHcl(text: string): Json {
  return new HclReader(text).body();
}

export function bakeBuilds(file: Json, folder: string): Build[] {
  const fill = (text: string, depth = 0): string =>
    expand(text, (name) => {
      const value = depth < 3 ? textOf(at(file, 'variable', name, 'default') ?? at(file, name)) : undefined;
      return value ? fill(value, depth + 1) : undefined;
    });
  const resolved = (name: string, seen: Set<string>): Json => {
    const own = objectAt(file, 'target', name);
    const parents = stringsAt(own, 'inherits').filter((parent) => !seen.has(parent) && seen.add(parent));
    return [...parents.map((parent) => resolved(parent, seen)), own].reduce(mergeDeep, {});
  };
  return Object.keys(objectAt(file, 'target')).flatMap((name) => {
    const target = resolved(name, new Set([name]));
    const field = (key: string): string => fill(textOf(at(target, key)) ?? '');
    if (at(target, 'dockerfile-inline') !== undefined || at(target, 'args') === UNKNOWN) return [];
    // A null argument leaves the Dockerfile's default.
    const args = Object.entries(objectAt(target, 'args')).filter(([, value]) => value !== null);
    return {
      images: stringsAt(target, 'tags').map((tag) => fill(tag)),
      dockerfile: dockerfileIn(folder, field('context'), field('dockerfile')),
      target: field('target'),
      args: argsOf(Object.fromEntries(args), (text) => fill(text)),
    };
  });
}
