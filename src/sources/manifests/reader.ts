// Parses the documents that matter.

import { remember } from '../../base/collections.ts';
import { InputError } from '../../base/errors.ts';
import { at, isObject, type Json, listAt, stringAt } from '../../base/json.ts';
import { type Note, noteAt, type Origin, type Place, placeOf, type Trace, within } from '../../base/origin.ts';
import { CONFIG_KINDS, KindRegistry } from '../../kube/kinds.ts';
import { type Manifest, toManifest } from '../../kube/manifest.ts';
import type { Blob } from '../../tree/blob.ts';
import { isCustomResource, mayConcernPods, mayHoldCustomResource } from '../../workloads/shapes.ts';
import { parseDocument, YamlError } from '../../yaml/parse.ts';
import { mayHideWords, peekKind } from '../../yaml/peek.ts';
import type { Dialect } from '../../yaml/scalars.ts';
import { documentOrigin, type TextHome } from '../../yaml/source.ts';
import { type Chunk, countLines, splitDocuments } from '../../yaml/split.ts';
import type { Problem, SetAside } from '../problem.ts';
import { mayBeUntyped, untypedReason } from './untyped.ts';

/** A document that may matter, parsed or broken. */
export type Parsed = { chunk: Chunk; value: Json; error?: undefined } | { chunk: Chunk; error: YamlError };

export interface Contents {
  manifests: Manifest[];
  problems: Problem[];
  setAside: SetAside[];
}

