import type { Config } from '../config/config.js';
import type { ScanOptions } from '../config/options.js';
import { type Settings } from '../config/settings.js';
import { type Commit } from '../host/commit.js';
import { Fetcher } from '../host/fetcher.js';
import { Renderer } from '../host/renderer.js';
import type { ManifestReader } from '../sources/manifests/reader.js';
import type { Revision } from '../sources/source.js';
/** The programs and downloads of one command. They remember, so that identical work is done once. */
export interface Tools {
    renderer: Renderer;
    fetcher: Fetcher;
    /** By the kinds that they read. Both revisions share them, and so parse an unchanged file once. */
    readers: Map<string, ManifestReader>;
    remotes(): Promise<string[]>;
}
export type BaseRevision = Revision & Commit;
export interface ScanInput {
    settings: Settings;
    head: Revision;
    base?: BaseRevision;
    /** The configuration that decides the gate. */
    policy: Config;
    tools: Tools;
    notes: readonly string[];
}
export declare function openScan(options: ScanOptions): Promise<Readonly<ScanInput>>;
