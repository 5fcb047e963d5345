// Decides which source lines a report may quote.

import { lazy, remember } from '../../base/collections.ts';
import { mayHoldSecret } from '../../base/secrets.ts';
import type { LineReader } from '../../report/text/diagnostics.ts';
import { peekText, type Tree } from '../../tree/tree.ts';
import type { ClusterScan } from '../admit/admit.ts';
import { redactorOf } from './redact.ts';

const MAX_QUOTED = 200;

/** Gives the report's forms the source lines that they may show. */
export function lineReader(tree: Tree, scans: readonly ClusterScan[]): LineReader {
  const files = new Map<string, string[]>();
  const redactor = lazy(() => redactorOf(scans));
  return ({ file, line }) => {
    const text = remember(files, file, () => peekText(tree, file).split(/\r?\n/))[line - 1];
    // A line that long is a whole document, and may hold a Secret beside the workload.
    return text?.trim() && text.length <= MAX_QUOTED && !mayHoldSecret(text) ? redactor()(text) : undefined;
  };
}