/** Go's or Jinja's braces where YAML would read them as syntax. */
const HAS_PLACEHOLDER = /^[ \t]*(?:- )?(?:[\w./-]+:[ \t]+)?\{[{%]/m;

function syntaxReason({ text }: Chunk, { message }: YamlError): string {
  // The parser's complaint may quote the text.
  if (peekKind(text) === 'Secret') return 'invalid YAML in a Secret';
  const hint = HAS_PLACEHOLDER.test(text) && !message.endsWith('?') ? '; is this a template?' : '';
  return `invalid YAML: ${message}${hint}`;
}

function sourceComment({ text }: Chunk): RegExpExecArray | null {
  return /^# Source: (.+)/m.exec(text.slice(0, 500));
}

/** A document that `helm template` printed says which template it came from, which is where the lasting fix goes. */
function namingTemplate(home: TextHome, chunk: Chunk): TextHome {
  const source = sourceComment(chunk);
  if (!source) return home;
  const note = (): Note =>
    noteAt(home.trace(chunk.line + countLines(chunk.text, 0, source.index)), `rendered from ${source[1]?.trim()}`);
  const trace = (line: number): Trace => {
    const own = home.trace(line);
    return { ...own, related: [...own.related, note()] };
  };
  return { ...home, trace };
}

/** Reads the objects of the kinds that matter from YAML or JSON streams, and parses nothing else. */
export class ManifestReader {
  /** Elsewhere, kinds such as Template mean other things. */
  private readonly groups: ReadonlySet<string>;
  private readonly deploys: (text: string) => boolean;
  private readonly mentions: (text: string) => boolean;
  private readonly declares: (text: string) => boolean;
  private readonly parsed = { kubectl: new WeakMap<Blob, Parsed[]>(), kustomize: new WeakMap<Blob, Parsed[]>() };
  private wider: ManifestReader | undefined;

  /**
   * @param shortcuts false parses every document, which must give the same result.
   * @param keepsCustom keeps every custom resource, as a patch may yet give it a security field.
   */
  constructor(
    readonly kinds: KindRegistry,
    private readonly shortcuts = true,
    private readonly keepsCustom = false,
  ) {
    this.groups = kinds.groups((role) => role !== 'counted' && role !== 'setting');
    this.mentions = kinds.mentionTest((names) => `\\b${names}(?:List)?\\b`);
    this.declares = kinds.mentionTest((names) => `\\bkind["']?[ \\t]*:[ \\t]*["']?${names}\\b`);
    this.deploys = kinds.mentionTest(
      (names) => `^kind: ${names}$`,
      (role) => role === 'workload' || role === 'release',
    );
  }

  /** A reader that also keeps ConfigMaps and Secrets, which Kustomize copies values from, and custom resources. */
  withConfig(): ManifestReader {
    this.wider ??= this.keepsCustom
      ? this
      : new ManifestReader(new KindRegistry([...this.kinds.all, ...CONFIG_KINDS]), this.shortcuts, true);
    return this.wider;
  }

  /** Whether a stream names a workload or a release in so many words. */
  plainlyDeploys(text: string): boolean {
    return this.deploys(text);
  }

  private mayMatter(text: string): boolean {
    const kind = peekKind(text);
    if (this.kinds.has(kind ?? '') || mayBeUntyped(text, kind)) return true;
    if (mayHoldCustomResource(text, kind) && (this.keepsCustom || mayConcernPods(text) || mayHideWords(text)))
      return true;
    if (kind === undefined || kind.endsWith('List'))
      return (
        this.mentions(text) ||
        this.kinds.markers.some((marker) => marker.test(text)) ||
        mayHideWords(text) ||
        text.includes('\0')
      );
    return this.kinds.mayMatter(kind, text);
  }

  /** Broken YAML is the gate's business only if it seems to declare an object that matters. */
  private seemsToMatter(written: string): boolean {
    // UTF-16 without a byte order mark has a null beside every letter.
    const text = written.replaceAll('\0', '');
    const kind = peekKind(text);
    const group = /^apiVersion:[ \t]*["']?([\w.-]+)\//m.exec(text)?.[1];
    if (group && !this.groups.has(group)) return false;
    // A setting that cannot be read is only unknown.
    if (kind !== undefined && !kind.endsWith('List'))
      return this.kinds.mayMatter(kind, text, (role) => role !== 'setting');
    const mayBeWorkload = /^apiVersion:/m.test(text) && /^ +containers:/m.test(text);
    return (mayBeWorkload || this.declares(text)) && !/^(?:#.*\n|\s)*- (?:hosts|name):/.test(text.slice(0, 2000));
  }

  parse(chunk: Chunk, dialect: Dialect = 'kubectl'): Parsed[] {
    if (this.shortcuts && !chunk.lost && !this.mayMatter(chunk.text)) return [];
    try {
      return [{ chunk, value: parseDocument(chunk.text, dialect) }];
    } catch (error) {
      if (!(error instanceof YamlError)) throw error;
      return this.seemsToMatter(chunk.text) ? [{ chunk, error }] : [];
    }
  }

  documents(blob: Blob, dialect: Dialect = 'kubectl'): Parsed[] {
    return remember(this.parsed[dialect], blob, () =>
      splitDocuments(blob.text).flatMap((one) => this.parse(one, dialect)),
    );
  }

  private hasPodShape(manifest: Manifest): boolean {
    return isCustomResource(manifest) && (this.keepsCustom || mayConcernPods(JSON.stringify(manifest.value)));
  }

  /** The objects in a document: itself, or the items of a List. */
  objects(value: Json, origin: Origin): Manifest[] {
    const kind = stringAt(value, 'kind');
    if (!kind?.endsWith('List') || !Array.isArray(at(value, 'items'))) {
      const manifest = toManifest(value, origin);
      return manifest && (this.kinds.matters(manifest.kind, value) || this.hasPodShape(manifest)) ? [manifest] : [];
    }
    const implied = { apiVersion: at(value, 'apiVersion') ?? null, kind: kind.slice(0, -'List'.length) };
    return listAt(value, 'items').flatMap((item, index) =>
      isObject(item)
        ? this.objects('kind' in item ? item : { ...implied, ...item }, within(origin, 'items', index))
        : [],
    );
  }

  /** Why no client would accept a document that plainly means to be an object. */
  private malformed(value: Json): Omit<Problem, keyof Place> | undefined {
    // A chart's values may have a `kind` and even `metadata`, but neither a `spec` nor a name.
    const meant = (item: Json): boolean =>
      this.kinds.matters(stringAt(item, 'kind') ?? '', item) &&
      isObject(at(item, 'metadata')) &&
      (at(item, 'spec') !== undefined || at(item, 'metadata', 'name') !== undefined);
    if (Array.isArray(value) && value.some(meant))
      return { code: 'invalid', reason: 'a list of objects must be wrapped in `kind: List`' };
    if (meant(value) && !stringAt(value, 'apiVersion'))
      return { code: 'untyped', reason: `this ${stringAt(value, 'kind')} has no apiVersion` };
    const items = stringAt(value, 'kind') === 'List' ? listAt(value, 'items') : [value];
    return items.map((item) => untypedReason(item, this.kinds)).find(Boolean);
  }

  private collect(value: Json, origin: Origin, chunk: Chunk, into: Contents): void {
    const template = sourceComment(chunk)?.[1]?.trim();
    const problem = this.malformed(value);
    if (problem) into.problems.push({ ...placeOf(origin.locate([])), ...problem });
    for (const manifest of this.objects(value, origin))
      into.manifests.push(template ? { ...manifest, template } : manifest);
  }

  contents(home: TextHome, documents: Parsed[], dialect: Dialect = 'kubectl'): Contents {
    const contents: Contents = { manifests: [], problems: [], setAside: [] };
    for (const document of documents) {
      const { chunk } = document;
      if (document.error) {
        contents.problems.push({
          ...placeOf(home.trace(chunk.line + document.error.line)),
          code: 'invalid',
          reason: syntaxReason(chunk, document.error),
        });
        continue;
      }
      const origin = documentOrigin(namingTemplate(home, chunk), chunk, dialect);
      this.collect(document.value, origin, chunk, contents);
      if (chunk.lost && this.declares(chunk.lost)) {
        const lost = 'clients silently drop what follows `...`; separate documents with `---`';
        contents.setAside.push({
          ...placeOf(home.trace(chunk.line + countLines(chunk.text))),
          code: 'after-end-marker',
          reason: lost,
        });
      }
    }
    return contents;
  }

  read(home: TextHome, blob: Blob, dialect?: Dialect): Contents {
    return this.contents(home, this.documents(blob, dialect), dialect);
  }

  /** The objects that a renderer printed. Their origins come from its tracer. */
  rendered(program: string, blob: Blob, originOf: (value: Json, chunk: Chunk) => Origin): Contents {
    const contents: Contents = { manifests: [], problems: [], setAside: [] };
    for (const document of this.documents(blob)) {
      if (document.error) throw new InputError(`${program} printed invalid YAML: ${document.error.message}`);
      this.collect(document.value, originOf(document.value, document.chunk), document.chunk, contents);
    }
    return contents;
  }
}
