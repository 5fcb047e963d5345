import { Blob } from '../tree/blob.js';
import type { Tree } from '../tree/tree.js';
import type { Cache } from './cache.js';
import type { ChartReference, GitReference } from './download/access.js';
export interface FetchPolicy {
    enabled: boolean;
    /** When not empty, the only hosts to contact. Only a listed host may be reached without https. */
    hosts: readonly string[];
    seconds?: number;
}
/** The only way to the network. With `--fetch` off, each method says what it would have needed. */
export declare class Fetcher {
    private readonly policy;
    private readonly cache;
    private readonly limit;
    private readonly downloads;
    private readonly trees;
    constructor(policy: FetchPolicy, cache: Cache | undefined);
    /** A packaged chart. */
    chart(reference: ChartReference): Promise<Blob>;
    git(reference: GitReference): Promise<Tree>;
    file(url: string): Promise<Blob>;
    private get access();
    private check;
    /** What is pinned is downloaded once and kept; what can move is downloaded once in each run. */
    private once;
}
