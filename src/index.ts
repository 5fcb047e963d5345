export { audit } from './commands/audit.ts';
export { type FixOptions, type FixResult, fix } from './commands/fix.ts';
export type { Progress, ScanOptions } from './commands/options.ts';
export { scan } from './commands/scan.ts';
export type * from './report/report.ts';
export { UsageError } from './yaml/errors.ts';
