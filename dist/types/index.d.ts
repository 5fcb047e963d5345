export { audit } from './commands/audit.js';
export { type FixOptions, type FixResult, fix } from './commands/fix.js';
export type { Progress, ScanOptions } from './commands/options.js';
export { scan } from './commands/scan.js';
export type * from './report/report.js';
export { UsageError } from './yaml/errors.js';
