import type { Place } from '../../base/origin.js';
import type { Fix, Report, Severity } from '../report.js';
import { type Style } from './style.js';
export type LineReader = (place: Place) => string | undefined;
export declare function heading({ file, line }: Place, severity: Severity, label: string, message: string, style: Style): string;
export declare function fixLines(fix: Fix, style: Style): string[];
/** Compiler-style diagnostics for the new findings, one for each source line and cause. */
export declare function diagnostics(report: Report, readLine: LineReader, style: Style): string[];
