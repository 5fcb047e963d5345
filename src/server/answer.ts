// Reads what a dry run of one pod says. The server gives few codes, so this is the one place that reads its words.

import type { ServerReply } from '../host/api-server.ts';

export type Answer =
  | { outcome: 'admitted' }
  | { outcome: 'refused'; message: string; missing?: { kind: string; name: string } }
  /** The server gave no verdict. `cause` says why. */
  | { outcome: 'unchecked'; cause: string };

const NO_VERDICT_REASONS = [
  'InternalError',
  'ServiceUnavailable',
  'Timeout',
  'ServerTimeout',
  'TooManyRequests',
  'Unauthorized',
];
const LACKS_RIGHT = /User ".*" cannot (?:impersonate|create|list) resource/;
const NO_DRY_RUN = /^admission webhook "[^"]*" does not support dry run/;
const WEBHOOK_DENIAL = /^admission webhook "[^"]*" denied the request/;
/** What a quota says while it is not ready to count. */
const QUOTA_NOT_READY = /^status unknown for quota/;

const MISSING: Record<string, RegExp> = {
  Namespace: /^namespaces? "([^"]+)" not found/,
  ServiceAccount: /serviceaccount "([^"]+)" not found/,
  PriorityClass: /no PriorityClass with name (\S+) was found/,
  RuntimeClass: /RuntimeClass "([^"]+)" not found/,
};

/** Undefined for a refusal of the pod itself. */
function whyNoVerdict(reason: string, message: string): string | undefined {
  // A webhook chooses its own reason and words.
  if (WEBHOOK_DENIAL.test(message)) return undefined;
  if (LACKS_RIGHT.test(message)) return `${message}; podgate init --server prints the rights that it needs`;
  const isNoVerdict = NO_VERDICT_REASONS.includes(reason) || NO_DRY_RUN.test(message) || QUOTA_NOT_READY.test(message);
  return isNoVerdict || message.startsWith('the server ') ? message : undefined;
}

export function answerOf(reply: ServerReply): Answer {
  if ('failure' in reply) return { outcome: 'unchecked', cause: reply.failure };
  // Storage finds a namesake only after admission has let the pod in.
  if ('body' in reply || reply.reason === 'AlreadyExists') return { outcome: 'admitted' };
  const message = reply.message
    .replace(/^(?:pods "[^"]*" is forbidden|The (?:Pod|pods) "[^"]*" is invalid): ?/, '')
    .replace(/\s+/g, ' ')
    .trim();
  const cause = whyNoVerdict(reply.reason, message);
  if (cause) return { outcome: 'unchecked', cause };
  const [missing] = Object.entries(MISSING).flatMap(([kind, pattern]) => {
    const name = WEBHOOK_DENIAL.test(message) ? undefined : pattern.exec(message)?.[1];
    return name ? { kind, name } : [];
  });
  return { outcome: 'refused', message, missing };
}
