// Lists the ways to deploy.

import { kindsOf, type RegisteredKind } from '../kube/kinds.ts';
import { typeOf } from '../kube/manifest.ts';
import type { Tree } from '../tree/tree.ts';
import { argoSource } from './argo/index.ts';
import { fluxSource } from './flux/index.ts';
import { helmSource } from './helm/index.ts';
import { helmfileSource } from './helmfile/index.ts';
import { k3sSource } from './k3s/index.ts';
import { kustomizeSource } from './kustomize/index.ts';
import { streamSource } from './manifests/generated.ts';
import { manifestSource } from './manifests/index.ts';
import { otherToolsSource } from './other-tools.ts';
import { runningSource } from './running/index.ts';
import type { Source } from './source.ts';
import { timoniSource } from './timoni/index.ts';
import type { Found, Unit } from './unit.ts';

/** Every way to deploy. Each takes its files before the next one looks, so plain manifests come last. */
export const SOURCES: readonly Source[] = [
  runningSource,
  fluxSource,
  argoSource,
  k3sSource,
  helmSource,
  kustomizeSource,
  helmfileSource,
  timoniSource,
  otherToolsSource,
  streamSource,
  manifestSource,
];

const RELEASES = new Map(SOURCES.flatMap(({ releases = [] }) => releases.map((one) => [typeOf(one), one] as const)));

export function sourceKinds(tree: Tree): RegisteredKind[] {
  return [
    ...[...RELEASES.values()].flatMap(({ group, kind }) => kindsOf('release', group, kind)),
    ...SOURCES.flatMap((source) => source.references?.(tree) ?? []),
  ];
}

export function releaseOf(object: Found): Promise<Unit> | undefined {
  return RELEASES.get(typeOf(object.manifest))
    ?.load()
    .then((make) => make(object));
}
