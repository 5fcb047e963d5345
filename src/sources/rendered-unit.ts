// A unit with its output.

import type { Json } from '../base/json.ts';
import type { Place } from '../base/origin.ts';
import type { Owner } from '../cluster/definitions.ts';
import type { RenderOutput, Unit, UnitType } from './unit.ts';

/** A unit with what it rendered to, and its place among the others. */
export class RenderedUnit implements Owner {
  constructor(
    readonly definition: Unit,
    /** Unique among the units of one cluster. */
    readonly id: string,
    /** For its objects that name none. */
    readonly namespace: string,
    readonly clusterId: string | undefined,
    readonly output: RenderOutput,
    /** The unit that yields this release. */
    readonly parent?: RenderedUnit,
    /** For a release: the content of the objects that it refers to. */
    readonly references: Json[] = [],
  ) {
    Object.freeze(this);
  }

  get type(): UnitType {
    return this.definition.type;
  }

  get top(): RenderedUnit {
    return this.parent?.top ?? this;
  }

  get file(): string | undefined {
    return this.type === 'manifest' ? this.definition.id : undefined;
  }

  get root(): string {
    return this.top.id;
  }

  get family(): string | undefined {
    return this.top.definition.family;
  }

  get variant(): boolean {
    return this.top.definition.variant === true;
  }

  /** The kustomization that a release deploys this file's folder through, and that does not list the file. */
  get unlistedBy(): string | undefined {
    return this.top.output.unlistedBy;
  }

  /** From its root down to itself. */
  get chain(): RenderedUnit[] {
    return [...(this.parent?.chain ?? []), this];
  }

  place(): Place {
    return this.definition.place();
  }

  with({ id = this.id, output = this.output }: { id?: string; output?: RenderOutput }): RenderedUnit {
    const { definition, namespace, clusterId, parent, references } = this;
    return new RenderedUnit(definition, id, namespace, clusterId, Object.freeze(output), parent, references);
  }
}
