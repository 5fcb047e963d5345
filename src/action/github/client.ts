// Talks to GitHub's API, within a time budget and with retries.

import { setTimeout as sleep } from 'node:timers/promises';
import { context, getOctokit } from '@actions/github';
import { lazy } from '../../base/collections.ts';
import { classify, type Failure } from './failure.ts';

const MAX_TRIES = 4;
const FIRST_PAUSE_SECONDS = 0.25;
/** What a whole run may lose to failed requests and the pauses after them. */
const RETRY_BUDGET_SECONDS = 120;
const WORKFLOW_BOT = 'github-actions[bot]';

type Octokit = ReturnType<typeof getOctokit>;

export interface Post {
  body?: string | null | undefined;
  user: { login: string; type?: string } | null;
}

/** GitHub's API for one repository, with timeouts and bounded retries. */
export class GitHub {
  readonly repo: { owner: string; repo: string };
  readonly rest: Octokit['rest'];
  readonly paginate: Octokit['paginate'];
  private readonly octokit: Octokit;
  private retryBudget = RETRY_BUDGET_SECONDS;

  constructor(token: string, repository: string, timeoutSeconds: number) {
    const [owner = '', repo = ''] = repository.split('/');
    this.repo = { owner, repo };
    this.octokit = getOctokit(token, { userAgent: 'podgate' });
    this.rest = this.octokit.rest;
    this.paginate = this.octokit.paginate;
    this.octokit.hook.wrap('request', (request, options) => {
      const send = async (): Promise<Awaited<ReturnType<typeof request>>> => {
        options.request = { ...options.request, signal: AbortSignal.timeout(timeoutSeconds * 1000) };
        const response = await request(options);
        // Octokit hands back a body that broke off as text, and would take an empty one for an empty list.
        if (typeof response.data === 'object') return response;
        throw Object.assign(new Error('the answer was cut short'), { status: 500 });
      };
      return options.method === 'GET' ? this.retried(send) : send();
    });
  }

  /** Sends a write that does no harm if it happens twice. */
  async retried<T>(send: () => Promise<T>): Promise<T> {
    return this.once(send, async () => undefined);
  }

  /** Sends a write that must not happen twice. After an uncertain failure, `find` looks whether it did happen. */
  async once<T>(send: () => Promise<T>, find: () => Promise<T | undefined>): Promise<T> {
    for (let tries = 1; ; tries++) {
      const started = Date.now();
      try {
        return await send();
      } catch (error) {
        const failure = classify(error);
        this.retryBudget -= (Date.now() - started) / 1000;
        if (!(await this.pause(failure, tries))) throw error;
        const done = failure.kind === 'uncertain' ? await find() : undefined;
        if (done !== undefined) return done;
      }
    }
  }

  /** False if it is time to give up. */
  private async pause({ kind, seconds = 0 }: Failure, tries: number): Promise<boolean> {
    const wait = Math.max(seconds, FIRST_PAUSE_SECONDS * 3 ** (tries - 1));
    if (kind === 'permission' || kind === 'refusal' || tries >= MAX_TRIES || wait > this.retryBudget) return false;
    this.retryBudget -= wait;
    await sleep(wait * 1000);
    return true;
  }

  /** Who the token posts as. Only GraphQL answers that for workflow, App and personal tokens alike. */
  readonly login = lazy(async (): Promise<string> => {
    try {
      const query = '{ viewer { login } }';
      return await this.retried(async () => {
        const response = await this.octokit.request({ method: 'POST', url: context.graphqlUrl, query });
        const errors: { type?: string }[] = response.data.errors ?? [];
        // GraphQL answers a rate limit with status 200.
        if (errors.some(({ type }) => type?.startsWith('RATE_LIMIT')))
          throw Object.assign(new Error('API rate limit exceeded'), { status: 429, response });
        return response.data.data?.viewer?.login ?? WORKFLOW_BOT;
      });
    } catch (error) {
      // A guess during an outage could miss a personal token's comment, and double it.
      if (['uncertain', 'rate-limit'].includes(classify(error).kind)) throw error;
      return WORKFLOW_BOT;
    }
  });

  /** Anyone can paste a marker, so the author must match too. */
  async isOwn({ body, user }: Post, marker: string): Promise<boolean> {
    if (!user || !body?.startsWith(marker)) return false;
    const login = await this.login();
    return (
      user.login === login ||
      (user.type === 'Bot' && [`${user.login}[bot]`, user.login.replace(/\[bot\]$/, '')].includes(login))
    );
  }

  /** The first of the token's own posts with the marker. Later pages are not read. */
  async findOwn<T extends Post>(pages: AsyncIterable<{ data: T[] }>, marker: string): Promise<T | undefined> {
    for await (const { data } of pages) {
      for (const post of data) if (await this.isOwn(post, marker)) return post;
    }
    return undefined;
  }
}
