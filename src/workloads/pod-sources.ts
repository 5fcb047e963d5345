import { type GroupKind, kindsOf, type RegisteredKind } from '../kube/kinds.ts';
import { type Manifest, typeOf } from '../kube/manifest.ts';
import { BUNDLE_KINDS } from './bundles.ts';
import { COUNTED_KINDS } from './counted.ts';
import type { PodRequest, PodSource, WorkloadContext } from './pod-source.ts';
import { BUILT_IN_WORKLOADS, templateSource } from './templates.ts';

/** An entry of `workloads` in the configuration. */
export interface DeclaredKind extends GroupKind {
  template: string | string[];
  controller?: string;
}

/** Every way from an object to its pods that one scan knows. */
export class PodSources {
  private readonly byType: Map<string, PodSource>;
  readonly kinds: RegisteredKind[];

  constructor(declared: readonly DeclaredKind[] = []) {
    const own = declared.map((kind) => ({ ...kind, template: `${kind.template}`.split('.').filter(Boolean) }));
    // A declared kind cannot redirect a built-in one to a decoy template.
    const sources = [...own, ...BUILT_IN_WORKLOADS].map(templateSource);
    this.byType = new Map(sources.flatMap((source) => source.kinds.map((kind) => [typeOf(kind), source] as const)));
    this.kinds = [
      ...BUNDLE_KINDS,
      ...COUNTED_KINDS,
      ...sources.flatMap(({ kinds }) => kinds.flatMap(({ group, kind }) => kindsOf('workload', group, kind))),
    ];
  }

  podsOf(object: Manifest, context: WorkloadContext): PodRequest[] {
    return this.byType.get(typeOf(object))?.pods(object, context) ?? [];
  }
}
