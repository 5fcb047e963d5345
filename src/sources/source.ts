// The seam for ways to deploy. A source finds units among a tree's files, or makes them from release objects.

import type { SetAsideCode } from '../base/reasons.ts';
import type { Config } from '../config/config.ts';
import type { Settings } from '../config/settings.ts';
import type { GroupKind, RegisteredKind } from '../kube/kinds.ts';
import type { Tree } from '../tree/tree.ts';
import type { Found, Unit } from './unit.ts';

/** One version of the repository, with the configuration that it holds. */
export interface Revision {
  tree: Tree;
  config: Config;
  isBase: boolean;
}

/** What is cheap, or likely to claim others, goes first. Kustomizations add their depth, as outer ones claim inner ones. */
export const WAVES = { manifests: 0, kustomizations: 1, chartsOfReleases: 1000, charts: 1001, bases: 1002 };

/** A unit that stands alone, unless one of an earlier wave claims it. */
export interface Candidate {
  unit: Unit;
  wave: number;
}

export interface Search {
  revision: Revision;
  settings: Settings;
  /** The files that no earlier source has taken. */
  files: readonly string[];
  /** For a source whose files are neither YAML nor JSON. */
  isTaken(file: string): boolean;
}

/** Why a file that a source takes is no unit of its own. */
export interface FileUse {
  code: 'part-of-unit' | 'alias' | SetAsideCode;
  reason: string;
}

export interface Discovered {
  candidates: Candidate[];
  /** The files that later sources must leave alone. One that stands for a unit has no use. */
  taken: Map<string, FileUse | undefined>;
}

/** Makes the unit for one kind of release. Loaded on first use: most repositories have no release at all. */
export interface ReleaseKind extends GroupKind {
  load(): Promise<(release: Found) => Unit>;
}

export interface Source {
  discover?(search: Search): Discovered;
  releases?: readonly ReleaseKind[];
  /** The objects that its releases may refer to in this tree. */
  references?(tree: Tree): readonly RegisteredKind[];
}
