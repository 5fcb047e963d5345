import type { Json } from '../base/json.js';
import type { Place, Trace } from '../base/origin.js';
import type { Config } from '../config/config.js';
import type { Fetcher } from '../host/fetcher.js';
import type { Renderer } from '../host/renderer.js';
import type { Manifest } from '../kube/manifest.js';
import type { Tree } from '../tree/tree.js';
import type { ManifestReader } from './manifests/reader.js';
import type { Problem, SetAside } from './problem.js';
/** What charts can see of the cluster. */
export interface Capabilities {
    /** Such as `1.34.0`. */
    kubeVersion: string;
    /** The group versions that it serves, and their kinds. */
    apiVersions: readonly string[];
    /** The deployer installs and upgrades. One that only runs `helm template` adds the versions that helm has built in. */
    installs?: boolean;
}
/** An object of some other unit, with the namespace that it lands in. */
export interface Found {
    manifest: Manifest;
    namespace: string;
}
/** Finds the objects that a release refers to, wherever in the repository they are deployed from. */
export interface Catalog {
    find(kind: string, namespace: string, name: string): Found | undefined;
    /** Those that pass the test, the closest first and one of each name. */
    matching(kind: string, test: (object: Found) => boolean): Found[];
    /** The same, for a search that every release makes. `keysOf` must be one function for all of them. */
    withKey(kind: string, keysOf: (object: Found) => string[], key: string): Found[];
}
/** A cluster other than the one that a release's controller runs on. */
export interface Destination {
    clusterId: string;
    /** For the release's id. */
    name?: string;
}
export interface RenderContext {
    tree: Tree;
    /** The revision's own configuration. */
    config: Config;
    renderer: Pick<Renderer, 'find' | 'render'>;
    fetcher: Fetcher;
    reader: ManifestReader;
    capabilities: Capabilities;
    /** For objects and releases that name none. */
    namespace: string;
    /** The URLs of the repository's git remotes. */
    remotes(): Promise<string[]>;
    catalog: Catalog;
    /** The unit that an object asks a controller to deploy, if it is a release. */
    releaseOf(object: Found): Promise<Unit> | undefined;
}
export interface UnusedValue {
    /** The dotted path that the user wrote. */
    key: string;
    nearest: string | undefined;
    trace: Trace;
}
export interface BuiltBase {
    folder: string;
    objects: readonly Manifest[];
}
/** What rendering one unit yields. It is frozen. */
/** A chart that is not written in the repository. */
export interface RemoteChart {
    name: string;
    version: string;
    /** The line that picks the version. */
    line(): Place;
}
export interface RenderOutput {
    readonly objects: readonly Manifest[];
    readonly problems: readonly Problem[];
    /** What stopped the render, if anything did. It is among the problems too. */
    readonly failure?: Problem;
    readonly setAside: readonly SetAside[];
    readonly assumptions: readonly string[];
    /** Those that many units make alike: a sentence with `%s`, and what this unit puts there. */
    readonly commonAssumptions?: readonly {
        sentence: string;
        subject: string;
    }[];
    /** Outermost first. */
    readonly charts?: readonly RemoteChart[];
    /** Values read from Secrets, which must not reach a report. */
    readonly secrets: readonly string[];
    /** Every repository file that was read. */
    readonly inputs: ReadonlySet<string>;
    /** The manifests, kustomizations and charts that this unit deploys, which therefore do not stand alone. */
    readonly claims: ReadonlySet<string>;
    /** The releases among its objects. */
    readonly next: readonly Unit[];
    readonly destination?: Destination;
    /** For a plain manifest: see `RenderedUnit.unlistedBy`. */
    readonly unlistedBy?: string;
    /** For an overlay that may loosen a Namespace: what its bases come to when they are built alone. */
    readonly bases?: readonly BuiltBase[];
    /** Worked out only for units that are judged. */
    unusedValues(): UnusedValue[];
}
/** Of a unit that renders nothing. */
export declare const EMPTY_OUTPUT: RenderOutput;
export type UnitType = 'manifest' | 'chart' | 'kustomization' | 'release' | 'generated' | 'running';
/** One thing that gets deployed. */
export interface Unit {
    id: string;
    type: UnitType;
    /** The line that stands for the whole unit. */
    place(): Place;
    /** For its objects that name none. */
    namespace?: string;
    /** Units of one family are alternatives, such as a chart's variants: none sees another's objects. */
    family?: string;
    /** A trial configuration: no other unit sees its objects. */
    variant?: boolean;
    /** The user names it, so it stands even if another unit deploys the same files. */
    configured?: boolean;
    /** The user gave its very file as a PATH. */
    isNamed?: boolean;
    /** The cluster that it goes to, where a repository deploys to several. A release has its parent's by default. */
    clusterId?: string;
    /** What it asks for that is in none of its files, such as a release's spec. */
    request?: Json;
    /** For a release: it waits for those that mostly yield further releases, as one of them may replace it. */
    isLeaf?: boolean;
    /** For a release: false while an object that it refers to may still come from another unit. */
    isReady?(catalog: Catalog): boolean;
    /** Never throws: what goes wrong is among the problems. */
    render(context: RenderContext): Promise<RenderOutput>;
}
