// Decides what is sent to GitHub, and survives each request that fails.

import { unique } from '../base/collections.ts';
import { shortened } from '../base/words.ts';
import { isLoosening, newFindings } from '../report/diagnose.ts';
import { formatMarkdown, headline, type MarkdownOptions } from '../report/markdown/index.ts';
import { newlyWaived } from '../report/outcome.ts';
import type { Report } from '../report/report.ts';
import type { PlacedAnnotation } from './annotations.ts';
import { postCheckRun } from './github/check-run.ts';
import { GitHub } from './github/client.ts';
import { keepComment } from './github/comment.ts';
import { classify, type Failure } from './github/failure.ts';
import { keepIssue } from './github/issue.ts';
import { postSuggestions } from './github/review.ts';
import type { Inputs } from './inputs.ts';
import type { Lines } from './lines.ts';
import type { Annotation } from './log.ts';
import type { Workflow } from './workflow.ts';

const MAX_NAME = 100;

export interface Publication {
  report: Report;
  lines: Lines;
  annotations: PlacedAnnotation[];
  page: MarkdownOptions;
  /** The commit whose lines `lines` gives. */
  head: string | undefined;
}

/** More is not read on a pull request. The job summary has the rest. */
const COMMENT_BYTES = 14_800;

function hasNews(report: Report): boolean {
  const notable = newFindings(report).shown.some((one) => one.severity !== 'notice' || isLoosening(one));
  return (
    report.summary.result !== 'passed' ||
    notable ||
    newlyWaived(report).length > 0 ||
    report.unchecked.some(({ status }) => status === 'new')
  );
}

/** Everything that goes through the API. Nothing here throws: a failure becomes a warning, and the verdict stands. */
export class Publisher {
  /** The annotations went out through a check run. */
  annotated = false;
  private readonly github: GitHub | undefined;
  private readonly failures: (Failure & { what: string; permission: string })[] = [];

  constructor(
    private readonly inputs: Inputs,
    private readonly workflow: Workflow,
  ) {
    this.github = inputs.token ? new GitHub(inputs.token, workflow.repository, inputs.apiSeconds) : undefined;
  }

  async comment(text: string, news: boolean): Promise<void> {
    const { comment, key } = this.inputs;
    const { pullRequest, foreign } = this.workflow;
    if (!pullRequest || foreign || comment === 'never') return;
    const marker = `<!-- podgate:comment:${key} -->`;
    await this.attempt('the comment', 'pull-requests: write', (github) =>
      keepComment(github, { number: pullRequest.number, marker, text, create: news || comment === 'always' }),
    );
  }

  async outcome({ report, lines, annotations, page, head }: Publication): Promise<void> {
    const { inputs } = this;
    const { pullRequest, foreign, sha } = this.workflow;
    const summary = formatMarkdown(report, { ...page, limit: COMMENT_BYTES });
    await this.comment(summary, hasNews(report));
    if (inputs.checkRun) {
      const name = shortened(`podgate findings${inputs.label ? ` (${inputs.label})` : ''}`, MAX_NAME);
      const commit = (foreign ? head : (pullRequest?.head ?? head)) ?? sha;
      const run = {
        name,
        commit,
        passed: report.summary.result === 'passed',
        title: headline(report),
        summary,
        annotations,
      };
      this.annotated = await this.attempt('the check run', 'checks: write', (github) => postCheckRun(github, run));
    }
    if (inputs.suggestions && pullRequest && head === pullRequest.head && !foreign) {
      const review = { number: pullRequest.number, commit: pullRequest.head, findings: report.findings, lines };
      await this.attempt('the suggestions', 'pull-requests: write', (github) => postSuggestions(github, review));
    }
    // An audit of a pull request's code says nothing about the default branch.
    if (inputs.audit && inputs.issue && (!pullRequest || foreign)) {
      await this.attempt('the audit issue', 'issues: write', (github) =>
        keepIssue(github, { key: inputs.key, report, page }),
      );
    }
  }

  /** One line for all missing permissions, and one for each other failure. */
  warnings(): Annotation[] {
    const denied = this.failures.filter(({ kind }) => kind === 'permission');
    const remedy = this.workflow.pullRequest?.fromFork
      ? 'A pull request from a fork gets a read-only token.'
      : "Add that to the workflow's permissions.";
    const lacking = unique(denied.map(({ permission }) => `"${permission}"`)).join(' and ');
    return [
      ...(denied.length > 0
        ? [`Could not post ${denied.map(({ what }) => what).join(' or ')}: the token lacks ${lacking}. ${remedy}`]
        : []),
      ...this.failures
        .filter(({ kind }) => kind !== 'permission')
        .map(({ what, message }) => `Could not post ${what}: ${message}.`),
    ].map((message) => ({
      level: 'warning',
      title: 'podgate',
      message: `${message} The report is in the job summary.`,
    }));
  }

  private async attempt(what: string, permission: string, post: (github: GitHub) => Promise<void>): Promise<boolean> {
    if (!this.github) return false;
    try {
      await post(this.github);
      return true;
    } catch (error) {
      this.failures.push({ ...classify(error), what, permission });
      return false;
    }
  }
}
