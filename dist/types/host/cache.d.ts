export declare function defaultCacheFolder(): string;
/** Renders and downloads by key. It never fails a scan: a damaged entry is a miss, a failed write is dropped. */
export declare class Cache {
    private readonly folder;
    private pruned;
    private constructor();
    /** Undefined for a folder inside the scanned tree, where a pull request could plant entries. */
    static open(folder: string, root: string): Cache | undefined;
    get(key: string): Buffer | undefined;
    set(key: string, content: Buffer): void;
    private prune;
}
