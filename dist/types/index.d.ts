export { UsageError } from './base/errors.js';
export { audit } from './commands/audit.js';
export { type FixOptions, type FixResult, fix } from './commands/fix.js';
export { scan } from './commands/scan.js';
export type { Progress, ScanOptions } from './config/options.js';
export type * from './report/report.js';
