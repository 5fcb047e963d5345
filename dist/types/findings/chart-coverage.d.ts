import type { Place } from '../base/origin.js';
/** How much of one chart the search of switches covered, on one cluster. */
export interface ChartCoverage {
    chart: string;
    cluster: string;
    /** Its branches that hold a workload, a container, a volume or a security field. */
    branches: number;
    reached: number;
    unreached: (Place & {
        reason: string;
        isFixed?: boolean;
    })[];
    /** Switches that seem to get a pod refused, and with which helm would not render. */
    unconfirmed: string[];
}
