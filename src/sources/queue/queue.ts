// Decides which units are rendered, and when. A unit can yield releases, and a release can claim files that looked like
// units, so what stands alone is known only when the queue is empty.

import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { remember } from '../../base/collections.ts';
import { LIMITS } from '../../base/limits.ts';
import { RenderedUnit } from '../rendered-unit.ts';
import { type Candidate, WAVES } from '../source.ts';
import type { RenderContext, RenderOutput, Unit } from '../unit.ts';
import { type Lookups, ObjectIndex } from './catalog.ts';
import { type LiveUnits, liveUnits } from './claims.ts';
import { uniqueIds } from './names.ts';
import { QueueNode } from './node.ts';
import { unlistedManifests } from './unlisted.ts';

export interface QueueOptions {
  isExcluded(unit: Unit): boolean;
  /** Takes the place of each unit's own render. */
  render?(unit: Unit, context: RenderContext): Promise<RenderOutput>;
  onRendered?(done: number, total: number): void;
}

export interface QueueResult {
  units: RenderedUnit[];
  /** Each file that some unit deploys, with the id of one such unit. */
  claimed: ReadonlyMap<string, string>;
}

/** Enough units in flight to keep every core busy and fill batches, and few enough to bound memory. */
export const IN_FLIGHT = 96;
/** Releases that feed each other values may never settle. */
const MAX_RETRIES = 3;

export class RenderQueue {
  private readonly index: ObjectIndex;
  private readonly roots: QueueNode[] = [];
  private readonly catalogs = new Map<QueueNode, Lookups>();
  /** For each root, its releases that yield others, by signature. */
  private readonly firsts = new Map<QueueNode, Map<string, QueueNode>>();
  private releases = 0;
  private done = 0;

  constructor(
    private readonly context: RenderContext,
    private readonly options: QueueOptions,
    /** Units of an earlier run, whose objects releases may refer to. */
    private readonly background: readonly RenderedUnit[] = [],
  ) {
    this.index = new ObjectIndex(context.reader.kinds);
  }

  async run(candidates: readonly Candidate[]): Promise<QueueResult> {
    let waiting = [...candidates];
    let retries = 0;
    for (;;) {
      const current = liveUnits(this.roots);
      const open = waiting.filter(({ unit }) => unit.configured || !current.claimed.has(unit.place().file));
      const wave = open.reduce((least, one) => Math.min(least, one.wave), Infinity);
      const pending = current.live.filter(({ output }) => !output);
      if (pending.length > 0) this.index.update([...current.live, ...this.background]);
      let batch = this.dueReleases(pending, wave);
      if (batch.length === 0 && open.length === 0 && retries++ < MAX_RETRIES) batch = this.replaceStale(current.live);
      if (batch.length === 0) {
        const started = new Set(open.filter((one) => one.wave === wave));
        if (started.size === 0) return resultOf(current);
        waiting = waiting.filter((one) => !started.has(one));
        batch = [...started].map(({ unit }) => this.nodeOf(unit));
        for (const root of batch) this.roots.push(root);
      }
      await this.renderAll(batch, this.done + batch.length + open.filter((one) => one.wave > wave).length);
    }
  }

  private nodeOf(unit: Unit, parent?: QueueNode): QueueNode {
    const node = new QueueNode(unit, unit.namespace ?? this.context.namespace, parent);
    if (parent) this.catalogs.set(node, this.index.seenFrom(parent));
    return node;
  }

  /** What is asked only to learn this is not among the release's references. */
  private isReady({ unit, parent }: QueueNode): boolean {
    return unit.isReady?.(parent ? this.index.seenFrom(parent) : this.context.catalog) ?? true;
  }

  /** Releases go as soon as what they refer to is there; the rest wait until nothing more can come. */
  private dueReleases(pending: QueueNode[], nextWave: number): QueueNode[] {
    const isLate = nextWave >= WAVES.chartsOfReleases;
    const tests = [
      (node: QueueNode): boolean => !node.unit.isLeaf && this.isReady(node),
      ({ unit }: QueueNode): boolean => isLate && !unit.isLeaf,
      (): boolean => isLate,
    ];
    for (const test of tests) if (pending.some(test)) return pending.filter(test);
    return [];
  }

