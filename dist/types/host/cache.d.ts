export declare function defaultCacheFolder(): string;
/** Renders and downloads by key. It never fails a scan: a damaged entry is a miss, a failed write is dropped. */
export declare class Cache {
    readonly folder: string;
    private pruned;
    private constructor();
    /** Undefined for a folder inside the scanned tree, where a pull request could plant entries. */
    static open(folder: string, root: string): Cache | undefined;
    /** The part for downloads that needed no login. It holds nothing secret, so it may leave the machine. */
    readonly shared: () => Cache;
    get(key: string): Buffer | undefined;
    set(key: string, content: Buffer): void;
    private prune;
}
