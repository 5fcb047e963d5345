// Reads a ConfigMap's or Secret's data.

import { objectAt } from '../../base/json.ts';
import { type Address, locate, pinned } from '../../base/origin.ts';
import { isEncrypted } from '../gitops/unknown-values.ts';
import type { Found } from '../unit.ts';

/** One key of a ConfigMap or Secret. */
export interface Datum {
  /** Undefined when it is encrypted. */
  text: string | undefined;
  /** A file that SOPS encrypted value by value, whose keys can still be read. */
  sealed?: string;
  address: Address;
  isSecret: boolean;
}

export function dataOf({ manifest: { value, origin, kind } }: Found): Map<string, Datum> {
  const isSecret = kind === 'Secret';
  const read = (field: string): [string, Datum][] =>
    Object.entries(objectAt(value, field)).map(([key, written]) => {
      const raw = typeof written === 'object' ? '' : `${written}`;
      const text = isSecret && field === 'data' && !isEncrypted(raw) ? Buffer.from(raw, 'base64').toString() : raw;
      const own = { origin, path: [field, key] };
      // A Secret's lines are marked so that no report quotes them, and no fix rewrites them.
      const address = isSecret ? { origin: pinned(() => ({ ...locate(own), secret: true })), path: [] } : own;
      if (!text.includes('ENC[AES')) return [key, { text, address, isSecret }];
      return [key, { text: undefined, sealed: isEncrypted(text) ? undefined : text, address, isSecret }];
    });
  return new Map([...read('data'), ...read('stringData')]);
}
