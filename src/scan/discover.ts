// Decides which units a revision may hold, and which kinds of object matter in it.

import { possiblePlugins } from '../admission/engines.ts';
import { unique } from '../base/collections.ts';
import { tolerant } from '../base/errors.ts';
import { NAMESPACE_KINDS, PSP_KINDS } from '../cluster/definitions.ts';
import { forRevision, type Settings } from '../config/settings.ts';
import { SCRIPT_KINDS } from '../findings/hints/labelled-by-script.ts';
import { KindRegistry } from '../kube/kinds.ts';
import { fluxClusterOf } from '../sources/flux/index.ts';
import type { Candidate, FileUse, Revision } from '../sources/source.ts';
import { SOURCES, sourceKinds } from '../sources/sources.ts';
import { isDataFile } from '../tree/paths.ts';
import type { Tree } from '../tree/tree.ts';
import { PodSources } from '../workloads/pod-sources.ts';
import { kindsNamedByPolicies } from './admit/own-policies.ts';

export interface Discovery {
  revision: Revision;
  podSources: PodSources;
  kinds: KindRegistry;
  candidates: readonly Candidate[];
  /** Every YAML or JSON file, with its use if it is no unit of its own. */
  files: ReadonlyMap<string, FileUse | undefined>;
}

function kindsThatMatter(tree: Tree, podSources: PodSources, { targets, server }: Settings): KindRegistry {
  // A real server runs its plugins whichever engines are named.
  const plugins = unique(
    targets.flatMap(({ platform, settings }) => possiblePlugins(platform, server ? undefined : settings.engines)),
  );
  // A PSP is a finding even where it cannot run.
  const always = [...NAMESPACE_KINDS, ...PSP_KINDS, ...SCRIPT_KINDS];
  return new KindRegistry([
    ...always,
    ...plugins.flatMap(({ kinds }) => kinds),
    ...podSources.kinds,
    ...sourceKinds(tree),
    ...kindsNamedByPolicies(tree),
  ]);
}

function mayHoldObjects(tree: Tree, file: string, named: ReadonlySet<string>): boolean {
  const entry = tree.entry(file);
  if (entry?.type === 'unavailable' && entry.error.code === 'submodule') return true;
  // A link that leaves the tree is a problem to report, not a file to pass over.
  return (isDataFile(file) || named.has(file)) && (tolerant(() => tree.typeOf(file) === 'file') ?? true);
}

function withClusterId(tree: Tree, candidate: Candidate): Candidate {
  const clusterId = fluxClusterOf(tree, candidate.unit.place().file);
  return clusterId ? { ...candidate, unit: { ...candidate.unit, clusterId } } : candidate;
}

export function discover(revision: Revision, given: Settings): Readonly<Discovery> {
  const settings = forRevision(given, revision);
  const { tree } = revision;
  const present = tree.files().filter((file) => mayHoldObjects(tree, file, settings.named));
  const files = new Map<string, FileUse | undefined>();
  const isTaken = (file: string): boolean => files.has(file);
  const candidates = SOURCES.flatMap((source) => {
    const found = source.discover?.({ revision, settings, isTaken, files: present.filter((file) => !isTaken(file)) });
    for (const [file, use] of found?.taken ?? [])
      files.set(file, settings.isExcluded(file) ? { code: 'excluded', reason: 'excluded' } : use);
    return found?.candidates.map((candidate) => withClusterId(tree, candidate)) ?? [];
  });
  const podSources = new PodSources(settings.workloads);
  return Object.freeze({
    revision,
    podSources,
    kinds: kindsThatMatter(tree, podSources, settings),
    candidates,
    files,
  });
}
