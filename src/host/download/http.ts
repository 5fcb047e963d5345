// Makes every HTTP request of a download: it checks each host, follows redirects, and tries again when a server is busy.

import { type IncomingHttpHeaders, type IncomingMessage, request as plainRequest } from 'node:http';
import { request as secureRequest } from 'node:https';
import { unescape as unescaped } from 'node:querystring';
import { setTimeout as sleep } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import { InputError, messageOf } from '../../base/errors.ts';
import { LIMITS, mebibytes } from '../../base/limits.ts';
import type { Access } from './access.ts';
import { connectionTo, type TlsSettings } from './connection.ts';
import { NOT_TLS } from './plain-http.ts';

export interface Request {
  /** Sent to the first URL's origin alone, as are `form` and a client certificate. */
  authorization?: string;
  headers?: Record<string, string>;
  form?: URLSearchParams;
  tls?: TlsSettings;
}

export interface Answer {
  ok: boolean;
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer;
  /** After any redirects. */
  url: URL;
}

/** The server answered a TLS greeting in plain text. */
export class PlainHttpError extends InputError {}

const MAX_RETRIES = 4;
const MAX_REDIRECTS = 10;
const FIRST_PAUSE_MS = 250;

export function isTemporary(status: number): boolean {
  return status === 429 || (status >= 500 && status !== 501);
}

export function basicLogin(user: string, password: string): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
}

/** The login that is written into a URL. */
export function loginIn({ username, password }: URL): string | undefined {
  return username ? basicLogin(unescaped(username), unescaped(password)) : undefined;
}

/** @param login what to do if the server wants a login. */
export function refusal({ status, url }: Answer, login: string, detail = ''): InputError {
  const answered = `the server answered ${status}${detail || status === 404 ? ` (${detail || 'not found'})` : ''}`;
  return new InputError(status === 401 || status === 403 ? `${answered}; ${url.host} ${login}` : answered);
}

/** `Retry-After` is a number of seconds or a date. */
function askedPauseMs(header: string | undefined): number {
  return (/^\d+$/.test(header ?? '') ? Number(header) * 1000 : Date.parse(header ?? '') - Date.now()) || 0;
}

async function bodyOf(response: IncomingMessage): Promise<Buffer> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const part of response) {
    size += part.length;
    if (size > LIMITS.fileBytes)
      throw new InputError(`it is over the file size limit of ${mebibytes(LIMITS.fileBytes)}`);
    parts.push(part);
  }
  return Buffer.concat(parts);
}

/** The requests of one download, which share its time limit. */
export class Http {
  private readonly seconds: number;
  private readonly deadline: number;
  private readonly signal: AbortSignal;

  constructor(private readonly access: Access) {
    this.seconds = access.seconds ?? LIMITS.fetchSeconds;
    this.deadline = Date.now() + this.seconds * 1000;
    this.signal = AbortSignal.timeout(this.seconds * 1000);
  }

  /** Whatever goes wrong on the network is the download's failure. */
  async get(start: URL, request: Request = {}): Promise<Answer> {
    try {
      return await this.follow(start, request);
    } catch (error) {
      if (this.signal.aborted) throw new InputError(`it ran past the time limit of ${this.seconds} s`);
      if (error instanceof InputError) throw error;
      const message = messageOf(error instanceof AggregateError ? error.errors[0] : error);
      throw NOT_TLS.test(message) ? new PlainHttpError(`${start.host} does not speak https`) : new InputError(message);
    }
  }

  /** Waits before another try. False if none is left, or if it would come too late. */
  async pause(retries: number, retryAfter?: string): Promise<boolean> {
    const wait = Math.max(FIRST_PAUSE_MS * 2 ** retries, askedPauseMs(retryAfter));
    if (retries >= MAX_RETRIES || Date.now() + wait >= this.deadline) return false;
    await sleep(wait);
    return true;
  }

  private async follow(start: URL, request: Request): Promise<Answer> {
    const { caFile } = request.tls ?? {};
    let url = start;
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      this.access.check(url.href, redirects > 0 ? 'it redirects' : undefined);
      const own = url.origin === start.origin ? request : { headers: request.headers, tls: { caFile } };
      const answer = await this.retried(url, own);
      const next = answer.status >= 300 && answer.status < 400 && answer.headers.location;
      if (!next) return answer;
      url = new URL(next, url);
    }
    throw new InputError('it redirects too often');
  }

  private async retried(url: URL, request: Request): Promise<Answer> {
    for (let retries = 0; ; retries++) {
      try {
        const answer = await this.send(url, request);
        if (!isTemporary(answer.status) || !(await this.pause(retries, answer.headers['retry-after']))) return answer;
      } catch (error) {
        const isReset = error instanceof Error && 'code' in error && error.code === 'ECONNRESET';
        if (!isReset || !(await this.pause(retries))) throw error;
      }
    }
  }

  private async send(url: URL, { authorization, headers: given, form, tls }: Request): Promise<Answer> {
    const options = {
      ...connectionTo(url, tls),
      method: form ? 'POST' : 'GET',
      // Node would make a header of a login in the URL.
      auth: null,
      signal: this.signal,
      headers: {
        'user-agent': 'podgate',
        ...given,
        ...(authorization && { authorization }),
        ...(form && { 'content-type': 'application/x-www-form-urlencoded' }),
      },
    };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const open = url.protocol === 'http:' ? plainRequest : secureRequest;
      open(url, options, resolve).on('error', reject).end(form?.toString());
    });
    const { statusCode: status = 0, headers } = response;
    const sent = await bodyOf(response);
    // Some servers label a .tgz as gzip-encoded, so only what was asked for in that form is unpacked.
    const isPacked = given?.['accept-encoding'] === 'gzip' && headers['content-encoding'] === 'gzip' && sent.length > 0;
    const body = isPacked ? gunzipSync(sent, { maxOutputLength: LIMITS.fileBytes }) : sent;
    return { ok: status >= 200 && status < 300, status, headers, body, url };
  }
}
