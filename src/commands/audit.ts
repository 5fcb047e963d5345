// The library's `audit`.

import { auditResult } from '../audit/audit.ts';
import type { ScanOptions } from '../config/options.ts';
import type { Report } from '../report/report.ts';
import { withRedactedError } from '../scan/redact/redact.ts';

/** A full scan, with how far each namespace could be tightened, the waivers that run out, and what an upgrade breaks. */
export async function audit(options: ScanOptions = {}): Promise<Report> {
  return (await withRedactedError(auditResult(options))).report;
}
