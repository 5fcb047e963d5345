// Decides which waiting renders share one process. Starting helm or kustomize costs more than most renders do.

import { lazy } from '../base/collections.ts';
import { Blob } from '../tree/blob.ts';
import type { Batching, ProgramOutput, RenderJob } from './render-job.ts';

interface Waiting {
  job: RenderJob;
  batching: () => Batching<unknown> | undefined;
  /** The most jobs that it may share a process with, itself included. A failed batch lowers it. */
  most: number;
  settle(result: Promise<ProgramOutput> | ProgramOutput): void;
}

const MOST_JOINED = 24;
/** How far down the queue a job looks for company. */
const LOOK_AHEAD = 256;

export class Batches {
  private readonly waiting: Waiting[] = [];
  private running = 0;

  constructor(
    private readonly runOne: (job: RenderJob) => Promise<ProgramOutput>,
    private readonly slots: number,
  ) {}

  run(job: RenderJob): Promise<ProgramOutput> {
    return new Promise((settle) => {
      this.waiting.push({ job, batching: lazy(() => job.batching?.()), most: MOST_JOINED, settle });
      // The units that are being gathered now get their turn first.
      setImmediate(() => this.fillSlots());
    });
  }

  private fillSlots(): void {
    while (this.running < this.slots && this.waiting.length > 0) {
      this.running++;
      void this.runBatch(this.takeBatch()).finally(() => {
        this.running--;
        setImmediate(() => this.fillSlots());
      });
    }
  }

  private takeBatch(): Waiting[] {
    const [first, ...rest] = this.waiting.splice(0, LOOK_AHEAD);
    if (!first) return [];
    const batch = [first];
    for (const next of rest) {
      if (batch.length >= first.most) break;
      if (next.most !== first.most || next.job.batchKey !== first.job.batchKey || !first.job.batchKey) continue;
      const own = first.batching() && next.batching();
      if (own && batch.every((member) => own.fits(own.part, member.batching()?.part))) batch.push(next);
    }
    this.waiting.unshift(...rest.filter((one) => !batch.includes(one)));
    return batch;
  }

  /** Only a job's own run gives it an error, so that every message is the one that its user would see. */
  private async runBatch(batch: Waiting[]): Promise<void> {
    const [first, second] = batch;
    const joined = second && first?.batching()?.join(batch.map(({ batching }) => batching()?.part));
    if (!joined) {
      const result = first && this.runOne(first.job);
      if (result) first.settle(result);
      await result?.catch(() => undefined);
      return;
    }
    const result = await this.runOne(joined.job).catch(() => undefined);
    const outputs = result?.error === undefined && result ? joined.split(result.output.text) : undefined;
    if (outputs) {
      for (const [index, { settle }] of batch.entries()) settle({ output: new Blob(outputs[index] ?? '') });
      return;
    }
    const culprit = batch[Number(joined.culprit.exec(result?.error ?? '')?.[1] ?? -1)];
    // Past a limit, each smaller batch might run into it again.
    const most = !result ? 1 : culprit ? batch.length - 1 : Math.ceil(batch.length / 3);
    this.waiting.unshift(...batch.map((one) => ({ ...one, most: one === culprit ? 1 : most })));
  }
}
