// Asks a cluster through the user's kubectl. It can only list pods and try one as a dry run.

import pLimit from 'p-limit';
import pThrottle from 'p-throttle';
import { remember } from '../base/collections.ts';
import { InputError } from '../base/errors.ts';
import type { Json, JsonObject } from '../base/json.ts';
import { at } from '../base/json.ts';
import { findProgram, run } from './run.ts';

export type ServerReply =
  | { body: Json }
  /** The server's own refusal or error. `reason` is its status reason, such as `Forbidden`. */
  | { reason: string; message: string }
  /** No answer came. */
  | { failure: string };

const REQUESTS_PER_SECOND = 10;
const MAX_IN_FLIGHT = 4;
/** After so many requests in a row without an answer, the rest are not sent. */
const MAX_FAILURES = 3;
const DEFAULT_SECONDS = 45;

function replyOf(stderr: string): ServerReply {
  const text = stderr.replace(/^Warning: .*\n/gm, '').trim();
  const [, reason = '', message] = /^Error from server(?: \((\w+)\))?: (.*)/ms.exec(text) ?? [];
  if (message !== undefined) return { reason, message };
  const [invalid] = /^The \w+ ".*" is invalid.*|^The request is invalid.*/ms.exec(text) ?? [];
  return invalid ? { reason: 'Invalid', message: invalid } : { failure: text.split('\n').at(-1) || 'kubectl failed' };
}

export class ApiServer {
  private readonly limit = pLimit(MAX_IN_FLIGHT);
  private readonly throttle = pThrottle({ limit: REQUESTS_PER_SECOND, interval: 1000, strict: true });
  private readonly replies = new Map<string, Promise<ServerReply>>();
  private failures: { failure: string }[] = [];

  /** @param context of the kubeconfig. Default: the current one. */
  constructor(
    private readonly context: string | undefined,
    private readonly seconds = DEFAULT_SECONDS,
  ) {}

  /** @param user whom to impersonate. Default: nobody. */
  dryRun(namespace: string, pod: JsonObject, user: string | undefined): Promise<ServerReply> {
    const path = `/api/v1/namespaces/${encodeURIComponent(namespace)}/pods?dryRun=All`;
    return this.once(
      ['create', `--raw=${path}`, '--filename=-', ...(user ? [`--as=${user}`] : [])],
      JSON.stringify(pod),
    );
  }

  listPods(namespace: string, selectors: Record<string, string>): Promise<ServerReply> {
    const query = new URLSearchParams(selectors);
    return this.once(['get', `--raw=/api/v1/namespaces/${encodeURIComponent(namespace)}/pods?${query}`]);
  }

  private once(args: string[], input?: string): Promise<ServerReply> {
    const send = async (): Promise<ServerReply> => {
      const reply = this.failures[MAX_FAILURES - 1] ?? (await this.throttle(() => this.kubectl(args, input))());
      this.failures = 'failure' in reply ? [...this.failures, reply].slice(0, MAX_FAILURES) : [];
      return reply;
    };
    return remember(this.replies, JSON.stringify([args, input]), () => this.limit(send));
  }

  private async kubectl(args: string[], input: string | undefined): Promise<ServerReply> {
    const program = findProgram('kubectl') ?? findProgram('oc');
    if (!program) return { failure: 'kubectl is not on PATH' };
    const context = this.context ? [`--context=${this.context}`] : [];
    const options = { cwd: process.cwd(), env: process.env, name: 'kubectl', input, seconds: this.seconds };
    try {
      const { ok, stdout, stderr } = await run(program, [...args, ...context], options);
      if (!ok) return replyOf(stderr);
      const body: Json = JSON.parse(stdout.toString());
      // A proxy's login page must not pass for an admitted pod.
      return /^Pod(?:List)?$/.test(`${at(body, 'kind')}`) ? { body } : { failure: 'kubectl printed no pod' };
    } catch (error) {
      return { failure: error instanceof InputError ? error.message : 'kubectl printed no JSON' };
    }
  }
}
