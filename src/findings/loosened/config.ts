// Decides which edits of the configuration relax the gate.

import { isDeepStrictEqual } from 'node:util';
import { groupBy, unique, uniqueBy } from '../../base/collections.ts';
import type { Path } from '../../base/json.ts';
import { withoutCredentials } from '../../base/url.ts';
import { listed } from '../../base/words.ts';
import { strictness } from '../../cluster/levels.ts';
import type { ChartSettings, ClusterSettings, Config, FileSettings, NamedCluster } from '../../config/config.ts';
import { typeOf } from '../../kube/manifest.ts';
import { normalizePath } from '../../tree/paths.ts';
import { MODELS } from '../../workloads/operators/models.ts';
import { describeWaiver } from '../waivers.ts';
import type { Loosening } from './loosening.ts';

type Edit = [path: Path, what: string];

/** Keys that cannot be ranked: any new value may let in what the old one refused. */
const UNRANKED = [
  'cluster',
  'namespace',
  'admissionConfiguration',
  'podSecurity',
  'creator',
  'apiVersions',
  'paths',
] as const;
/** From strict to lenient, with the default. */
const RANKED = {
  failOn: [['warning', 'error', 'never'], 'error'],
  unchecked: [['error', 'warning'], 'error'],
  loosened: [['error', 'warning'], 'warning'],
  features: [['error', 'warning', 'ignore'], 'warning'],
} as const;

function* clusterEdits(before: Partial<NamedCluster>, after: Partial<NamedCluster>, base: Path): Iterable<Edit> {
  for (const key of UNRANKED) {
    if (!isDeepStrictEqual(before[key], after[key]))
      yield [[...base, key], `edits ${key}, which decides what is refused`];
  }
  const lowered =
    before.level !== after.level &&
    after.level !== 'restricted' &&
    (!before.level || !after.level || strictness(after.level) < strictness(before.level));
  if (lowered)
    yield [[...base, 'level'], `moves level from ${before.level ?? 'the default'} to ${after.level ?? 'the default'}`];
  const dropsEngine = before.engines
    ? before.engines.some((engine) => !after.engines?.includes(engine))
    : after.engines !== undefined;
  if (dropsEngine) yield [[...base, 'engines'], 'alters which engines run'];
}

/** The files that a cluster no longer names, and the add-ons that it describes differently. */
function* stateEdits(
  before: ClusterSettings,
  after: ClusterSettings,
  pathOf: (key: 'running' | 'addons') => Path,
): Iterable<Edit> {
  const kept = (after.running ?? []).map(normalizePath);
  for (const file of before.running ?? [])
    if (!kept.includes(normalizePath(file))) yield [pathOf('running'), `stops judging the running pods in ${file}`];
  // A setting that is added may admit a pod, and one that is removed makes an error a warning.
  for (const name of unique([...Object.keys(before.addons ?? {}), ...Object.keys(after.addons ?? {})]))
    if (!isDeepStrictEqual(before.addons?.[name], after.addons?.[name]))
      yield [[...pathOf('addons'), name], `edits addons.${name}, which decides the pods that are predicted`];
}

/** A named cluster inherits these keys, so one that gains its own may lose what it had. */
function* allStateEdits(before: FileSettings, after: FileSettings): Iterable<Edit> {
  yield* stateEdits(before, after, (key) => [key]);
  for (const [index, cluster] of (after.clusters ?? []).entries()) {
    const old = before.clusters?.find(({ name }) => name === cluster.name);
    if (old)
      yield* stateEdits({ ...before, ...old }, { ...after, ...cluster }, (key) =>
        cluster[key] ? ['clusters', index, key] : [key],
      );
  }
}

/** The edits that take releases, environments or images out of what is judged. */
function* deploymentEdits(before: FileSettings, after: FileSettings): Iterable<Edit> {
  const lost = <T>(old: T[] = [], next: T[] = []): T[] =>
    old.filter((one) => !next.some((other) => isDeepStrictEqual(one, other)));
  for (const [index, { path, release, namespace, clusters }] of (after.charts ?? []).entries()) {
    const ofChart = ({ charts = [] }: FileSettings): ChartSettings[] =>
      charts.filter(
        (one) =>
          normalizePath(one.path) === normalizePath(path) && one.release === release && one.namespace === namespace,
      );
    const all = (before.clusters ?? []).map(({ name }) => name);
    const reached = (entries: ChartSettings[]): string[] =>
      entries.length > 0 ? entries.flatMap((one) => one.clusters ?? all) : all;
    const left = clusters ? unique(lost(reached(ofChart(before)), reached(ofChart(after)))) : [];
    if (left.length > 0) yield [['charts', index, 'clusters'], `stops judging ${path} on ${listed(left)}`];
  }
  for (const path of lost(before.kustomizations?.map(normalizePath), after.kustomizations?.map(normalizePath)))
    yield [['kustomizations'], `stops judging ${path} as it is`];
  // A URL that is added makes this tree stand in for another repository; one that is dropped leaves its releases unchecked.
  for (const [index, url] of (after.mirrors ?? []).entries())
    if (!before.mirrors?.includes(url))
      // These words are also the finding's fingerprint, which must not depend on a password.
      yield [['mirrors', index], `takes ${withoutCredentials(url)} for this repository`];
  if (lost(before.mirrors, after.mirrors).length > 0)
    yield [['mirrors'], 'drops a mirror, whose releases are no longer rendered from this repository'];
  for (const { name } of lost(before.argoClusters, after.argoClusters))
    yield [
      ['argoClusters'],
      `edits or drops Argo CD's cluster "${name}", which decides the Applications that are generated`,
    ];
  const environments = after.helmfile?.environments;
  if (environments && (!before.helmfile?.environments || lost(before.helmfile.environments, environments).length > 0))
    yield [['helmfile', 'environments'], 'narrows the helmfile environments that are judged'];
  // An entry that is added may take the place of a Dockerfile that was found.
  for (const image of unique(
    [...lost(before.dockerfiles, after.dockerfiles), ...lost(after.dockerfiles, before.dockerfiles)].map(
      (one) => one.image,
    ),
  ))
    yield [['dockerfiles'], `alters which Dockerfile builds ${image}`];
}

