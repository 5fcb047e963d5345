// The library's entry.

export { UsageError } from './base/errors.ts';
export { audit } from './commands/audit.ts';
export { type FixOptions, type FixResult, fix } from './commands/fix.ts';
export { scan } from './commands/scan.ts';
export type { Progress, ScanOptions } from './config/options.ts';
export type * from './report/report.ts';
