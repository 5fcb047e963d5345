// Writes values as YAML.

import { stringify } from 'yaml';
import { remember } from '../base/collections.ts';
import type { Json } from '../base/json.ts';

// YAML 1.1, so that strings such as "yes" are quoted for Kubernetes' clients.
const OPTIONS = {
  version: '1.1',
  lineWidth: 0,
  aliasDuplicateObjects: false,
  directives: false,
  doubleQuotedAsJSON: true,
} as const;

export function toYaml(value: Json): string {
  return stringify(value, OPTIONS);
}

const MAX_KEPT = 1000;
// Most fixes write the same few values.
const blocks = new Map<string, string[]>();

export function toBlock(value: Json, indent: number): string[] {
  const json = JSON.stringify(value);
  if (blocks.size >= MAX_KEPT) blocks.clear();
  const lines = remember(blocks, json, () => {
    // A `|+` text would take in the blank lines that follow it in the file.
    const blockQuote = !/(?:\\n|[ "])\\n"|\\n +"/.test(json);
    const defaultStringType = blockQuote ? 'PLAIN' : 'QUOTE_DOUBLE';
    return stringify(value, { ...OPTIONS, blockQuote, defaultStringType, defaultKeyType: 'PLAIN' })
      .trimEnd()
      .split('\n');
  });
  return lines.map((line) => line && ' '.repeat(indent) + line);
}

/** One line of flow style. `quote` keeps the quoting of a string that is being replaced. */
export function toInline(value: Json, { quote, json }: { quote?: string; json?: boolean } = {}): string {
  if (json && typeof value === 'object') return JSON.stringify(value, null, 1).replace(/\n */g, ' ');
  if (json || quote === '"' || JSON.stringify(value).includes('\\n')) return JSON.stringify(value);
  const defaultStringType = quote ? 'QUOTE_SINGLE' : 'PLAIN';
  return stringify(value, {
    ...OPTIONS,
    collectionStyle: 'flow',
    flowCollectionPadding: false,
    defaultStringType,
  }).trim();
}
