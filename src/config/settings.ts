// Decides what a command does: flags over the configuration over the defaults, as one frozen value.

import { Blob } from '../tree/blob.ts';
import { type Matcher, pathMatcher } from '../tree/globs.ts';
import { underBoth } from './changed-targets.ts';
import type { FailOn, FileSettings, Waiver } from './config.ts';
import type { EvidentPlatform } from './evident-platform.ts';
import type { Flags, GeneratorCommand } from './flags.ts';
import type { ScanOptions } from './options.ts';
import { type Target, targetsOf } from './targets.ts';

/** A `--values` file. */
export interface ValuesFile {
  /** From the repository's root, or as typed if it is outside. */
  path: string;
  outside?: Blob;
}

/** What the options come to in this repository. */
export interface Locations {
  root: string;
  cwd: string;
  /** What is judged, from the root. Empty when only standard input is. */
  paths: readonly string[];
  /** The files among them, which are read whatever their extension. */
  named: ReadonlySet<string>;
  values: readonly ValuesFile[];
  /** What the repository makes evident, for want of a named cluster. */
  evident: EvidentPlatform | undefined;
}

export interface Settings extends Locations {
  targets: readonly Target[];
  /** No configured cluster was left out. */
  hasAllTargets: boolean;
  /** What both the base and the change exclude. */
  isExcluded: Matcher;
  /** What a change stops excluding is still left out of the base, so its findings are new. */
  isExcludedAtBase: Matcher;
  set: readonly string[];
  stdin: Blob | undefined;
  generators: readonly GeneratorCommand[];
  variants: boolean;
  features: NonNullable<FileSettings['features']>;
  workloads: NonNullable<FileSettings['workloads']>;
  waivers: readonly Waiver[];
  failOn: FailOn;
  unchecked: 'error' | 'warning';
  loosened: 'error' | 'warning';
  /** For how many refused workloads fixes are sought. */
  fixes: number;
  fetch: { enabled: boolean; hosts: readonly string[] };
  images: boolean;
  server: boolean;
  changedOnly: boolean;
  timeoutSeconds: number | undefined;
  shortcuts: boolean;
  now: Date;
  onProgress: ScanOptions['onProgress'];
}

const DEFAULT_FIXES = 100;

export function exclusionsOf(options: ScanOptions, policy: FileSettings): Matcher {
  return pathMatcher([...(policy.exclude ?? []), ...(options.exclude ?? [])]);
}

/** @param policy the configuration that decides the gate: the base's, so that a change cannot excuse itself. */
export function resolveSettings(
  options: ScanOptions,
  flags: Flags,
  locations: Locations,
  policy: FileSettings,
  head: FileSettings,
  isFirstConfiguration = false,
): Readonly<Settings> {
  const { evident } = locations;
  const targetsIn = (settings: FileSettings): Target[] =>
    targetsOf({ cluster: evident?.cluster, ...settings }, flags).map((target) =>
      evident && !settings.cluster && !settings.clusters ? { ...target, isInferred: true } : target,
    );
  const targets = targetsIn(policy);
  // A name that --cluster gives may be one that the change drops.
  const names = ({ clusters = [] }: FileSettings): string[] => clusters.map(({ name }) => name);
  const isDropped = flags.clusters.some((name) => names(policy).includes(name) && !names(head).includes(name));
  const isExcludedAtBase = exclusionsOf(options, policy);
  const isExcludedAtHead = exclusionsOf(options, head);
  const dropsExclusion = policy.exclude?.some((pattern) => !head.exclude?.includes(pattern));
  const fixes = (options.fixes ?? true) === true ? (policy.fixes ?? DEFAULT_FIXES) : options.fixes;
  return Object.freeze({
    ...locations,
    targets: head === policy || isDropped ? targets : underBoth(targets, targetsIn(head), isFirstConfiguration),
    hasAllTargets: !policy.clusters?.some(({ name }) => flags.clusters.includes(name)),
    isExcluded: dropsExclusion ? (file) => isExcludedAtBase(file) && isExcludedAtHead(file) : isExcludedAtBase,
    isExcludedAtBase,
    set: options.set ?? [],
    stdin: options.stdin === undefined ? undefined : new Blob(Buffer.from(options.stdin)),
    generators: flags.generators,
    variants: options.variants ?? policy.variants ?? true,
    features:
      options.variants === false ? 'ignore' : (policy.features ?? (policy.variants === false ? 'ignore' : 'warning')),
    // A kind that the change declares is judged at once: that can only find more.
    workloads: [head, policy].flatMap(({ workloads = [] }) => workloads),
    waivers: policy.waivers ?? [],
    failOn: flags.failOn ?? policy.failOn ?? 'error',
    unchecked: flags.unchecked ?? policy.unchecked ?? 'error',
    loosened: policy.loosened ?? 'warning',
    fixes: fixes === true ? Infinity : Number(fixes),
    fetch: { enabled: options.fetch === true, hosts: policy.fetch?.hosts ?? [] },
    images: options.images === true,
    server: options.server === true,
    changedOnly: options.changedOnly === true,
    timeoutSeconds: options.timeoutSeconds,
    shortcuts: options.shortcuts ?? true,
    now: options.now ?? new Date(),
    onProgress: options.onProgress,
  });
}

export function forRevision(settings: Settings, { isBase }: { isBase: boolean }): Settings {
  return isBase ? { ...settings, isExcluded: settings.isExcludedAtBase } : settings;
}
