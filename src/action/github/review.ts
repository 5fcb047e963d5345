// Posts suggestions, each only once.

import { PROOF } from '../../report/markdown/fixes.ts';
import type { Finding } from '../../report/report.ts';
import type { Lines } from '../lines.ts';
import { type Suggestion, shownLines, suggestibleFixes, suggestionsOf } from '../suggestions.ts';
import type { GitHub } from './client.ts';

export interface Review {
  number: number;
  commit: string;
  findings: readonly Finding[];
  lines: Lines;
}

async function notYetPosted(github: GitHub, number: number, suggestions: Suggestion[]): Promise<Suggestion[]> {
  const posts = await github.paginate(github.rest.pulls.listReviewComments, {
    ...github.repo,
    pull_number: number,
    per_page: 100,
  });
  const fresh: Suggestion[] = [];
  for (const suggestion of suggestions) {
    const own = await Promise.all(posts.map((post) => github.isOwn(post, suggestion.marker)));
    if (!own.includes(true)) fresh.push(suggestion);
  }
  return fresh;
}

/** One review holds them all. GitHub refuses it whole if any line is outside the diff as GitHub sees it. */
export async function postSuggestions(github: GitHub, { number, commit, findings, lines }: Review): Promise<void> {
  const wanted = new Set(
    suggestibleFixes(findings).flatMap(({ fix }) => (fix.replacements ?? []).map(({ file }) => file)),
  );
  if (wanted.size === 0) return;
  const { pulls } = github.rest;
  const pull = { ...github.repo, pull_number: number };
  const files = await github.paginate(pulls.listFiles, { ...pull, per_page: 100 });
  // The patches are those of the newest push, whose own run will make the suggestions.
  if ((await pulls.get(pull)).data.head.sha !== commit) return;
  const diff = new Map(
    files.flatMap(({ filename, patch }) =>
      patch && wanted.has(filename) ? [[filename, shownLines(patch)] as const] : [],
    ),
  );
  const possible = suggestionsOf(findings, lines, diff);
  const fresh = possible.length > 0 ? await notYetPosted(github, number, possible) : [];
  if (fresh.length === 0) return;
  const comments = fresh.map(({ file, first, last, body }) => ({
    path: file,
    body,
    line: last,
    side: 'RIGHT',
    ...(first < last ? { start_line: first, start_side: 'RIGHT' } : {}),
  }));
  await github.once<unknown>(
    () =>
      pulls.createReview({
        ...pull,
        commit_id: commit,
        event: 'COMMENT',
        body: `podgate suggests these edits. ${PROOF}`,
        comments,
      }),
    async () => ((await notYetPosted(github, number, fresh)).length < fresh.length ? true : undefined),
  );
}
