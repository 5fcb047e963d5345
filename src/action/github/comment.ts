// Keeps the one comment of a pull request.

import type { GitHub } from './client.ts';

/** GitHub refuses a body over 65,536 characters; this leaves room for a marker. */
export const BODY_BYTES = 64_000;

export interface Comment {
  /** Of the pull request or issue. */
  number: number;
  marker: string;
  text: string;
  /** False only updates a comment that is there. */
  create: boolean;
}

export async function keepComment(github: GitHub, { number, marker, text, create }: Comment): Promise<void> {
  const { issues } = github.rest;
  const thread = { ...github.repo, issue_number: number };
  const body = `${marker}\n\n${text}`;
  const find = (): Promise<{ id: number; body?: string } | undefined> =>
    github.findOwn(github.paginate.iterator(issues.listComments, { ...thread, per_page: 100 }), marker);
  const existing = await find();
  if (existing) {
    if (existing.body !== body)
      await github.retried(() => issues.updateComment({ ...github.repo, comment_id: existing.id, body }));
  } else if (create) await github.once<object>(() => issues.createComment({ ...thread, body }), find);
}
