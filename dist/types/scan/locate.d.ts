import { type Place } from '../base/origin.js';
import { type PendingFinding } from '../findings/pending.js';
import type { Waivers } from '../findings/waivers.js';
import type { Finding, WorkloadName } from '../report/report.js';
import { type Workload } from '../workloads/pod-source.js';
import type { ClusterScan } from './admit.js';
import type { Comparison } from './compare.js';
export interface LocatedFindings {
    /** Each finding of the report, under the one that it was made from. */
    findings: ReadonlyMap<PendingFinding, Finding>;
    notes: readonly string[];
}
/** What a pull request did. */
export interface ChangeContext {
    scans: readonly ClusterScan[];
    isChanged(place: Place): boolean;
}
export declare function workloadName({ manifest: { kind, name }, namespace }: Workload): WorkloadName;
/** @param upkeep gives the findings on the waivers themselves, once all others have been through them. */
export declare function locateAll({ findings, existing }: Comparison, waivers: Waivers, upkeep: () => PendingFinding[], change?: ChangeContext): Readonly<LocatedFindings>;
