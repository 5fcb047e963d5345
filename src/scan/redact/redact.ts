// Removes Secrets' values and the logins in URLs from whatever leaves podgate. No earlier stage has to.

import { groupBy, remember, unique } from '../../base/collections.ts';
import { isObject } from '../../base/json.ts';
import { withoutCredentials } from '../../base/url.ts';
import type { Fix } from '../../fixes/fix.ts';
import type { RenderedUnit } from '../../sources/rendered-unit.ts';
import type { Rendering } from '../render/render.ts';

type Masker = (text: string) => string;

/** Too short to be a secret, or a word of the API's own that a message needs. */
const HARMLESS =
  /^(?:.{0,3}|RuntimeDefault|Unconfined|Localhost|privileged|baseline|restricted|(?:NET|SYS|IPC|DAC)_[A-Z_]+)$/s;
/** Fields that hold podgate's own words or the repository's paths, and that programs match on. They lose only logins. */
const NEVER_MASKED = new Set([
  'file',
  'unit',
  'units',
  'id',
  'cluster',
  'profile',
  'rule',
  'rules',
  'kind',
  'type',
  'severity',
  'status',
  'result',
  'code',
  'state',
  'fingerprint',
  'commit',
  'engines',
  'setting',
]);

const unmasked: Masker = (text) => text;

/** A value as templates and messages commonly print it. */
function spellings(secret: string): string[] {
  if (HARMLESS.test(secret)) return [];
  const lines = secret.split('\n').map((line) => line.trim());
  const forms = [
    withoutCredentials(secret),
    secret.toLowerCase(),
    secret.toUpperCase(),
    Buffer.from(secret).toString('base64'),
    JSON.stringify(secret).slice(1, -1),
  ];
  return [secret, ...forms, ...lines];
}

export function maskerOf(units: readonly RenderedUnit[]): Masker {
  // Masking part of the release's own name would only tell that a Secret holds it.
  const secrets = units.flatMap(({ id, chain }) =>
    chain
      .flatMap(({ output }) => output.secrets.flatMap(spellings))
      .filter((one) => !HARMLESS.test(one) && !id.includes(one)),
  );
  if (secrets.length === 0) return unmasked;
  // Longest first, so that a value which holds another is masked whole.
  const ordered = unique(secrets).sort((a, b) => b.length - a.length);
  return (text) => ordered.reduce((masked, secret) => masked.replaceAll(secret, '***'), text);
}

/** Masking what a fix writes would break it, so such a fix is left out. */
function writesSecret({ manifest = '', replacements = [] }: Fix, mask: Masker): boolean {
  return [manifest, ...replacements.flatMap(({ insert }) => insert)].some(
    (text) => mask(withoutCredentials(text)) !== text,
  );
}

/** Copies any result. An entry that names its unit loses that unit's secrets, and all else loses every unit's. */
export function redactorOf(scans: readonly Pick<Rendering, 'all'>[]): <T>(result: T) => T {
  const holders = scans.flatMap(({ all }) =>
    all.filter(({ chain }) => chain.some(({ output }) => output.secrets.length > 0)),
  );
  const maskers = new Map([...groupBy(holders, ({ id }) => id)].map(([id, units]) => [id, maskerOf(units)]));
  // A fix that several findings share stays one object, which is how the report's forms tell that they share it.
  const copies = new Map<Masker, Map<object, unknown>>();
  const copyFix = (fix: Fix, mask: Masker): unknown =>
    remember(
      remember(copies, mask, () => new Map()),
      fix,
      () => copy(fix, mask),
    );
  const copy = (value: unknown, outer: Masker): unknown => {
    if (typeof value === 'string') return outer(withoutCredentials(value));
    if (Array.isArray(value)) return value.map((item) => copy(item, outer));
    if (!isObject(value)) return value;
    const mask = typeof value.unit === 'string' ? (maskers.get(value.unit) ?? unmasked) : outer;
    const entries = Object.entries<unknown>(value).map(([key, inner]) => {
      if (key === 'fixes')
        return [key, (inner as Fix[]).flatMap((fix) => (writesSecret(fix, mask) ? [] : [copyFix(fix, mask)]))];
      return [key, copy(inner, NEVER_MASKED.has(key) ? unmasked : mask)];
    });
    return Object.fromEntries(entries);
  };
  const ofAll = maskerOf(holders);
  return <T>(result: T): T => copy(result, ofAll) as T;
}

/** Without scans no Secret is known, and only logins go. */
export function redact<T>(result: T, scans: readonly Pick<Rendering, 'all'>[] = []): T {
  return redactorOf(scans)(result);
}

/** An error leaves podgate as a result does, so each entry point passes its work through this. */
export function withRedactedError<T>(work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => {
    throw error instanceof Error ? Object.assign(error, redact({ message: error.message, stack: error.stack })) : error;
  });
}