function* workloadEdits(
  { workloads: before = [] }: FileSettings,
  { workloads: after = [] }: FileSettings,
): Iterable<Edit> {
  const templates = (entries: typeof before): string[] =>
    entries.flatMap((one) => [one.template].flat().map((path) => [typeOf(one), path, one.controller].join()));
  const kept = templates(after);
  if (templates(before).some((old) => !kept.includes(old))) yield [['workloads'], 'stops judging a custom resource'];
  for (const [index, one] of after.entries()) {
    const isModelled = MODELS.some(({ group, kinds }) => group === one.group && kinds.includes(one.kind));
    if (isModelled && !before.some((old) => typeOf(old) === typeOf(one)))
      yield [['workloads', index], `replaces podgate's model of ${one.kind}.${one.group}`];
  }
}

function* gateEdits(before: FileSettings, after: FileSettings): Iterable<Edit> {
  const oldWaivers = groupBy(before.waivers ?? [], describeWaiver);
  for (const [index, waiver] of (after.waivers ?? []).entries()) {
    const counterparts = oldWaivers.get(describeWaiver(waiver)) ?? [];
    if (counterparts.some(({ expires }) => !expires || (waiver.expires !== undefined && waiver.expires <= expires)))
      continue;
    yield [
      ['waivers', index],
      `${counterparts.length > 0 ? 'extends the' : 'adds a'} waiver of ${describeWaiver(waiver)}`,
    ];
  }
  for (const [index, pattern] of (after.exclude ?? []).entries()) {
    if (!before.exclude?.includes(pattern)) yield [['exclude', index], `excludes ${pattern} from the scan`];
  }
  for (const key of ['failOn', 'unchecked', 'loosened', 'features'] as const) {
    const [order, fallback]: readonly [readonly string[], string] = RANKED[key];
    if (order.indexOf(after[key] ?? fallback) > order.indexOf(before[key] ?? fallback))
      yield [[key], `relaxes ${key} to ${after[key] ?? fallback}`];
  }
  if (after.variants === false && before.variants !== false) yield [['variants'], "stops judging charts' variants"];
  yield* workloadEdits(before, after);
  const oldHosts = before.fetch?.hosts ?? [];
  const hosts = after.fetch?.hosts ?? [];
  if (hosts.some((host) => !oldHosts.includes(host)) || (oldHosts.length > 0 && hosts.length === 0))
    yield [['fetch', 'hosts'], 'widens the hosts that --fetch may contact'];
  yield* clusterEdits(before, after, []);
  for (const old of before.clusters ?? []) {
    const index = after.clusters?.findIndex(({ name }) => name === old.name) ?? -1;
    const kept = after.clusters?.[index];
    yield* kept
      ? clusterEdits(old, kept, ['clusters', index])
      : [[['clusters'], `drops cluster "${old.name}"`] satisfies Edit];
  }
  if (!before.clusters?.length && after.clusters?.length) yield [['clusters'], 'replaces the cluster with named ones'];
}

/** With a first configuration both sides are judged on these, so no comparison shows what they let in. */
function* firstEdits(after: FileSettings): Iterable<Edit> {
  for (const key of ['state', 'charts'] as const)
    if (after[key]?.length) yield [[key], `adds ${key}, which decides what is refused, along with other changes`];
}

export function loosenedConfig(base: Config, head: Config): Loosening[] {
  const before = base.isBorrowed ? {} : base.settings;
  const edits = [
    ...[gateEdits, allStateEdits, deploymentEdits].flatMap((find) => [...find(before, head.settings)]),
    ...(base.isBorrowed ? firstEdits(head.settings) : []),
  ];
  return uniqueBy(edits, ([path, what]) => `${path}\0${what}`).map(([path, what]) => ({
    what,
    at: { origin: head.origin, path },
  }));
}
