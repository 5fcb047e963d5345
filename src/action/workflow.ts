// Reads the event that started the workflow.

import { context } from '@actions/github';

export interface PullRequest {
  number: number;
  head: string;
  /** The base branch's tip when the event was made, which may be older than what the test merge used. */
  base: string;
  fromFork: boolean;
}

/** What the runner says about this run. */
export interface Workflow {
  event: string;
  /** The scanned repository, as `OWNER/NAME`. */
  repository: string;
  /** The scanned repository is not the one that the event is about. */
  foreign: boolean;
  serverUrl: string;
  runUrl: string;
  sha: string;
  pullRequest: PullRequest | undefined;
  /** For a push or a merge group: the commit that it builds on. */
  before: string | undefined;
  /** For a push to any other branch: the default one. */
  trunk: string | undefined;
}

export const eventName = (): string => context.eventName ?? '';

function pullRequestOf({ pull_request: pull }: typeof context.payload): PullRequest | undefined {
  if (!pull?.head?.sha || !pull.base?.sha) return undefined;
  const fromFork = pull.head.repo?.full_name !== pull.base.repo?.full_name;
  return { number: pull.number, head: pull.head.sha, base: pull.base.sha, fromFork };
}

export function readWorkflow(scanned: string | undefined): Workflow {
  const { payload, serverUrl, sha, runId } = context;
  const own = process.env.GITHUB_REPOSITORY ?? '';
  const repository = scanned ?? own;
  const defaultBranch: string | undefined = payload.repository?.default_branch;
  const branch = /^refs\/heads\/(.+)/.exec(payload.ref ?? context.ref ?? '')?.[1];
  const isSideBranch = eventName() === 'push' && branch !== undefined && branch !== defaultBranch;
  return {
    event: eventName(),
    repository,
    foreign: repository.toLowerCase() !== own.toLowerCase(),
    serverUrl,
    runUrl: `${serverUrl}/${own}/actions/runs/${runId}`,
    sha,
    pullRequest: pullRequestOf(payload),
    before: eventName() === 'push' ? payload.before : payload.merge_group?.base_sha,
    trunk: isSideBranch ? defaultBranch : undefined,
  };
}
