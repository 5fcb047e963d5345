import type { Settings } from '../config/settings.js';
import { KindRegistry } from '../kube/kinds.js';
import type { Candidate, FileUse, Revision } from '../sources/source.js';
import { PodSources } from '../workloads/pod-sources.js';
export interface Discovery {
    revision: Revision;
    podSources: PodSources;
    kinds: KindRegistry;
    candidates: readonly Candidate[];
    /** Every YAML or JSON file, with its use if it is no unit of its own. */
    files: ReadonlyMap<string, FileUse | undefined>;
}
export declare function discover(revision: Revision, settings: Settings): Readonly<Discovery>;
