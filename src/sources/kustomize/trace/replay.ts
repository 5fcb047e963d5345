// Replays a kustomization's layers in kustomize's order.

import { at, type Json, listAt, objectAt, type Path, stringAt } from '../../../base/json.ts';
import type { Address } from '../../../base/origin.ts';
import { BUILT_IN_WORKLOADS } from '../../../workloads/templates.ts';
import { embeddedHome, readDocuments, type Sourced } from '../../../yaml/source.ts';
import type { ManifestReader } from '../../manifests/reader.ts';
import type { Layer } from '../layer.ts';
import { generate } from './generators.ts';
import { below, mapAt, nodeAt, replacing, textAt, toNode } from './node.ts';
import { jsonPatch, strategicMerge } from './patches.ts';
import { applyReplacement } from './replacements.ts';
import { isBuiltIn, isTarget, kindOf, type Resource, recordIdentity, toResource } from './resource.ts';

const CLUSTER_WIDE = ['ClusterRole', 'ClusterRoleBinding', 'PodSecurityPolicy'];

/** One layer's transformers, in kustomize's order, over the resources gathered so far. */
class Transformation {
  constructor(
    private readonly layer: Layer,
    private readonly resources: Resource[],
  ) {}

  run(): void {
    const own: Sourced = { value: this.layer.spec, origin: this.layer.origin };
    const each = (field: string): Path[] => [...listAt(own.value, field).keys()].map((index) => [field, index]);
    for (const path of each('patchesStrategicMerge')) this.patch(this.documents(own, path), undefined);
    for (const path of each('patches')) this.patchEntry(own, path);
    this.setNamespace(own, ['namespace']);
    this.rename(stringAt(own.value, 'namePrefix'), stringAt(own.value, 'nameSuffix'));
    for (const path of [...each('labels').map((entry) => [...entry, 'pairs']), ['commonLabels']])
      this.addMetadata(own, path, 'labels');
    this.addMetadata(own, ['commonAnnotations'], 'annotations');
    for (const path of each('patchesJson6902')) this.patchEntry(own, path);
    this.replace(own);
    for (const config of this.layer.configs) this.runBuiltin(config);
  }

  private runBuiltin(config: Sourced): void {
    const { value } = config;
    const kind = stringAt(value, 'kind') ?? '';
    if (kind === 'NamespaceTransformer') this.setNamespace(config, ['metadata', 'namespace']);
    if (kind === 'PatchTransformer' || kind === 'PatchJson6902Transformer') this.patchEntry(config, []);
    for (const path of kind === 'PatchStrategicMergeTransformer'
      ? [...[...listAt(value, 'paths').keys()].map((index) => ['paths', index]), ['patches']]
      : []) {
      this.patch(this.documents(config, path), undefined);
    }
    this.rename(stringAt(value, 'prefix'), stringAt(value, 'suffix'));
    this.addMetadata(config, ['labels'], 'labels');
    this.addMetadata(config, ['annotations'], 'annotations');
    this.replace(config);
  }

  /** The documents of the file that a field names, or of the YAML that it holds. */
  private documents({ value, origin }: Sourced, path: Path): Sourced[] {
    const text = stringAt(value, ...path);
    const file = text === undefined ? undefined : this.layer.files.get(text);
    return readDocuments(file?.home ?? embeddedHome({ origin, path }), file?.blob.text ?? text ?? '', 'kustomize');
  }

  private patchEntry(owner: Sourced, path: Path): void {
    const field = ['path', 'patch', 'jsonOp'].find((name) => stringAt(owner.value, ...path, name)) ?? 'patch';
    this.patch(
      this.documents(owner, [...path, field]),
      at(owner.value, ...path, 'target'),
      at(owner.value, ...path, 'options'),
    );
  }

