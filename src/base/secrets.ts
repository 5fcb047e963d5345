// Decides which text of a repository may be a credential.

import { type Json, objectAt } from './json.ts';
import { withoutCredentials } from './url.ts';

const SENSITIVE_WORD =
  /pass(?:w|phrase|\b)|pwd|secret|token|credential|key\b|(?:api|access|private)[-_]?key|auth|dsn|connection|webhook|bearer|salt/i;
/** Keys whose values say what an object is or may do, and never hold a credential. */
const STRUCTURAL_KEY =
  /^(?:apiVersion|kind|name|namespace|app|image|repository|registry|tag|(?:imageP|p)ullPolicy|restartPolicy|dnsPolicy|type|op|path|mountPath|protocol|cpu|memory|add|drop|serviceAccountName|fsGroupChangePolicy|runAs\w+|fsGroup|\w*[pP]ort|replica\w+|[\w.-]*kubernetes\.io\/[\w-]+)$/;
const EMPTY_OR_FLAG = /^(?:|true|false|null|~|\{\s*\}|\[\s*\]|""|''|[|>][-+]?|[{[])$/;
const ACTIONS = /\{\{[^{}"'`]*(?:(?:include|template) "[\w./-]+"[^{}"'`]*)?\}\}/g;

/** Whether a line is known to hold no credential. Lines that are only shown as context must be. */
export function isPlainlySafe(line: string): boolean {
  const [, code = '', comment = ''] = /^(.*?)(?:(?:^|\s)#(.*))?$/s.exec(line.replace(ACTIONS, '').trimEnd()) ?? [];
  if (line.length > 200 || mayHoldSecret(line) || SENSITIVE_WORD.test(comment) || /=|\bvalue:/.test(comment))
    return false;
  const [, key, value = ''] = /^[\s-]*(?:"?([\w./-]+)"?:(?:\s|$))?(.*?),?$/s.exec(code) ?? [];
  if (key === undefined) return /^(?:[}\]]*|"?ALL"?)$/.test(value.trim()) && !line.startsWith('---');
  return EMPTY_OR_FLAG.test(value.trim()) || (STRUCTURAL_KEY.test(key) && !value.includes('{'));
}

/** Whether a line shows a sign of a credential. Lines that a finding or an edit is about are shown unless they do. */
export function mayHoldSecret(line: string): boolean {
  if (
    withoutCredentials(line) !== line ||
    /\bSecret\b|\b(?:env|args|command|literals|stringData|data)"?:\s*[^\s#|>]/.test(line)
  )
    return true;
  const pairs = line.replace(ACTIONS, '').matchAll(/([\w.-]{1,80})["']?\s*[:=]\s*(?=([^\s,}]*))/g);
  return [...pairs].some(
    ([, key = '', value = '']) =>
      SENSITIVE_WORD.test(key) && !/Name$/.test(key) && !EMPTY_OR_FLAG.test(value) && !value.startsWith('{'),
  );
}

/** The strings that stand under a key which names a credential, in an environment variable, or in a URL as its password. */
export function secretsIn(value: Json | undefined, isSensitive = false): string[] {
  if (typeof value === 'string')
    return isSensitive ? [value] : (/:\/\/[^\s/:]*:([^\s/]+)@/.exec(value)?.slice(1) ?? []);
  if (Array.isArray(value)) return value.flatMap((item) => secretsIn(item, isSensitive));
  return Object.entries(objectAt(value)).flatMap(([key, inner]) =>
    key === 'name' ? [] : secretsIn(inner, isSensitive || SENSITIVE_WORD.test(key) || /^(?:extra)?env/i.test(key)),
  );
}
