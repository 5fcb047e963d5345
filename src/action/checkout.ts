// Asks the workflow's checkout about its commits, and fetches those that it lacks.

import { realpathSync } from 'node:fs';
import { setSecret } from '@actions/core';
import { lazy } from '../base/collections.ts';
import { messageOf } from '../base/errors.ts';
import { userEnvironment } from '../host/environment.ts';
import { git, nulSeparated, tryGit } from '../host/git.ts';

const FETCH_SECONDS = 180;

export interface Remote {
  serverUrl: string;
  token: string | undefined;
}

/** The token travels in git's environment, never its arguments or files. */
function withToken({ serverUrl, token }: Remote): NodeJS.ProcessEnv {
  const env = userEnvironment();
  if (!token) return env;
  const credential = Buffer.from(`x-access-token:${token}`).toString('base64');
  setSecret(credential);
  let count = Number(env.GIT_CONFIG_COUNT) || 0;
  // The empty value drops a header that the checkout persisted; git would send both.
  for (const value of ['', `AUTHORIZATION: basic ${credential}`]) {
    env[`GIT_CONFIG_KEY_${count}`] = `http.${serverUrl}/.extraheader`;
    env[`GIT_CONFIG_VALUE_${count++}`] = value;
  }
  return { ...env, GIT_CONFIG_COUNT: String(count) };
}

/** The working copy that a checkout step left, usually one commit deep. */
export class Checkout {
  /** Why the last fetch failed. */
  failure = '';

  private constructor(
    readonly root: string,
    /** Undefined without git, as when the checkout step downloaded an archive. */
    readonly commit: string | undefined,
    private readonly remote: Remote,
  ) {}

  static async open(cwd: string, remote: Remote): Promise<Checkout> {
    const [root, commit] = (await tryGit(cwd, ['rev-parse', '--show-toplevel', 'HEAD']))?.split('\n') ?? [];
    return new Checkout(realpathSync(root ?? cwd), commit, remote);
  }

  /** In a partial clone, any git command may have to fetch, and the checkout may have kept no credentials. */
  readonly environment = lazy(() => withToken(this.remote));

  async ask(...args: string[]): Promise<string | undefined> {
    return (await tryGit(this.root, args, { env: this.environment() }))?.trim();
  }

  async paths(...args: string[]): Promise<Set<string>> {
    return new Set(nulSeparated((await git(this.root, args, { env: this.environment() })).stdout));
  }

  resolve(ref: string): Promise<string | undefined> {
    return this.ask('rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`);
  }

  /** Read from the commit itself: at depth 1 git's history has no parents. */
  async parents(): Promise<string[]> {
    const [header = ''] = (await this.ask('cat-file', 'commit', 'HEAD'))?.split('\n\n') ?? [];
    return header.match(/(?<=^parent )\w+$/gm) ?? [];
  }

  async isShallow(): Promise<boolean> {
    return (await this.ask('rev-parse', '--is-shallow-repository')) === 'true';
  }

  async fetch(refs: string[], depth = 1): Promise<boolean> {
    // A depth would make a full clone shallow.
    const limit = (await this.isShallow()) ? [`--depth=${depth}`] : [];
    const args = [
      'fetch',
      '--quiet',
      '--no-tags',
      '--no-recurse-submodules',
      '--no-auto-gc',
      ...limit,
      '--',
      'origin',
      ...refs,
    ];
    // The second try serves as a retry, and uses the checkout's own credentials in case the token may not read.
    for (const env of [this.environment(), userEnvironment()]) {
      const { ok, stderr } = await git(this.root, args, { env, seconds: FETCH_SECONDS }).catch((error: unknown) => ({
        ok: false,
        stderr: messageOf(error),
      }));
      if (ok) return true;
      this.failure = stderr.trim().split('\n')[0] ?? '';
    }
    return false;
  }

  /** The commit that `ref` names, fetched if the checkout lacks it. */
  async obtain(ref: string): Promise<string | undefined> {
    const known = await this.resolve(ref);
    if (known) return known;
    // With a colon or a star it would be a refspec, and write to the checkout's branches.
    if (/[:*]/.test(ref)) return undefined;
    return (await this.fetch([ref.replace(/^origin\//, '')])) ? this.resolve('FETCH_HEAD') : undefined;
  }
}