  private patch(documents: Sourced[], target: Json | undefined, options?: Json): void {
    for (const { value, origin } of documents) {
      const own = { kind: at(value, 'kind') ?? null, ...objectAt(value, 'metadata') };
      for (const resource of this.resources.filter((one) => isTarget(one, target ?? own))) {
        const { root } = resource;
        if (Array.isArray(value)) jsonPatch(root, value, { origin, path: [] });
        else if (at(value, '$patch') === 'delete') this.resources.splice(this.resources.indexOf(resource), 1);
        else {
          // A patch's own identity only says what it applies to.
          const { apiVersion: _version, kind: _kind, metadata: _metadata, ...body } = objectAt(value);
          const { name, namespace: _namespace, ...metadata } = objectAt(value, 'metadata');
          const renamed = name && at(options, 'allowNameChange') === true ? { name, ...metadata } : metadata;
          resource.root = strategicMerge(
            root,
            { ...body, metadata: renamed },
            { origin, path: [] },
            isBuiltIn(resource),
          );
        }
        recordIdentity(resource);
      }
    }
  }

  private setField(resource: Resource, parent: string[], key: string, value: Json, source: Address): void {
    const map = mapAt(resource.root, parent, source);
    map.set(key, replacing(map.get(key), toNode(value, source)));
  }

  private setNamespace({ value, origin }: Sourced, path: Path): void {
    const namespace = stringAt(value, ...path);
    for (const resource of namespace ? this.resources : []) {
      if (CLUSTER_WIDE.includes(kindOf(resource))) continue;
      this.setField(resource, ['metadata'], kindOf(resource) === 'Namespace' ? 'name' : 'namespace', namespace ?? '', {
        origin,
        path,
      });
      recordIdentity(resource);
    }
  }

  private rename(prefix = '', suffix = ''): void {
    for (const resource of prefix || suffix ? this.resources : []) {
      const name = nodeAt(resource.root, 'metadata', 'name');
      if (name && kindOf(resource) !== 'Namespace') name.data = `${prefix}${textAt(name)}${suffix}`;
      recordIdentity(resource);
    }
  }

  private addMetadata({ value, origin }: Sourced, path: Path, field: string): void {
    for (const [key, text] of Object.entries(objectAt(value, ...path))) {
      for (const resource of this.resources) {
        const template =
          isBuiltIn(resource) && field === 'annotations'
            ? BUILT_IN_WORKLOADS.find(({ kind }) => kind === kindOf(resource))?.template
            : undefined;
        for (const parent of template?.length ? [[], template.map(String)] : [[]]) {
          this.setField(resource, [...parent, 'metadata', field], key, text, { origin, path: [...path, key] });
        }
      }
    }
  }

  private replace(owner: Sourced): void {
    for (const [index, entry] of listAt(owner.value, 'replacements').entries()) {
      const inline = [{ value: entry, address: { origin: owner.origin, path: ['replacements', index] } }];
      const fromFile = this.documents(owner, ['replacements', index, 'path']).map(({ value, origin }) => ({
        value,
        address: { origin, path: [] },
      }));
      for (const { value, address } of at(entry, 'path') ? fromFile : inline) {
        if (!Array.isArray(value)) applyReplacement(this.resources, value, address);
        else
          for (const [position, one] of value.entries())
            applyReplacement(this.resources, one, below(address, position));
      }
    }
  }
}

/** Does what kustomize does to the objects that matter, keeping who wrote each field. A Component adds to `resources`. */
export function replay(layer: Layer, reader: ManifestReader, resources: Resource[] = []): Resource[] {
  for (const resource of layer.resources) {
    if ('spec' in resource) resources.push(...replay(resource, reader));
    else
      resources.push(
        ...('manifests' in resource ? resource : reader.read(resource.home, resource.blob, 'kustomize')).manifests.map(
          toResource,
        ),
      );
  }
  generate(layer, resources);
  for (const component of layer.components) replay(component, reader, resources);
  new Transformation(layer, resources).run();
  return resources;
}
