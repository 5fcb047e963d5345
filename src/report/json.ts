// Writes the JSON report, piece by piece.

import type { Report } from './report.ts';

const ENTRIES_A_PIECE = 1000;

/** The report as JSON with one entry a line, in pieces, so that a very large one need not be held whole. */
export function* jsonPieces(report: Report): Iterable<string> {
  const fields = Object.entries(report).filter(([, value]) => value !== undefined);
  for (const [index, [key, value]] of fields.entries()) {
    yield `${index === 0 ? '{' : ','}\n  ${JSON.stringify(key)}: `;
    if (!Array.isArray(value) || value.length === 0) {
      yield JSON.stringify(value);
      continue;
    }
    for (let start = 0; start < value.length; start += ENTRIES_A_PIECE) {
      const entries = value.slice(start, start + ENTRIES_A_PIECE).map((entry) => `\n    ${JSON.stringify(entry)}`);
      yield `${start === 0 ? '[' : ','}${entries.join(',')}`;
    }
    yield '\n  ]';
  }
  yield '\n}\n';
}

export function formatJson(report: Report): string {
  return [...jsonPieces(report)].join('');
}
