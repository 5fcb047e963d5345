import type { PsaResult } from '../admission/psa/result.js';
import type { PolicyResult } from '../admission/shared/result.js';
import type { Severity } from '../admission/violation.js';
import type { Note, Place } from '../base/origin.js';
import type { ProblemCode, SetAsideCode } from '../base/reasons.js';
import type { Level } from '../cluster/levels.js';
import type { FailOn } from '../config/config.js';
import type { ChartCoverage } from '../findings/chart-coverage.js';
import type { Fix, Replacement } from '../fixes/fix.js';
import type { ServerResult } from '../server/verdict.js';
export type { ChartCoverage, Fix, Level, PolicyResult, ProblemCode, PsaResult, Replacement, SetAsideCode, Severity };
export type Result = 'passed' | 'failed' | 'unchecked';
export interface WorkloadName {
    kind: string;
    namespace: string;
    name: string;
}
export interface WorkloadReport extends WorkloadName, Place {
    unit: string;
    cluster: string;
    /** The cluster's verdict. Waivers do not change it. */
    admitted: boolean;
    psa?: PsaResult;
    psp?: PolicyResult;
    scc?: PolicyResult;
    /** With `--server`. */
    server?: ServerResult;
}
export interface Related extends Note {
    /** With a base: the change touches this line, or removes what stood here. */
    changed?: boolean;
}
export interface Finding extends Place {
    rule: string;
    severity: Severity;
    status: 'new' | 'existing' | 'waived';
    workload?: WorkloadName;
    container?: string;
    unit: string;
    cluster: string;
    /** Says which container, what was found and what is allowed. It does not name the workload. */
    message: string;
    /** The two halves of an engine's message: what the pod does, and what the policy allows. */
    found?: string;
    allowed?: string;
    /** The setting that the container lacks, such as `runAsNonRoot: true`. */
    lacks?: string;
    /** The host port that hostNetwork makes of this containerPort. */
    impliedHostPort?: string;
    /** It comes from a default warn or audit level, in a namespace labelled privileged. People see it only counted. */
    muted?: boolean;
    /** The keys of the configuration that would make it certain, or end it. */
    dependsOn?: {
        setting: string;
        about: string;
    }[];
    /** With a base: the change touches this line. */
    changed?: boolean;
    /** For a refusal behind a chart's switches: how the message starts, such as `with backup.enabled=true`. */
    condition?: string;
    /** The field could not be traced, and this is the closest honest line. */
    approximate?: boolean;
    /** The field's path in the rendered object. */
    field?: (string | number)[];
    /** The field is absent, and the line is that of its nearest ancestor. */
    missing?: boolean;
    /** The line is part of a Secret, and must not be quoted. */
    secret?: boolean;
    related: Related[];
    fixes: Fix[];
    /** The same for one fault wherever its lines move; distinct within a report. */
    fingerprint: string;
    /** `coversNew`: with a base, which did not have the finding. */
    waiver?: {
        reason: string;
        expires?: string;
        coversNew?: boolean;
    };
}
export interface Unchecked extends Place {
    reason: string;
    unit: string;
    /** `existing`: unchecked at the base too, with the same input and no tighter policy. Only new errors give exit 2. */
    status: 'new' | 'existing';
    severity: 'error' | 'warning';
    code: ProblemCode;
}
export interface ClusterReport {
    /** What workloads and findings carry as `cluster`: the configured name, else the same as `profile`. */
    name: string;
    /** Such as `openshift@4.16`. */
    profile: string;
    engines: string[];
    /** Why this platform was taken, when nothing named one. */
    evidence?: string;
    /** How many Kyverno policies were not evaluated, since its CLI is missing. */
    unevaluatedPolicies?: number;
    assumptions: string[];
}
export interface UnitReport {
    id: string;
    /** What people call it, such as `production`, where that is shorter than its id. */
    name?: string;
    type: string;
    file: string;
    workloads: number;
    status: 'checked' | 'unchecked';
    /** A chart with one of the values files that lie beside it. */
    variant?: boolean;
}
export interface Summary {
    result: Result;
    /** The least severity that fails the gate. */
    failOn: FailOn;
    units: number;
    /** Once for each unit and cluster. */
    workloads: number;
    refused: number;
    /** Findings with status `new`, by severity. */
    errors: number;
    warnings: number;
    notices: number;
    existing: number;
    waived: number;
    /** Errors of the base that are gone. */
    fixed: number;
    /** With `--server`: the workloads whose verdict the cluster gave. */
    confirmed?: number;
    unchecked: number;
}
export interface NamespaceAudit {
    cluster: string;
    name: string;
    workloads: number;
    /** The level that its pods were judged by; the loosest, if they differ. */
    enforced: Level;
    /** Nothing sets that level, so it is podgate's default. */
    isAssumed?: boolean;
    /** Set where the units that deploy to it give it different levels. */
    levels?: {
        level: Level;
        units: string[];
    }[];
    /** The strictest level that its checked workloads would pass, whatever is unseen. */
    passes?: Level;
    /** The level above both, with the findings that it would bring. Absent while the enforced one refuses a pod. */
    next?: {
        level: Level;
        findings: Finding[];
    };
    /** The strictest level that all its workloads would pass. */
    strictest: Level;
    /** How many workloads keep it from the next stricter level than `passes`, and which. */
    blockedBy: {
        count: number;
        workloads: string[];
    };
    /** How many of its workloads are refused today. */
    refused: number;
    /** The two counts with each workload once, where several environments or values files deploy it. */
    distinct?: {
        workloads: number;
        refused: number;
    };
    /** What may run there and was not judged, and the first few. With any, `strictest` is no stricter than `enforced`. */
    unseen: {
        count: number;
        items: string[];
    };
}
export interface WaiverAudit extends Place {
    rule: string;
    workload?: string;
    reason: string;
    expires: string;
    /** Negative once it has expired. */
    daysLeft: number;
}
export interface UpgradeAudit {
    cluster: string;
    /** The next version's profile, such as `kubernetes@1.25`. */
    next: string;
    /** Admitted today and refused then. */
    refused: (WorkloadName & Place & {
        unit: string;
        rules: string[];
        message: string;
    })[];
    /** What renders today and would not then. */
    unchecked: (Place & {
        reason: string;
    })[];
}
/** Without a verdict, helm refuses the values. */
export interface FeatureVerdict {
    cluster: string;
    admitted?: boolean;
    /** The strictest level that all its pods would pass. */
    strictest?: Level;
    /** On OpenShift: the least SCC that admits all its pods, or `none`. */
    scc?: string;
}
export interface FeatureTable {
    chart: string;
    /** The first has no switches, and stands for the defaults. */
    rows: {
        switches: string[];
        verdicts: FeatureVerdict[];
    }[];
}
/** What the scanned workloads take of one resource of a quota, without Jobs and with one pod for each DaemonSet. */
export interface QuotaAudit {
    cluster: string;
    namespace: string;
    name: string;
    resource: string;
    used: string;
    hard: string;
    /** Rounded down. Absent for a quota of zero. */
    percent?: number;
}
export interface Audit {
    /** Absent when there is none. */
    quotas?: QuotaAudit[];
    namespaces: NamespaceAudit[];
    /** Those that expire within 30 days, or have expired. */
    waivers: WaiverAudit[];
    upgrades: UpgradeAudit[];
    /** For the charts that stand alone and have features. Absent when there is none. */
    features?: FeatureTable[];
}
export interface LedgerFile {
    file: string;
    /** `judged`: it is where a judged workload's unit starts. `read`: a unit that was rendered reads it. */
    state: 'judged' | 'read' | 'unchecked' | 'set-aside';
    /** Why it is unchecked or set aside. */
    code?: ProblemCode | SetAsideCode;
    /** One unit that reads it. */
    unit?: string;
}
/** An object that could make pods, and is not among the judged workloads. */
export interface LedgerObject {
    kind: string;
    name: string;
    unit: string;
    state: 'set-aside';
    code: SetAsideCode;
}
/** What became of everything in scope. */
export interface Ledger {
    files: LedgerFile[];
    objects: LedgerObject[];
}
/** A new finding that a chart's new version brings. */
export interface BumpEffect {
    fingerprint: string;
    /** What the old version did not have. */
    adds: 'workload' | 'container' | 'field';
    /** The value whose condition in the chart prints the field. */
    switchKey?: string;
}
/** A remote chart whose version the change moves, on the line that picks the version. */
export interface Bump extends Place {
    chart: string;
    from: string;
    to: string;
    unit: string;
    cluster: string;
    effects: BumpEffect[];
    /** No new finding in its unit can be the new version's doing. */
    isClean: boolean;
}
export interface Report {
    version: 1;
    summary: Summary;
    clusters: ClusterReport[];
    /** The commit compared with, and where the gate's settings came from. */
    base?: {
        commit: string;
        policyFrom: 'base' | 'head';
    };
    workloads: WorkloadReport[];
    /** Most important first: new before existing before waived, then by severity, file and line. */
    findings: Finding[];
    unchecked: Unchecked[];
    units: UnitReport[];
    /** Files and objects left out on purpose. */
    skipped: (Place & {
        reason: string;
        code: SetAsideCode;
    })[];
    /** Custom resources that are known to create pods which cannot be seen offline. */
    notJudged: {
        kind: string;
        count: number;
    }[];
    ledger: Ledger;
    /** Absent when no chart was searched. */
    features?: ChartCoverage[];
    /** Absent when the change moves no chart's version. */
    bumps?: Bump[];
    /** What readers should know about the run as a whole. */
    notes: string[];
    audit?: Audit;
}
