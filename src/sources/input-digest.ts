// Decides whether two units declare the same input: comments, key order and the names of files count for nothing.

import { compareText, remember } from '../base/collections.ts';
import { tolerant } from '../base/errors.ts';
import { isObject, type Json } from '../base/json.ts';
import { type Blob, sha256 } from '../tree/blob.ts';
import { ancestorsOf, folderOf, isDataFile, isUnder, joinPath, nameOf, relativePath } from '../tree/paths.ts';
import type { Tree } from '../tree/tree.ts';
import { fileHome, readDocuments } from '../yaml/source.ts';
import { KUSTOMIZATION_NAMES } from './kustomize/fields.ts';
import type { RenderedUnit } from './rendered-unit.ts';

/** Kustomize appends a hash of the text, comments included, to the name of what it generates. */
const GENERATED_SUFFIX = /-[bcdfghkmt24-9]{10}$/;
/** These hold data for a chart or a patch, in which a string is never a path. */
const OPAQUE_KEY =
  /^(?:values|valuesObject|valuesInline|patch|parameters|substitute|name|namespace|targetNamespace|releaseName)$/;

type Resolver = (text: string) => string | undefined;

function withoutComments(text: string): string {
  const isComment = (line: string): boolean => /^\s*(?:#(?!.*\{\{).*|\{\{-?\s*\/\*.*\*\/\s*-?\}\})?\s*$/.test(line);
  return text
    .split(/\r?\n/)
    .filter((line) => !isComment(line))
    .join('\n');
}

/** Undefined for text that is no YAML map or list. */
function parsed(text: string): Json[] | undefined {
  const values = tolerant(() => readDocuments(fileHome(''), text))?.map(({ value }) => value);
  return values?.every((value) => typeof value === 'object') ? values : undefined;
}

function canonical(value: Json, resolve?: Resolver, key = ''): Json {
  if (typeof value === 'string') {
    const inner = value.includes('\n') ? parsed(value) : undefined;
    return inner
      ? canonical(inner)
      : (resolve?.(value) ?? (key === 'name' ? value.replace(GENERATED_SUFFIX, '') : value));
  }
  if (Array.isArray(value)) return value.map((item) => canonical(item, resolve));
  if (!isObject(value)) return value;
  const entries = Object.entries(value).sort(([a], [b]) => compareText(a, b));
  return Object.fromEntries(
    entries.map(([name, inner]) => [name, canonical(inner, OPAQUE_KEY.test(name) ? undefined : resolve, name)]),
  );
}

const contents = new WeakMap<Blob, string>();

function contentDigest(file: string, blob: Blob): string {
  if (blob.bytes.includes(0) && !isDataFile(file)) return blob.hash;
  // In a template, an action is no flow map, and a comment's actions still run.
  const documents = isDataFile(file) && !/(?:^|\/)templates\//.test(file) ? parsed(blob.text) : undefined;
  return remember(contents, blob, () =>
    sha256(documents ? JSON.stringify(canonical(documents)) : withoutComments(blob.text)),
  );
}

/** The digests of one unit's files. Where one names another, the other's digest stands for the name. */
class InputDigests {
  private readonly digests = new Map<string, string>();
  readonly referenced = new Set<string>();

  constructor(
    private readonly tree: Tree,
    private readonly inputs: ReadonlySet<string>,
  ) {}

  /** By their paths from `folder`, so that moving them together changes nothing. */
  ofFiles(files: readonly string[], folder: string): string {
    return sha256(
      files
        .map((file) => `${relativePath(folder, file)} ${this.ofFile(file)}`)
        .sort()
        .join('\n'),
    );
  }

  resolver(...folders: string[]): Resolver {
    return (text) => {
      const [, prefix = '', written = ''] = /^([\w.-]+=|\$[\w-]+\/|file:\/\/)?\/?(.+)$/s.exec(text) ?? [];
      const digest = folders.map((folder) => this.ofPath(joinPath(folder, written))).find(Boolean);
      return digest && prefix + digest;
    };
  }

  private ofPath(path: string): string | undefined {
    const kustomization = KUSTOMIZATION_NAMES.map((name) => joinPath(path, name)).find((file) => this.inputs.has(file));
    const file = this.inputs.has(path) ? path : kustomization;
    const files = file ? [file] : [...this.inputs].filter((one) => isUnder(one, path));
    for (const one of files) this.referenced.add(one);
    return file ? this.ofFile(file) : files.length > 0 ? this.ofFiles(files, path) : undefined;
  }

  private ofFile(file: string): string {
    if (!this.digests.has(file)) this.digests.set(file, 'a cycle').set(file, this.compute(file));
    return this.digests.get(file) ?? '';
  }

  private compute(file: string): string {
    const entry = this.tree.entry(file);
    if (entry?.type === 'unavailable') return entry.id;
    const blob = tolerant(() => this.tree.read(file));
    if (!blob) return entry?.type === 'link' ? entry.target : '';
    const namesFiles = [...KUSTOMIZATION_NAMES, 'Chart.yaml'].includes(nameOf(file));
    const documents = namesFiles ? parsed(blob.text) : undefined;
    return documents
      ? sha256(JSON.stringify(canonical(documents, this.resolver(folderOf(file)))))
      : contentDigest(file, blob);
  }
}

function commonFolder(files: readonly string[]): string {
  return ancestorsOf(files[0] ?? '').find((folder) => files.every((file) => isUnder(file, folder))) ?? '.';
}

export function inputDigest(
  { definition, output, namespace, clusterId, references }: RenderedUnit,
  tree: Tree,
): string {
  const exists = (file: string): boolean => tolerant(() => tree.typeOf(file) === 'file') ?? true;
  const inputs = new Set([...output.inputs].filter(exists));
  const digests = new InputDigests(tree, inputs);
  const request = canonical(definition.request ?? null, digests.resolver('.'));
  // Digesting the files once shows which of them others name.
  digests.ofFiles([...inputs], '.');
  const unnamed = [...inputs].filter((file) => !digests.referenced.has(file));
  const files =
    definition.type === 'manifest'
      ? digests.resolver('.')(definition.id)
      : digests.ofFiles(unnamed, commonFolder(unnamed));
  return sha256(JSON.stringify([definition.type, namespace, clusterId, request, canonical(references), files]));
}
