// Decides whether a failed request is worth another try.

import { messageOf } from '../../base/errors.ts';

const MINUTE = 60;

export interface Failure {
  /** `uncertain`: a 5xx, a timeout or a lost connection, after which a write may or may not have happened. */
  kind: 'rate-limit' | 'uncertain' | 'permission' | 'refusal';
  message: string;
  /** How long a rate limit asks to wait. */
  seconds?: number;
}

interface HttpError {
  status?: number;
  response?: { headers?: Record<string, string | undefined> };
}

export function classify(error: unknown, now = Date.now()): Failure {
  const { status = 0, response } = (error ?? {}) as HttpError;
  const headers = response?.headers ?? {};
  const text = messageOf(error)
    .replace(/ - https?:\S+$/, '')
    .slice(0, 200);
  const message = response ? `${status} ${text}` : text;
  if (status >= 500) return { kind: 'uncertain', message };
  if (status !== 403 && status !== 429) return { kind: 'refusal', message };
  const limited = (seconds: number): Failure => ({
    kind: 'rate-limit',
    message,
    seconds: Number.isNaN(seconds) ? MINUTE : Math.max(seconds, 0),
  });
  if (headers['retry-after'] !== undefined) return limited(Number(headers['retry-after']));
  if (headers['x-ratelimit-remaining'] === '0') return limited(Number(headers['x-ratelimit-reset']) - now / 1000);
  if (status === 429 || /rate limit/i.test(text)) return limited(MINUTE);
  // A locked conversation or an archived repository is a 403 too, and no permission would help.
  return { kind: /not accessible/i.test(text) ? 'permission' : 'refusal', message };
}
