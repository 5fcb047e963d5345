import type { ImageReference } from '../images/reference.js';
import { Blob } from '../tree/blob.js';
import { Tree } from '../tree/tree.js';
import type { Cache } from './cache.js';
import type { ArtifactReference, ChartReference, GitReference, ModuleReference } from './download/access.js';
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
    private readonly access;
    constructor(policy: FetchPolicy, cache: Cache | undefined);
    /** Something was wanted from elsewhere, whether or not it could be had. */
    get wasAsked(): boolean;
    /** A packaged chart. */
    chart(reference: ChartReference): Promise<Blob>;
    git(reference: GitReference): Promise<Tree>;
    /** A submodule that cannot be had fails only what reads it. */
    private commit;
    /** A layer of an OCI artifact, as a .tgz. */
    artifact(reference: ArtifactReference): Promise<Blob>;
    /** The objects of an instance. They may hold its secrets, so they are not kept. */
    timoniBuild(reference: ModuleReference): Promise<Blob>;
    file(url: string): Promise<Blob>;
    /** The user that an image runs as. Only `--images` leads here, and it needs no `--fetch`. */
    imageUser(image: ImageReference): Promise<string>;
    private check;
    /** What is pinned is downloaded once and kept; what can move is downloaded once in each run. */
    private once;
}
