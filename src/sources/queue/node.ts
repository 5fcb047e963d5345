import type { Json } from '../../base/json.ts';
import type { RenderOutput, Unit } from '../unit.ts';

/** A unit in the queue. Only the queue sees these; what leaves it is a `RenderedUnit`. */
export class QueueNode {
  readonly site: string | undefined;
  /** Undefined until it is rendered. */
  output: RenderOutput | undefined;
  /** For a release: what it found in the catalog. */
  references: Json[] = [];
  readonly children: QueueNode[] = [];

  constructor(
    readonly unit: Unit,
    readonly namespace: string,
    readonly parent?: QueueNode,
  ) {
    this.site = unit.site ?? parent?.site;
  }

  get top(): QueueNode {
    return this.parent?.top ?? this;
  }

  get variant(): boolean {
    return this.top.unit.variant === true;
  }

  /** Tells a repeat of a release from a namesake. */
  get signature(): string {
    return JSON.stringify([this.unit.request, this.references]);
  }

  get claims(): ReadonlySet<string> {
    return this.output?.claims ?? new Set();
  }

  /** From its root down to itself. */
  get chain(): QueueNode[] {
    return [...(this.parent?.chain ?? []), this];
  }

  /** Itself, and all that it deploys through releases. */
  get subtree(): QueueNode[] {
    return this.children.length === 0 ? [this] : [this, ...this.children.flatMap((child) => child.subtree)];
  }
}
