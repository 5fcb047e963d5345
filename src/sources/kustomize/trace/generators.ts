// Replays ConfigMap and Secret generators.

import { at, type Json, listAt, stringAt, stringsAt } from '../../../base/json.ts';
import { type Address, type Origin, pinned } from '../../../base/origin.ts';
import { nameOf } from '../../../tree/paths.ts';
import type { TextHome } from '../../../yaml/source.ts';
import type { Layer } from '../layer.ts';
import { below, mapAt, type Node, toNode } from './node.ts';
import { kindOf, type Resource } from './resource.ts';

/** A whole file as one string value. Edits that go further into it are edits of the file's own documents. */
function wholeFile(home: TextHome): Origin {
  return {
    locate() {
      const trace = home.trace(1);
      return trace.foreign ? trace : { ...trace, textLine: 1 };
    },
    rewrite: () =>
      home.rewrite(0, [{ path: [] }]).map(({ edits }) => ({ edits: edits.map(({ file }) => ({ file, steps: [] })) })),
  };
}

/** The keys that a generator writes. Their values are not compared: a Secret's are encoded. */
function entriesOf(layer: Layer, generator: Json, address: Address): [string, Address][] {
  const literals = stringsAt(generator, 'literals').map((text, index): [string, Address] => [
    text.split('=')[0] ?? '',
    below(address, 'literals', index),
  ]);
  const files = stringsAt(generator, 'files').flatMap((text): [string, Address][] => {
    const file = layer.files.get(text.slice(text.indexOf('=') + 1));
    return file
      ? [[text.includes('=') ? (text.split('=')[0] ?? '') : nameOf(text), { origin: wholeFile(file.home), path: [] }]]
      : [];
  });
  const variables = [...stringsAt(generator, 'envs'), stringAt(generator, 'env') ?? ''].flatMap((name) => {
    const file = layer.files.get(name);
    return (file?.blob.text.split('\n') ?? []).flatMap((line, index): [string, Address][] => {
      const key = /^\s*([\w.-]+)=/.exec(line)?.[1];
      return file && key ? [[key, { origin: pinned(() => file.home.trace(index + 1)), path: [] }]] : [];
    });
  });
  return [...variables, ...literals, ...files];
}

/** Adds the ConfigMaps and Secrets that a layer generates, since replacements and releases read values from them. */
export function generate(layer: Layer, resources: Resource[]): void {
  for (const [field, kind] of [
    ['configMapGenerator', 'ConfigMap'],
    ['secretGenerator', 'Secret'],
  ] as const) {
    for (const [index, generator] of listAt(layer.spec, field).entries()) {
      const address = { origin: layer.origin, path: [field, index] };
      const name = stringAt(generator, 'name') ?? '';
      const namespace = stringAt(generator, 'namespace');
      const earlier = at(generator, 'behavior')
        ? resources.find((one) => kindOf(one) === kind && one.names.includes(name))
        : undefined;
      const root: Node =
        earlier?.root ??
        toNode({ apiVersion: 'v1', kind, metadata: { name, ...(namespace && { namespace }) } }, address);
      if (!earlier) resources.push({ root, names: [name], namespaces: [namespace ?? 'default'] });
      const data = mapAt(root, ['data'], address);
      for (const [key, source] of entriesOf(layer, generator, address))
        data.set(key, { ...toNode(null, source), unknown: true });
    }
  }
}
