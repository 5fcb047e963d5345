import type { Note, Place, Trace } from '../base/origin.ts';
import type { Fetcher } from '../host/fetcher.ts';
import type { Renderer } from '../host/renderer.ts';
import type { Manifest } from '../kube/manifest.ts';
import type { Tree } from '../tree/tree.ts';
import type { ManifestReader } from './manifests/reader.ts';

/** What charts can see of the cluster. */
export interface Capabilities {
  /** Such as `1.34.0`. */
  kubeVersion: string;
  /** Beyond those that helm has built in. */
  apiVersions: readonly string[];
}

export interface RenderContext {
  tree: Tree;
  renderer: Renderer;
  fetcher: Fetcher;
  reader: ManifestReader;
  capabilities: Capabilities;
  /** For objects and releases that name none. */
  namespace: string;
  /** The URLs of the repository's git remotes. */
  remotes(): Promise<string[]>;
}

/** Something that should have been judged and was not. */
export interface Problem extends Place {
  reason: string;
  related?: Note[];
}

export interface UnusedValue {
  /** The dotted path that the user wrote. */
  key: string;
  nearest: string | undefined;
  trace: Trace;
}

/** What rendering one unit yields. It is filled as the render goes, so that a failure keeps what came before. */
export class Output {
  manifests: Manifest[] = [];
  readonly problems: Problem[] = [];
  /** What was left out on purpose, and why. */
  readonly skipped: Problem[] = [];
  readonly assumptions: string[] = [];
  /** Values read from Secrets, which must not reach a report. */
  readonly secrets: string[] = [];
  /** Every repository file that was read. */
  readonly inputs = new Set<string>();
  /** The manifests, kustomizations and charts that this unit deploys, which therefore do not stand alone. */
  readonly claims = new Set<string>();
  /** Set when all that is left to render is Namespaces, which matter only if a workload lands in one. */
  postponed: { mayDefine(namespace: string): boolean; finish(): Promise<void> } | undefined;
  /** Worked out only for units that are judged. */
  unusedValues: () => UnusedValue[] = () => [];
}

export type UnitType = 'manifest' | 'chart' | 'kustomization' | 'release' | 'generated';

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
  /** The configuration names it, so it stands even if a release deploys the same chart. */
  configured?: boolean;
  /** For a release: the cluster that it names as its destination, if not its parent's. */
  site?: string;
  /** For a release: it waits for those that mostly yield further releases, as one of them may replace it. */
  isLeaf?: boolean;
  /** For a release: false while an object that it refers to may still come from another unit. */
  isReady?(): boolean;
  /** Throws `InputError` when the rest cannot be rendered. */
  render(context: RenderContext, output: Output): Promise<void>;
}
