// Tells, from the text that a unit is made of, what it may hold. Every answer errs towards yes.

import { remember } from '../../../base/collections.ts';
import type { RenderJob } from '../../../host/render-job.ts';
import { CONFIG_KINDS, type RegisteredKind } from '../../../kube/kinds.ts';
import type { Blob } from '../../../tree/blob.ts';
import { mayHoldBase64, withoutEscapes } from '../../../yaml/peek.ts';

/** One file that goes into a render, or other text that may end up in its output. */
interface Scanned {
  text: string;
  /** The capitalised words that stand where a value can. A template may compute a kind, but only from such a word. */
  words: ReadonlySet<string>;
}

const VALUE_WORD = /(?<![.\w$-])([A-Z]\w+?)(?:List)?[ \t]*(?=["'{,}#]|$)/gm;
/** What helm is handed and makes no object of. */
const NOT_RENDERED =
  /^chart\/(?!(?:.*\/)?templates\/)(?:.*\/)?(?:(?:ci|crds|docs?|examples?|tests?|unittests?)\/|[^/]*(?:\.md|\.md\.gotmpl|schema\.json)$)/;

/** Ways to build a namespace's name from parts, so that no text holds it whole. */
const REPLACEMENT = /^\W*(?:replacements|vars)\b|"(?:replacements|vars)"|ReplacementTransformer/m;
const JOINED_IN_TEMPLATE =
  /\bnamespace["']?:.*(?:\b(?:printf?|cat|join|replace|tpl)\b|\}\}[\w-]|[\w-]\{\{)|define "[^"]*[nN]amespace[^"]*"[\s\S]{0,300}?\bprintf?\b|\$\w*(?:ns|[nN]amespace)\w* :?= .*\bprintf?\b/;
const NAMESPACE_NAME = /kind["']?:\s*["']?(?:Namespace|Project)\b[\s\S]{0,600}?\bname["']?:(.*)/g;
const WHOLE_NAME = /^\s*["']?(?:[\w-]+|\{\{-?\s*[$\w]*\.[\w.]*\s*(?:\|\s*quote\s*)?-?\}\})["']?\s*(?:$|[,}#])/;

const scannedBlobs = new WeakMap<Blob, Scanned>();
const withBase64 = new WeakMap<Blob, boolean>();

function scanned(written: string): Scanned {
  const plain = withoutEscapes(written);
  const text = plain === written ? written : `${written}\n${plain}`;
  return { text, words: new Set(Array.from(text.matchAll(VALUE_WORD), ([, word = '']) => word)) };
}

export class Outline {
  private readonly parts: Scanned[] = [];
  /** Some of it is a chart. */
  isTemplate = false;
  private hidesWords = false;

  addText(text: string): void {
    this.parts.push(scanned(text));
  }

  addFile(blob: Blob, isTemplate = false): void {
    this.parts.push(remember(scannedBlobs, blob, () => scanned(blob.text)));
    this.isTemplate ||= isTemplate;
    this.hidesWords ||= !isTemplate && remember(withBase64, blob, () => mayHoldBase64(blob.text));
  }

  addJob({ program, args, files }: RenderJob): void {
    this.addText(args.filter((arg) => !arg.startsWith('--api-versions')).join('\n'));
    for (const [path, blob] of files) if (!NOT_RENDERED.test(path)) this.addFile(blob, program.name === 'helm');
  }

  includes(word: string): boolean {
    return this.hidesWords || this.parts.some(({ text }) => text.includes(word));
  }

  matches(pattern: RegExp): boolean {
    return this.hidesWords || this.parts.some(({ text }) => pattern.test(text));
  }

  /** Whether it may hold an object of one of these kinds. */
  mayHold(kinds: readonly RegisteredKind[]): boolean {
    const names = (kind: string): boolean => this.hidesWords || this.parts.some(({ words }) => words.has(kind));
    return kinds.some(
      ({ kind, group, containing }) =>
        (names(kind) ||
          (CONFIG_KINDS.some((one) => one.kind === kind) && this.matches(/(?:configMap|secret)Generator/i))) &&
        (!group.includes('.') || group.startsWith('rbac.') || this.includes(group)) &&
        (!containing || this.matches(containing)),
    );
  }

  /** Whether an object of this kind may have such text. Values and patches carry text from one file to another. */
  mayHoldWith(kind: string, pattern: RegExp): boolean {
    const mayBeOfIt = ({ words, text }: Scanned): boolean =>
      this.isTemplate || words.has(kind) || !/^kind:/m.test(text);
    const { parts } = this;
    return (
      this.hidesWords ||
      (parts.some(({ words }) => words.has(kind)) && parts.some((part) => mayBeOfIt(part) && pattern.test(part.text)))
    );
  }

  /** Whether one of its objects may go to one of these namespaces. */
  mayLandIn(namespaces: ReadonlySet<string>): boolean {
    const substitutes = (): boolean =>
      this.includes('${') && (this.includes('"postBuild"') || this.includes('Template'));
    const isJoined = (): boolean =>
      this.matches(REPLACEMENT) || substitutes() || (this.isTemplate && this.matches(JOINED_IN_TEMPLATE));
    return this.names(namespaces) || isJoined();
  }

  /** For one that may hold a Namespace: whether that may be one of these. */
  mayDefine(namespaces: ReadonlySet<string>): boolean {
    if (this.mayLandIn(namespaces)) return true;
    const written = this.parts.flatMap(({ text }) =>
      Array.from(text.matchAll(NAMESPACE_NAME), ([, name = '']) => name),
    );
    return this.isTemplate && !written.every((name) => WHOLE_NAME.test(name));
  }

  /** Whether an object of it may be called so. A template builds names from its release's and its own words. */
  mayName(name: string): boolean {
    return this.includes(name) || (this.isTemplate && name.split('-').every((part) => this.includes(part)));
  }

  names(words: ReadonlySet<string>): boolean {
    return [...words].some((word) => this.includes(word));
  }
}
