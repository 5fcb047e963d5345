import { InputError, messageOf } from '../base/errors.ts';
import type { Owner } from '../cluster/definitions.ts';
import { unbundle } from '../workloads/bundles.ts';
import { Output, type RenderContext, type Unit } from './unit.ts';

/** A unit with what it rendered to, and its place among the others. */
export class Deployed implements Owner {
  /** Unique among the units of a scan, once the queue has named them. */
  id: string;
  output = new Output();
  isRendered = false;
  /** What stopped the render, if anything did. */
  failure: InputError | undefined;
  readonly children: Deployed[] = [];
  readonly site: string | undefined;
  /** For a release: what it asks for, to tell a repeat of it from a namesake. */
  signature = '';

  constructor(
    readonly unit: Unit,
    readonly namespace: string,
    readonly parent?: Deployed,
    site?: string,
  ) {
    this.id = unit.id;
    this.site = unit.site ?? parent?.site ?? site;
  }

  get top(): Deployed {
    return this.parent?.top ?? this;
  }

  get root(): string {
    return this.top.id;
  }

  get family(): string | undefined {
    return this.top.unit.family;
  }

  get variant(): boolean {
    return this.top.unit.variant === true;
  }

  /** From its root down to itself. */
  get chain(): Deployed[] {
    return [...(this.parent?.chain ?? []), this];
  }

  /** Itself, and all that it deploys through releases. */
  get subtree(): Deployed[] {
    return this.children.length === 0 ? [this] : [this, ...this.children.flatMap((child) => child.subtree)];
  }

  /** Runs one step of rendering. Whatever goes wrong in it makes this unit unchecked, and no other. */
  async attempt(step: () => Promise<void>): Promise<void> {
    const { output } = this;
    try {
      await step();
    } catch (error) {
      this.failure =
        error instanceof InputError ? error : new InputError(`podgate could not read this: ${messageOf(error)}`);
      const { file, line } = this.failure.place ?? this.unit.place();
      output.problems.push({ file, line, reason: this.failure.message });
    }
    const assume = (text: string): void => void output.assumptions.push(`${this.id}: ${text}`);
    output.manifests = output.manifests.flatMap((manifest) => unbundle(manifest, this.namespace, assume));
  }

  async render(context: RenderContext): Promise<void> {
    await this.attempt(() => this.unit.render(context, this.output));
    this.isRendered = true;
  }
}
