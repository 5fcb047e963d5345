// Decides which namespaces a unit that could not be rendered may deploy into.

import { unique } from '../base/collections.ts';
import { stringAt } from '../base/json.ts';
import { NAMESPACE_NAME } from '../config/flags.ts';
import { isDataFile } from '../tree/paths.ts';
import { peekText, type Tree } from '../tree/tree.ts';
import type { RenderedUnit } from './rendered-unit.ts';

const NAMESPACE_FIELD =
  /^[ \t-]*["']?(?:targetN|n)amespace(?:Override)?["']?: *["']?([a-z0-9][a-z0-9-]*)["']? *(?:#.*)?,?\r?$/gm;

export function namespacesIn(text: string): string[] {
  return [...text.matchAll(NAMESPACE_FIELD)].map(([, name = '']) => name);
}

/** Undefined when nothing that can be read says where it goes. */
export function destinationsOf(
  { definition, namespace, type, output }: RenderedUnit,
  tree: Tree,
): string[] | undefined {
  const { request } = definition;
  const asked =
    stringAt(request, 'targetNamespace') ?? stringAt(request, 'template', 'spec', 'destination', 'namespace');
  if (asked) return NAMESPACE_NAME.test(asked) ? [asked] : undefined;
  const written = [...output.inputs].filter(isDataFile).flatMap((file) => namespacesIn(peekText(tree, file)));
  const named = unique([...(definition.namespace !== undefined || type === 'chart' ? [namespace] : []), ...written]);
  return named.length > 0 ? named : undefined;
}
