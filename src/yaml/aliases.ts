// Keeps an edit of an anchored value from reaching the fields that only borrowed that value.

import { type Document, isPair, isScalar, type ParsedNode, visit } from 'yaml';
import type { Splice } from './splice.ts';

/** Under one of these names, two fields that share a value are the same setting, and are mended together. */
const SETTING = /securityContext$|^(?:host[A-Z]|runAs|fsGroup|privileged|allowPrivilegeEscalation|capabilities)/i;

/**
 * Writes out the old value of `node` in place of each of its aliases that stands for another setting.
 * @param key the name of the field that `node` is the value of.
 */
export function detachAliases(document: Document.Parsed, node: ParsedNode, key: string, written: string): Splice[] {
  const splices: Splice[] = [];
  const text = isScalar(node) && written.includes('\n') ? JSON.stringify(node.value) : written || 'null';
  visit(document, {
    Alias(_, alias, ancestors) {
      if (alias.source !== node.anchor || alias.resolve(document) !== node || !alias.range) return;
      const parent = ancestors.at(-1);
      const isSameSetting = isPair(parent) && String(parent.key) === key && SETTING.test(key);
      if (!isSameSetting) splices.push({ start: alias.range[0], end: alias.range[1], text });
    },
  });
  return splices;
}
