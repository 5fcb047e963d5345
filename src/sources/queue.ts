import pLimit from 'p-limit';
import { groupBy } from '../base/collections.ts';
import { LIMITS } from '../base/limits.ts';
import { type Lookups, ObjectIndex } from './catalog.ts';
import { type Standing, standing } from './claims.ts';
import { Deployed } from './deployed.ts';
import { isRelease, unitOfRelease } from './gitops/kinds.ts';
import { Output, type RenderContext, type Unit } from './unit.ts';

/** A unit that may stand alone. Those of an earlier wave are rendered first, since they may claim later ones. */
export interface Candidate {
  unit: Unit;
  wave: number;
  site?: string;
}

export interface QueueOptions {
  /** From this wave on, no candidate supplies what a release waits for. */
  patience: number;
  isExcluded(unit: Unit): boolean;
  onRendered?(done: number, total: number): void;
}

/** Enough units in flight to keep every core busy, and few enough to bound memory. */
const IN_FLIGHT = 16;
/** Releases that feed each other values may never settle. */
const MOST_RETRIES = 3;

/** Renders candidates and the releases that they yield, until every unit that stands has been rendered. */
export class RenderQueue {
  private readonly index = new ObjectIndex();
  private readonly roots: Deployed[] = [];
  private readonly requests = new Map<Deployed, { spec: string; catalog: Lookups }>();
  private releases = 0;
  private done = 0;

  constructor(
    private readonly context: RenderContext,
    private readonly options: QueueOptions,
    /** Units of an earlier run, whose objects releases may refer to. */
    private readonly background: readonly Deployed[] = [],
  ) {}

  async run(candidates: readonly Candidate[]): Promise<Standing> {
    let waiting = [...candidates];
    let retries = 0;
    for (;;) {
      const current = standing(this.roots);
      const open = waiting.filter(({ unit }) => unit.configured || !current.claimed.has(unit.place().file));
      const wave = open.reduce((least, one) => Math.min(least, one.wave), Infinity);
      const pending = current.live.filter(({ isRendered }) => !isRendered);
      if (pending.length > 0) this.index.update([...current.live, ...this.background]);
      let batch = this.dueReleases(pending, wave);
      if (batch.length === 0 && open.length === 0 && retries++ < MOST_RETRIES) batch = this.reopenStale(current.live);
      if (batch.length === 0) {
        const started = new Set(open.filter((one) => one.wave === wave));
        if (started.size === 0) return this.named(current);
        waiting = waiting.filter((one) => !started.has(one));
        batch = [...started].map(
          ({ unit, site }) => new Deployed(unit, unit.namespace ?? this.context.namespace, undefined, site),
        );
        for (const root of batch) this.roots.push(root);
      }
      await this.renderAll(batch, this.done + batch.length + open.filter((one) => one.wave > wave).length);
    }
  }

  /** Releases go as soon as what they refer to is there; the rest wait until nothing more can come. */
  private dueReleases(pending: Deployed[], nextWave: number): Deployed[] {
    const isLate = nextWave >= this.options.patience;
    const tests = [
      ({ unit }: Deployed): boolean => !unit.isLeaf && (unit.isReady?.() ?? true),
      ({ unit }: Deployed): boolean => isLate && !unit.isLeaf,
      (): boolean => isLate,
    ];
    for (const test of tests) if (pending.some(test)) return pending.filter(test);
    return [];
  }

  /** A release may have been rendered before what it refers to was, or may deploy that object itself. */
  private reopenStale(live: Deployed[]): Deployed[] {
    if (this.requests.size === 0) return [];
    this.index.update([...live, ...this.background]);
    return live.filter((release) => {
      const request = this.requests.get(release);
      request?.catalog.refresh();
      if (!request || release.signature === request.spec + request.catalog.digest()) return false;
      release.output = new Output();
      release.failure = undefined;
      release.isRendered = false;
      release.signature = request.spec;
      release.children.length = 0;
      return true;
    });
  }

  private async renderAll(batch: Deployed[], total: number): Promise<void> {
    const render = async (deployed: Deployed): Promise<void> => {
      await deployed.render(this.context);
      deployed.signature += this.requests.get(deployed)?.catalog.digest() ?? '';
      await this.addChildren(deployed);
      this.options.onRendered?.(++this.done, total);
    };
    const limit = pLimit(IN_FLIGHT);
    // A plain manifest waits for no program, so queueing it would only cost time.
    for (const deployed of batch) if (deployed.unit.type === 'manifest') await render(deployed);
    await Promise.all(batch.filter(({ isRendered }) => !isRendered).map((deployed) => limit(render, deployed)));
  }

  private async addChildren(parent: Deployed): Promise<void> {
    for (const manifest of parent.output.manifests.filter(isRelease)) {
      const catalog = this.index.seenFrom(parent);
      const unit = await unitOfRelease({ manifest, namespace: manifest.namespace ?? parent.namespace, catalog });
      if (!unit) continue;
      const child = new Deployed(unit, unit.namespace ?? this.context.namespace, parent);
      const spec = JSON.stringify(manifest.value.spec ?? null);
      if (parent.chain.some((above) => above.unit.id === unit.id && this.requests.get(above)?.spec === spec)) continue;
      child.signature = spec;
      this.requests.set(child, { spec, catalog });
      if (this.options.isExcluded(unit))
        parent.output.skipped.push({ ...unit.place(), reason: `${unit.id} is excluded` });
      else if (parent.chain.length > LIMITS.releaseDepth) {
        parent.output.problems.push({
          ...unit.place(),
          reason: `releases nest over the limit of ${LIMITS.releaseDepth}`,
        });
      } else if (++this.releases > LIMITS.releases) {
        parent.output.problems.push({
          ...unit.place(),
          reason: `the scan is over the limit of ${LIMITS.releases} releases`,
        });
        return;
      } else parent.children.push(child);
    }
  }

  /** Releases of one name are told apart by their cluster, or by the unit that yields them. */
  private named(current: Standing): Standing {
    for (const one of current.live) if (one.parent && one.site) one.id = `${one.unit.id} (${one.site})`;
    for (const suffixOf of [
      (one: Deployed): string => (one.parent ? one.top.id : one.unit.type),
      (_: Deployed, index: number): string => `${index + 1}`,
    ]) {
      for (const namesakes of groupBy(current.live, ({ id }) => id).values()) {
        for (const [index, one] of namesakes.length > 1 ? namesakes.entries() : [])
          one.id = `${one.id} (${suffixOf(one, index)})`;
      }
    }
    return current;
  }
}
