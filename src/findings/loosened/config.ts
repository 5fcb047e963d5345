import { isDeepStrictEqual } from 'node:util';
import type { Path } from '../../base/json.ts';
import { strictness } from '../../cluster/levels.ts';
import type { Config, FileSettings, NamedCluster } from '../../config/config.ts';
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

function* gateEdits(before: FileSettings, after: FileSettings): Iterable<Edit> {
  for (const [index, waiver] of (after.waivers ?? []).entries()) {
    const twins = (before.waivers ?? []).filter((old) => describeWaiver(old) === describeWaiver(waiver));
    if (twins.some(({ expires }) => !expires || (waiver.expires !== undefined && waiver.expires <= expires))) continue;
    yield [['waivers', index], `${twins.length > 0 ? 'extends the' : 'adds a'} waiver of ${describeWaiver(waiver)}`];
  }
  for (const [index, pattern] of (after.exclude ?? []).entries()) {
    if (!before.exclude?.includes(pattern)) yield [['exclude', index], `excludes ${pattern} from the scan`];
  }
  for (const key of ['failOn', 'unchecked', 'loosened'] as const) {
    const [order, fallback]: readonly [readonly string[], string] = RANKED[key];
    if (order.indexOf(after[key] ?? fallback) > order.indexOf(before[key] ?? fallback))
      yield [[key], `relaxes ${key} to ${after[key] ?? fallback}`];
  }
  if (after.variants === false && before.variants !== false) yield [['variants'], "stops judging charts' variants"];
  if (before.workloads?.some((old) => !after.workloads?.some((kept) => isDeepStrictEqual(old, kept))))
    yield [['workloads'], 'stops judging a custom resource'];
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

export function loosenedConfig(base: Config, head: Config): Loosening[] {
  return [...gateEdits(base.settings, head.settings)].map(([path, what]) => ({
    what,
    at: { origin: head.origin, path },
  }));
}