  /** A release may have been rendered before what it refers to was, or may deploy that object itself. */
  private replaceStale(live: QueueNode[]): QueueNode[] {
    if (this.catalogs.size === 0) return [];
    this.index.update([...live, ...this.background]);
    const isStale = (node: QueueNode): boolean =>
      !isDeepStrictEqual(node.references, this.catalogs.get(node)?.found() ?? []);
    const fresh: QueueNode[] = [];
    for (const list of new Set(live.flatMap(({ parent }) => (parent ? [parent.children] : [])))) {
      for (const [index, node] of list.entries()) {
        if (!node.output || !isStale(node)) continue;
        list[index] = this.nodeOf(node.unit, node.parent);
        fresh.push(list[index]);
      }
    }
    return fresh;
  }

  private async renderAll(batch: QueueNode[], total: number): Promise<void> {
    const render = async (node: QueueNode): Promise<void> => {
      const catalog = this.catalogs.get(node);
      const context = catalog ? { ...this.context, catalog } : this.context;
      node.output = await (this.options.render?.(node.unit, context) ?? node.unit.render(context));
      node.references = catalog?.found() ?? [];
      this.options.onRendered?.(++this.done, total);
    };
    const limit = pLimit(IN_FLIGHT);
    // A plain manifest waits for no program, so queueing it would only cost time.
    for (const node of batch) if (node.unit.type === 'manifest') await render(node);
    await Promise.all(batch.filter(({ output }) => !output).map((node) => limit(render, node)));
    for (const node of batch) if (node.output?.next.length) this.follow(node, node.output);
  }

  /** Two ways may lead to one release. What it yields is followed once, or the work would double at each level. */
  private follow(node: QueueNode, output: RenderOutput): void {
    const isCopy = node.parent?.chain.some(({ unit }) => unit.id === node.unit.id) ?? true;
    const firsts = remember(this.firsts, node.top, () => new Map());
    const first = isCopy ? node : remember(firsts, node.signature, () => node);
    node.output = first === node ? this.enqueueReleases(node, output) : first.output;
    node.children = first.children;
  }

  /** Returns the parent's output, with an entry for each release that will not be rendered. */
  private enqueueReleases(parent: QueueNode, output: RenderOutput): RenderOutput {
    const problems = [...output.problems];
    const setAside = [...output.setAside];
    const { chain } = parent;
    for (const unit of output.next) {
      if (chain.some((above) => above.unit.id === unit.id && isDeepStrictEqual(above.unit.request, unit.request)))
        continue;
      const overLimit = (reason: string): number => problems.push({ ...unit.place(), code: 'invalid', reason });
      if (this.options.isExcluded(unit))
        setAside.push({
          ...unit.place(),
          code: 'excluded',
          reason: `${unit.id} is excluded`,
          namespace: unit.namespace,
        });
      else if (chain.length > LIMITS.releaseDepth) overLimit(`releases nest over the limit of ${LIMITS.releaseDepth}`);
      else if (++this.releases <= LIMITS.releases) parent.children.push(this.nodeOf(unit, parent));
      else {
        overLimit(`the scan is over the limit of ${LIMITS.releases} releases`);
        break;
      }
    }
    return Object.freeze({ ...output, problems, setAside });
  }
}

function resultOf({ live, claimed }: LiveUnits): QueueResult {
  const ids = uniqueIds(live);
  const idOf = (node: QueueNode): string => ids.get(node) ?? node.unit.id;
  const unlisted = unlistedManifests(live);
  const finished = new Map<QueueNode, RenderedUnit>();
  const finish = (node: QueueNode): RenderedUnit =>
    remember(finished, node, () => {
      const { unit, namespace, clusterId, output, parent, references } = node;
      if (!output) throw new Error(`${unit.id} left the queue without a render`);
      const unlistedBy = unlisted.get(node);
      return new RenderedUnit(
        unit,
        idOf(node),
        namespace,
        clusterId,
        unlistedBy ? Object.freeze({ ...output, unlistedBy }) : output,
        parent && finish(parent),
        references,
      );
    });
  return { units: live.map(finish), claimed: new Map([...claimed].map(([file, node]) => [file, idOf(node)])) };
}
