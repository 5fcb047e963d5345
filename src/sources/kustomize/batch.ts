// Lets one kustomize process run several builds, as the resources of one kustomization that marks each build's objects.
// Kustomize ends by pointing every reference at its renamed object, so builds go together only if they share no name.

import { lazy } from '../../base/collections.ts';
import { listAt, stringAt } from '../../base/json.ts';
import type { Batching, Joined, RenderJob } from '../../host/render-job.ts';
import { Blob } from '../../tree/blob.ts';
import { FIRST_CONTENT, mayHideWords, peekKind } from '../../yaml/peek.ts';
import { splitDocuments } from '../../yaml/split.ts';
import type { Build } from './build.ts';
import type { Layer } from './layer.ts';

interface Part {
  job: RenderJob;
  /** `KIND/NAME` of each object. */
  ids: ReadonlySet<string>;
  /** The names that get another namespace or a suffix, and that a reference could follow. */
  moved: readonly string[];
  words: () => ReadonlySet<string>;
}

const MARK = 'podgate-build';
/** None of these renames an object, but for a generator's suffix, or reaches beyond its own kustomization. */
const LOCAL_FIELDS = new Set(
  'apiVersion kind metadata resources bases components namespace labels commonLabels commonAnnotations images replicas patches patchesStrategicMerge patchesJson6902 configMapGenerator secretGenerator generatorOptions'.split(
    ' ',
  ),
);
const RENAMING =
  /allow(?:Name|Kind)Change|\/metadata(?:\/name\w*)?["']?\s*[,}\n]|\/kind\b|config\.kubernetes\.io|podgate-build/;
const REFERRED_TO =
  /^(?:ConfigMap|Secret|Service|ServiceAccount|(?:Cluster)?Role|PersistentVolume(?:Claim)?|\w+Class|Deployment|StatefulSet|ReplicaSet|ReplicationController|ValidatingAdmissionPolicy)$/;
const NAME =
  /^metadata:[ \t]*\r?\n(?:[ \t]*(?:#.*)?\r?\n)*( +)(?:.*\r?\n(?:[ \t#].*\r?\n|\r?\n)*?\1)??name:[ \t]*["']?([\w.:-]+)["']?[ \t]*(?:#.*)?$/m;
const MOST_BYTES = 256 * 1024;

/** Undefined unless each document plainly says its kind and its name. */
function objectsIn({ text }: Blob): [kind: string, name: string][] | undefined {
  const objects: [string, string][] = [];
  for (const { text: own } of splitDocuments(text).filter((chunk) => FIRST_CONTENT.test(chunk.text))) {
    const [kind, name] = [peekKind(own), NAME.exec(own)?.[2]];
    if (!kind || !name || kind.endsWith('List')) return undefined;
    objects.push([kind, name]);
  }
  return objects;
}

function partOf({ layers }: Build, job: RenderJob): Part | undefined {
  const texts = [...job.files.values()].map(({ text }) => text);
  if (texts.reduce((sum, { length }) => sum + length, 0) > MOST_BYTES) return undefined;
  if (layers.some(({ spec }) => Object.keys(spec).some((field) => !LOCAL_FIELDS.has(field)))) return undefined;
  if (texts.some((text) => RENAMING.test(text) || mayHideWords(text))) return undefined;
  const written = layers.flatMap(({ resources }) =>
    resources.flatMap((one) => ('blob' in one && !('spec' in one) ? [objectsIn(one.blob)] : [])),
  );
  if (written.includes(undefined)) return undefined;
  const generated = layers.flatMap(({ spec }) =>
    ['ConfigMap', 'Secret'].flatMap((kind) =>
      listAt(spec, kind === 'Secret' ? 'secretGenerator' : 'configMapGenerator').map((one): [string, string] => [
        kind,
        stringAt(one, 'name') ?? '',
      ]),
    ),
  );
  const objects = [...written.flatMap((one) => one ?? []), ...generated];
  const namespaces = layers.flatMap(({ spec }) => stringAt(spec, 'namespace') ?? []);
  const moved = namespaces.length > 0 ? objects : generated;
  const hasNamespace = objects.some(([kind]) => kind === 'Namespace');
  return {
    job,
    ids: new Set([
      ...objects.map((one) => one.join('/')),
      ...(hasNamespace ? namespaces.map((name) => `Namespace/${name}`) : []),
    ]),
    moved: moved.flatMap(([kind, name]) => (REFERRED_TO.test(kind) ? name : [])),
    words: lazy(() => new Set(texts.flatMap((text) => text.match(/[\w.:-]*[\w.-]/g) ?? []))),
  };
}

function fits(a: Part, b: Part): boolean {
  const disturbs = (one: Part, other: Part): boolean => one.moved.some((name) => other.words().has(name));
  return ![...a.ids].some((id) => b.ids.has(id)) && !disturbs(a, b) && !disturbs(b, a);
}

function marking(index: number, root: string): Blob {
  const transformer = {
    apiVersion: 'builtin',
    kind: 'AnnotationsTransformer',
    metadata: { name: MARK },
    annotations: { [MARK]: `b${index}` },
    fieldSpecs: [{ path: 'metadata/annotations', create: true }],
  };
  return new Blob(JSON.stringify({ resources: [`../b${index}/${root}`], transformers: [JSON.stringify(transformer)] }));
}

function join(parts: Part[]): Joined {
  const files = new Map([
    ['kustomization.yaml', new Blob(JSON.stringify({ resources: parts.map((_, index) => `m${index}`) }))],
  ]);
  for (const [index, { job }] of parts.entries()) {
    files.set(`m${index}/kustomization.yaml`, marking(index, job.args.at(-1) ?? ''));
    for (const [path, blob] of job.files) files.set(`b${index}/${path}`, blob);
  }
  const split = (output: string): string[] | undefined => {
    const outputs = parts.map((): string[] => []);
    for (const document of output.split(/^---\n/m).filter(Boolean)) {
      const [line = '', index] =
        /^ {2}annotations:\n {4}podgate-build: b(\d+)\n(?! {4})|^ {4}podgate-build: b(\d+)\n/m
          .exec(document)
          ?.filter((one) => one !== undefined) ?? [];
      if (index === undefined) return undefined;
      outputs[Number(index)]?.push(document.replace(line, ''));
    }
    return outputs.map((documents) => documents.join('---\n'));
  };
  const { program, args } = (parts[0] as Part).job;
  return { job: { program, args: [...args.slice(0, -1), '.'], files }, split, culprit: /resources from 'm(\d+)'/ };
}

export function batchingOfBuild(build: Build, root: Layer, job: RenderJob): Pick<RenderJob, 'batchKey' | 'batching'> {
  const batching = (): Batching<Part> | undefined => {
    const part = root.spec.kind === 'Component' ? undefined : partOf(build, job);
    return part && { part, fits, join };
  };
  return { batchKey: [job.program.name, ...job.args.slice(0, -1)].join(' '), batching };
}
