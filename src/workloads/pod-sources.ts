// Decides which source makes an object's pods: a built-in kind's, the configuration's, or an operator's model.

import { groupBy } from '../base/collections.ts';
import { customKinds, type GroupKind, kindsOf, type RegisteredKind } from '../kube/kinds.ts';
import { type Manifest, typeOf } from '../kube/manifest.ts';
import { addonKinds } from './addons/addon.ts';
import { BUNDLE_KINDS } from './bundles.ts';
import { COUNTED_KINDS } from './counted.ts';
import { modelSource } from './operators/model.ts';
import { MODELS, OPERATORS } from './operators/models.ts';
import type { PodRequest, PodSource, WorkloadContext } from './pod-source.ts';
import { BUILT_IN_WORKLOADS, type DeclaredKind, declaredSource, templateSource } from './templates.ts';

/** Several operators may serve one kind, as they do a Gateway. */
const MODEL_SOURCES = groupBy(
  MODELS.map(modelSource).flatMap((source) => source.kinds.map((kind) => ({ type: typeOf(kind), source }))),
  ({ type }) => type,
);

/** Every way from an object to its pods that one scan knows. */
export class PodSources {
  private readonly byType: Map<string, PodSource[]>;
  readonly kinds: RegisteredKind[];

  constructor(declared: readonly DeclaredKind[] = []) {
    // A declared kind overrides a model, but cannot redirect a built-in one to a decoy template.
    const written = [
      ...[...groupBy(declared, typeOf).values()].map(declaredSource),
      ...BUILT_IN_WORKLOADS.map(templateSource),
    ];
    this.byType = new Map([...MODEL_SOURCES].map(([type, all]) => [type, all.map(({ source }) => source)]));
    for (const source of written) for (const kind of source.kinds) this.byType.set(typeOf(kind), [source]);
    this.kinds = [
      ...BUNDLE_KINDS,
      ...COUNTED_KINDS,
      ...MODELS.flatMap(({ group, kinds, reads = [] }) => [...customKinds('workload', group, ...kinds), ...reads]),
      ...OPERATORS.flatMap(addonKinds),
      ...written.flatMap(({ kinds }) => kinds.flatMap(({ group, kind }) => kindsOf('workload', group, kind))),
    ];
  }

  makesPods(type: GroupKind): boolean {
    return this.byType.has(typeOf(type));
  }

  podsOf(object: Manifest, context: WorkloadContext): PodRequest[] {
    return this.byType.get(typeOf(object))?.flatMap((source) => source.pods(object, context)) ?? [];
  }
}
