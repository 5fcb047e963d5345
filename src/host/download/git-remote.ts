// Runs git against a remote, with the user's logins and within the list of hosts.

import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../../base/errors.ts';
import { LIMITS } from '../../base/limits.ts';
import { parseRemote } from '../../base/url.ts';
import { fetchEnvironment } from '../environment.ts';
import { type GitOptions, git, tryGit } from '../git.ts';
import type { Access } from './access.ts';
import { type Answer, Http, MAX_RETRIES, TEMPORARY_STATUSES } from './http.ts';

const REFS = '/info/refs';
const PROBE_SECONDS = 10;
const FIRST_PAUSE_MS = 250;
const WANTS_LOGIN = /could not read (?:Username|Password)|Authentication failed|Permission denied|error: 40[13]/;

export class GitRemote {
  constructor(
    private url: string,
    readonly cwd: string,
    private readonly access: Access,
  ) {}

  get options(): GitOptions {
    const protocols = this.access.check(this.url).listed ? 'https:http:ssh:git' : 'https';
    // git tells an HTTP status only in its message, so that must not be translated.
    const env = { ...fetchEnvironment(), GIT_ALLOW_PROTOCOL: protocols, LC_ALL: 'C' };
    return { env, seconds: this.access.seconds ?? LIMITS.fetchSeconds };
  }

  /** git follows no redirect itself: it would check no host, and take a configured header along. */
  async ask(command: string[], ...refs: string[]): Promise<string> {
    const http = new Http(this.access);
    for (let retries = 0; ; retries++) {
      const args = ['-c', 'http.followRedirects=false', ...command, '--', this.url, ...refs];
      const { ok, stdout, stderr } = await git(this.cwd, args, this.options);
      if (ok) return stdout.toString();
      const status = Number(/(?:returned error:|HTTP) (\d{3})\b/.exec(stderr)?.[1]);
      const isMoved = status >= 300 && status < 400;
      if (!(isMoved || TEMPORARY_STATUSES.includes(status)) || retries === MAX_RETRIES)
        throw this.failure(command, stderr);
      if (!isMoved) await sleep(FIRST_PAUSE_MS * 2 ** retries);
      const answer = await this.probe(http);
      if (answer && TEMPORARY_STATUSES.includes(answer.status)) throw this.failure(command, stderr);
      const asked = this.url;
      if (answer?.url.pathname.endsWith(REFS)) this.moveTo(answer.url);
      // A private repository may redirect only after a login. GitLab's leads to the URL with the suffix.
      if (isMoved && this.url === asked) this.url = asked.replace(/(?:\.git)?\/*$/, '.git');
    }
  }

  /** Whether it answers without a login. In doubt, it does not. */
  async isPublic(): Promise<boolean> {
    const rewritten = await tryGit(this.cwd, ['ls-remote', '--get-url', '--', this.url], this.options);
    if (rewritten?.trim() !== this.url) return false;
    const answer = await this.probe(new Http({ ...this.access, seconds: PROBE_SECONDS })).catch(() => undefined);
    // A page that asks for a login can answer 200 too.
    return answer?.ok === true && answer.headers['content-type'] === 'application/x-git-upload-pack-advertisement';
  }

  /** Asks as git does, without a login. That waits out `Retry-After` and shows where a redirect leads. */
  private async probe(http: Http): Promise<Answer | undefined> {
    if (!/^https?:/i.test(this.url)) return undefined;
    const url = new URL(`${this.url.replace(/\/+$/, '')}${REFS}?service=git-upload-pack`);
    return http.get(url, { headers: { 'git-protocol': 'version=2', 'user-agent': 'git/2 podgate' } });
  }

  private moveTo(url: URL): void {
    const moved = url.origin === new URL(this.url).origin ? new URL(this.url) : new URL(url.origin);
    moved.pathname = url.pathname.slice(0, -REFS.length);
    this.url = moved.href;
  }

  private failure([command]: string[], stderr: string): InputError {
    const { scheme, host } = parseRemote(this.url) ?? {};
    const login = scheme === 'ssh' ? 'a key in the ssh agent' : 'a git credential helper';
    const advice = WANTS_LOGIN.test(stderr) ? `; ${host} needs a login that can read it, from ${login}` : '';
    return new InputError(`git ${command} failed: ${stderr.trim().split('\n')[0]}${advice}`);
  }
}
