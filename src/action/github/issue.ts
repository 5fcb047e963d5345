// Keeps the one issue of an audit.

import { shortened } from '../../base/words.ts';
import { formatChanges, formatMarkdown, headline, type MarkdownOptions } from '../../report/markdown/index.ts';
import type { Report } from '../../report/report.ts';
import { sha256 } from '../../tree/blob.ts';
import { changesSince, digestOf, openItems, readState, stateLine } from '../tracking.ts';
import type { GitHub } from './client.ts';
import { BODY_BYTES, keepComment } from './comment.ts';

const MAX_TITLE = 200;

interface Issue {
  number: number;
  state: string;
  body?: string | null;
}

export interface TrackingIssue {
  key: string;
  report: Report;
  page: MarkdownOptions;
}

async function findIssue(github: GitHub, marker: string): Promise<Issue | undefined> {
  const query = { ...github.repo, creator: await github.login(), state: 'all', per_page: 100 } as const;
  return github.findOwn(github.paginate.iterator(github.rest.issues.listForRepo, query), marker);
}

/** Opens, updates, closes or reopens the audit's one issue. */
export async function keepIssue(github: GitHub, { key, report, page }: TrackingIssue): Promise<void> {
  const { issues } = github.rest;
  const marker = `<!-- podgate:audit:${key} -->`;
  const items = openItems(report);
  // An audit that finds no workloads proves nothing, but has nothing to track either.
  const clean = items.size === 0 && report.summary.result === 'passed';
  const issue = await findIssue(github, marker);
  if (clean && issue?.state !== 'open') return;

  const previous = readState(issue?.body ?? '');
  const changes = previous && changesSince(previous, items);
  const hidden = `${marker}\n${stateLine(items)}`;
  const body = `${hidden}\n\n${formatMarkdown(report, { ...page, changes, limit: BODY_BYTES - hidden.length })}`;
  const title = shortened(`podgate audit${page.label ? ` (${page.label})` : ''}: ${headline(report)}`, MAX_TITLE);
  if (!issue) {
    await github.once<object>(
      () => issues.create({ ...github.repo, title, body }),
      () => findIssue(github, marker),
    );
    return;
  }
  const state = clean ? ({ state: 'closed', state_reason: 'completed' } as const) : ({ state: 'open' } as const);
  await github.retried(() => issues.update({ ...github.repo, issue_number: issue.number, title, body, ...state }));
  if (!changes || previous.digest === digestOf(items)) return;
  // Editing an issue notifies no one; a comment does.
  await keepComment(github, {
    number: issue.number,
    marker: `<!-- podgate:changes:${sha256([issue.body, body].join()).slice(0, 16)} -->`,
    text: formatChanges(changes, { ...page, limit: BODY_BYTES }),
    create: true,
  });
}
