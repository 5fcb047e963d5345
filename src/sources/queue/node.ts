// A unit while it is in the queue.

import type { Json } from '../../base/json.ts';
import { HUB } from '../../cluster/cluster-ids.ts';
import type { RenderOutput, Unit } from '../unit.ts';

const NO_CLAIMS: ReadonlySet<string> = new Set();

/** A unit in the queue. Only the queue sees these; what leaves it is a `RenderedUnit`. */
export class QueueNode {
  readonly top: QueueNode;
  /** Undefined until it is rendered. */
  output: RenderOutput | undefined;
  /** For a release: what it found in the catalog. */
  references: Json[] = [];
  /** A repeat of a release shares the first one's list. */
  children: QueueNode[] = [];
  private knownSignature: string | undefined;

  constructor(
    readonly unit: Unit,
    readonly namespace: string,
    readonly parent?: QueueNode,
  ) {
    this.top = parent?.top ?? this;
  }

  get clusterId(): string | undefined {
    const { output, unit, parent } = this;
    return (
      output?.destination?.clusterId ?? unit.clusterId ?? parent?.clusterId ?? (output?.next.length ? HUB : undefined)
    );
  }

  get clusterName(): string | undefined {
    const destination = this.output?.destination;
    return destination ? destination.name : (this.unit.clusterId ?? this.parent?.clusterName);
  }

  get variant(): boolean {
    return this.top.unit.variant === true;
  }

  /** Tells a repeat of a release from a namesake. */
  get signature(): string {
    const compute = (): string => JSON.stringify([this.clusterId, this.unit.id, this.unit.request, this.references]);
    if (this.output) this.knownSignature ??= compute();
    return this.knownSignature ?? compute();
  }

  get claims(): ReadonlySet<string> {
    return this.output?.claims ?? NO_CLAIMS;
  }

  /** From its root down to itself. */
  get chain(): QueueNode[] {
    return [...(this.parent?.chain ?? []), this];
  }
}

/** The nodes, and all that they deploy through releases, each once. */
export function withDescendants(nodes: readonly QueueNode[]): QueueNode[] {
  const found = new Set<QueueNode>();
  const lists = new Set<readonly QueueNode[]>();
  const visit = (list: readonly QueueNode[]): void => {
    lists.add(list);
    for (const node of list) {
      found.add(node);
      if (node.children.length > 0 && !lists.has(node.children)) visit(node.children);
    }
  };
  visit(nodes);
  return [...found];
}
