export interface ScanOptions {
    /** Where relative paths start and the repository is looked for. Default: the process's working folder. */
    cwd?: string;
    /** Limits what is judged. Default: `cwd`. */
    paths?: string[];
    /** Rendered manifests to judge in place of the repository's own. */
    stdin?: string | Uint8Array;
    /** Each `PROFILE@VERSION`, or the name of a configured cluster. */
    clusters?: string[];
    engines?: string[];
    level?: string;
    namespace?: string;
    values?: string[];
    set?: string[];
    base?: string;
    /** `base` (the default) or `head`. */
    policyFrom?: string;
    config?: string;
    fetch?: boolean;
    /** Allows reading images' configurations from their registries. */
    images?: boolean;
    /** Sends each pod to its cluster as a dry run, through kubectl. No configuration file can switch this on. */
    server?: boolean;
    /** With a base: judge only what the change can affect. */
    changedOnly?: boolean;
    /** `error`, `warning` or `never`. */
    failOn?: string;
    /** `error`, or `warning` to keep what could not be checked from giving exit 2. */
    unchecked?: string;
    exclude?: string[];
    /** Each `NAME=COMMAND`: a shell command whose output is judged. Never take these from the scanned repository. */
    generators?: string[];
    /** False skips a chart's `ci/*-values.yaml` and `values-*.yaml`. */
    variants?: boolean;
    /** False skips the search for verified fixes; a number limits it to that many refused workloads. */
    fixes?: boolean | number;
    /** A folder outside the repository, or false for no cache. */
    cache?: string | false;
    /** How long one render or download may take. */
    timeoutSeconds?: number;
    /** For `audit`: the next version, as `PROFILE@VERSION` or `VERSION`. */
    next?: string;
    /** False takes the plain path: every document is parsed, every unit rendered, every pod judged. */
    shortcuts?: boolean;
    /** The environment in which git fetches what a partial clone lacks, such as one that holds a token. */
    gitEnvironment?: Record<string, string | undefined>;
    /** Decides which waivers have expired. */
    now?: Date;
    onProgress?: (progress: Progress) => void;
}
export interface Progress {
    stage: 'rendering' | 'confirming' | 'searching' | 'fixing';
    done: number;
    total: number;
}
