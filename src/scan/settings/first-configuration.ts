// Decides how a change is judged that brings the repository's first configuration.

import type { ClusterSettings, Config, FileSettings } from '../../config/config.ts';
import type { Commit } from '../../host/commit.ts';
import { normalizePath } from '../../tree/paths.ts';
import { type Entry, peekText, type Tree } from '../../tree/tree.ts';

/** What comes with adopting a tool, and deploys nothing. */
const COMPANION = /^\.github\/|^\.gitlab-ci\.yml$|^\.pre-commit-config\.yaml$|(?:^|\/)\.gitignore$|\.md$/;

/** The records of the cluster that the configuration names and the base lacks. They describe the base's cluster too. */
function addedRecords({ settings }: Config, base: Tree): string[] {
  const named = ({ state = [], running = [], admissionConfiguration = '' }: ClusterSettings): string[] => [
    ...state,
    ...running,
    admissionConfiguration,
  ];
  const files = [settings, ...(settings.clusters ?? [])].flatMap(named).filter(Boolean).map(normalizePath);
  return files.filter((file) => !base.entry(file));
}

/** The keys that say what is deployed and what the cluster holds. The others decide the gate. */
const FACTS = [
  'openshiftValues',
  'kustomizations',
  'dockerfiles',
  'mirrors',
  'argoClusters',
  'helmfile',
  'state',
  'running',
  'addons',
] as const satisfies (keyof FileSettings)[];

function factsOf(settings: FileSettings): FileSettings {
  const charts = settings.charts?.map(({ clusters: _, ...chart }) => chart);
  return { charts, ...Object.fromEntries(FACTS.map((key) => [key, settings[key]])) };
}

/**
 * The base as the new configuration describes it, so that what it had already is existing. A change that does more
 * than adopt podgate gets no waiver, exclusion or looser cluster from its own configuration.
 */
export function adopted(config: Config, head: Tree, commit: Commit): { config: Config; tree: Tree } {
  const records = addedRecords(config, commit.tree);
  // The workloads of a state file are judged like any others, so one that has some is more than a record.
  const state = [config.settings, ...(config.settings.clusters ?? [])]
    .flatMap((one) => one.state ?? [])
    .map(normalizePath);
  const isRecord = (file: string): boolean => !state.includes(file) || !/\bcontainers\b/.test(peekText(head, file));
  const own = [config.origin.locate([]).file, ...records.filter(isRecord)];
  const onlyAdopts = [...commit.changed].every((file) => own.includes(file) || COMPANION.test(file));
  const entries = records.flatMap((file): [string, Entry][] => {
    const entry = head.entry(file);
    return entry ? [[file, entry]] : [];
  });
  return {
    config: onlyAdopts ? config : { ...config, settings: factsOf(config.settings), isBorrowed: true },
    tree: commit.tree.overlay(new Map(entries)).listing(commit.tree.files()),
  };
}
