import type { Violation } from '../../admission/violation.ts';
import { type Address, locate } from '../../base/origin.ts';
import type { Judged } from '../../findings/draft.ts';
import { inTemplate } from '../../findings/verdicts.ts';
import type { Entry } from '../../report/explain/decision.ts';

export function entry(text: string, address?: Address, details?: Entry[]): Entry {
  const trace = address && locate(address);
  return { text, place: trace && { file: trace.file, line: trace.line }, details };
}

/** @param violation with its path in the template. */
export function violationEntry(judged: Judged, { message, rule, path }: Violation, details?: Entry[]): Entry {
  return entry(`${message} [${rule}]`, inTemplate(judged, path), details);
}
