// Sends annotations through a check run.

import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { PlacedAnnotation } from '../annotations.ts';
import { bounded } from '../log.ts';
import type { GitHub } from './client.ts';

const BATCH = 50;
/** 100 of the 500 writes that GitHub allows in an hour. */
const MAX_CHECK_ANNOTATIONS = 5000;
/** Later batches go a second apart, as GitHub asks of long series of writes. */
const QUICK_BATCHES = 10;
const LEVELS = { error: 'failure', warning: 'warning', notice: 'notice' } as const;

export interface CheckRun {
  name: string;
  commit: string;
  passed: boolean;
  title: string;
  summary: string;
  annotations: readonly PlacedAnnotation[];
}

export async function postCheckRun(
  github: GitHub,
  { name, commit, passed, title, summary, annotations }: CheckRun,
): Promise<void> {
  const { checks } = github.rest;
  const all = annotations.slice(0, MAX_CHECK_ANNOTATIONS).map((annotation) => {
    const { title, message } = bounded(annotation);
    const { file, line, level } = annotation;
    return { path: file, start_line: line, end_line: line, annotation_level: LEVELS[level], title, message };
  });
  const external_id = randomUUID();
  const { id } = await github.once<{ id: number }>(
    async () => {
      const conclusion = passed ? 'success' : 'failure';
      const output = { title, summary, annotations: all.slice(0, BATCH) };
      return (await checks.create({ ...github.repo, name, head_sha: commit, external_id, conclusion, output })).data;
    },
    async () => {
      const runs = await github.paginate(checks.listForRef, {
        ...github.repo,
        ref: commit,
        check_name: name,
        filter: 'all',
        per_page: 100,
      });
      return runs.find((run) => run.external_id === external_id);
    },
  );
  const run = { ...github.repo, check_run_id: id };
  for (let sent = BATCH; sent < all.length; sent += BATCH) {
    if (sent >= QUICK_BATCHES * BATCH) await sleep(1000);
    // Updates append, so a batch that arrived must not be sent again.
    await github.once<unknown>(
      () => checks.update({ ...run, output: { title, summary, annotations: all.slice(sent, sent + BATCH) } }),
      async () => ((await checks.get(run)).data.output.annotations_count > sent ? true : undefined),
    );
  }
}
