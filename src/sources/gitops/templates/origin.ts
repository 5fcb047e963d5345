// Ties the YAML that a deployer's template printed to the template's lines and to the values that it was given.

import { at, isObject, type Json, mergeDeep, nest, objectAt, type Path } from '../../../base/json.ts';
import {
  approximately,
  type Change,
  joinPlans,
  noteAt,
  type Origin,
  type Plan,
  rewriteAll,
  type Trace,
} from '../../../base/origin.ts';
import type { Printed } from '../../../gotemplate/printed.ts';
import { actionsOf, type Tag } from '../../../gotemplate/tag.ts';
import { toYaml } from '../../../yaml/write.ts';
import type { TemplatePlaces } from './places.ts';

const PLAIN_ENTRY = /^(\s*(?:- )?["']?[\w./-]+["']?:[ \t]+)[^\s#{[|>&*][^#{]*?(\s+#.*)?$/;

export class PrintedOrigin implements Origin {
  constructor(
    private readonly printed: Printed,
    private readonly places: TemplatePlaces,
    private readonly fallback: () => Trace,
  ) {}

  private existing(path: Path): Path {
    const end = path.findIndex((_, depth) => at(this.printed.value, ...path.slice(0, depth + 1)) === undefined);
    return end < 0 ? path : path.slice(0, end);
  }

  locate(path: Path): Trace {
    const { printed, places } = this;
    const own = this.existing(path);
    const tag = printed.tagAt(own);
    const label = places.traceOf(printed.labelAt(own));
    const trace = places.traceOf(tag) ?? label ?? approximately(this.fallback());
    const [action] = tag.key ? actionsOf(tag) : [];
    const used = action && places.traceOf(action);
    const isElsewhere = used && (used.file !== trace.file || used.line !== trace.line);
    return {
      ...trace,
      related: [...(isElsewhere ? [noteAt(used, 'printed here')] : []), ...trace.related],
      ...(own.length < path.length && { missing: true }),
    };
  }

  /** Replaces a line of a template file. */
  private lineEdit(tag: Tag, edit: (line: string) => string[] | undefined): Plan | undefined {
    const text = this.places.lineAt(tag);
    const trace = this.places.traceOf(tag);
    const insert = text === undefined ? undefined : edit(text);
    if (!insert || !trace || trace.foreign || trace.approximate) return undefined;
    return { edits: [{ file: trace.file, line: trace.line, remove: 1, insert }] };
  }

  private inTemplate(own: Path, value: Json | undefined): Plan | undefined {
    if (typeof value === 'object') return undefined;
    return this.lineEdit(this.printed.labelAt(own), (line) => {
      const [, key, comment = ''] = PLAIN_ENTRY.exec(line) ?? [];
      if (key === undefined) return undefined;
      return value !== undefined ? [key + toYaml(value).trim() + comment] : key.includes('- ') ? undefined : [];
    });
  }

  /** New entries of a block map go below its first line. */
  private addition(own: Path, entries: Json): Plan | undefined {
    const [first] = Object.keys(objectAt(this.printed.value, ...own));
    const added = (indent: string): string[] =>
      toYaml(entries)
        .trimEnd()
        .split('\n')
        .map((line) => indent + line);
    if (first === undefined) return undefined;
    return this.lineEdit(this.printed.labelAt([...own, first]), (line) => {
      const [, indent = '', dash = '', rest = ''] = /^( *)(- +)?(.*)$/.exec(line) ?? [];
      if (!rest.replace(/^["']/, '').startsWith(first)) return undefined;
      const [head = '', ...tail] = added(' '.repeat((indent + dash).length));
      return [indent + dash + head.trimStart(), ...tail, ' '.repeat((indent + dash).length) + rest];
    });
  }

  rewrite(changes: Change[]): Plan[] {
    const plans: (Plan | undefined)[] = [];
    const additions = new Map<string, { own: Path; entries: Json }>();
    for (const { path, value } of changes) {
      const own = this.existing(path);
      const rest = path.slice(own.length);
      const tag = this.printed.tagAt(own);
      const address = tag.computed ? undefined : this.places.addressOf(tag.key);
      // The template needs a value that it names, so that one cannot be removed.
      const isNamed = value === undefined && rest.length === 0 && !this.printed.copiedKey(own);
      if (address && isNamed)
        plans.push(at(this.printed.value, ...own) === true ? rewriteAll([{ ...address, value: false }])[0] : undefined);
      else if (address)
        plans.push(rewriteAll([{ origin: address.origin, path: [...address.path, ...rest], value }])[0]);
      else if (rest.length === 0) plans.push(this.inTemplate(own, value));
      else if (value !== undefined) {
        const entries = mergeDeep(additions.get(own.join('\0'))?.entries, nest(rest, value));
        additions.set(own.join('\0'), { own, entries });
      }
    }
    for (const { own, entries } of additions.values())
      plans.push(isObject(entries) ? this.addition(own, entries) : undefined);
    return plans.every((plan) => plan !== undefined) ? [joinPlans(plans)] : [];
  }
}
