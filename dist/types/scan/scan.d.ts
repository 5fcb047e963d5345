import type { Audit, Report } from '../report/report.js';
import type { LineReader } from '../report/text/diagnostics.js';
import { type ClusterScan } from './admit.js';
import { type LocatedFindings } from './locate.js';
import type { ScanInput } from './settings.js';
/** All that a scan learns before it is reported. Each command takes from it what it needs. */
export interface Scan {
    input: ScanInput;
    /** One for each cluster. */
    head: readonly ClusterScan[];
    /** Empty without a base. */
    base: readonly ClusterScan[];
    located: LocatedFindings;
    fixed: number;
}
/** What leaves a scan: the report, and the source lines that its forms may quote. */
export interface ScanResult {
    report: Report;
    readLine: LineReader;
}
/** Up to the verdicts. No line is looked up yet. */
export declare function admitRevisions({ head, base, settings, tools }: ScanInput, targets?: readonly import("../config/targets.js").Target[]): Promise<Pick<Scan, 'head' | 'base'>>;
/** From the verdicts to findings with their lines. */
export declare function withFindings(input: ScanInput, { head, base }: Pick<Scan, 'head' | 'base'>): Promise<Readonly<Scan>>;
export declare function runScan(input: ScanInput): Promise<Readonly<Scan>>;
/** Looks for fixes, and lets the result leave. `more` joins the report before secrets are removed from it. */
export declare function resultOf(scan: Scan, more?: {
    audit: Audit;
    scans: readonly ClusterScan[];
}): Promise<ScanResult>;
