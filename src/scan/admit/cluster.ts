// Decides what a cluster holds and runs: its Namespaces, policies and grants, its engines, and its PSA defaults.

import { canRun, defaultEngines } from '../../admission/engines.ts';
import { INJECTORS } from '../../admission/injectors/injectors.ts';
import { PLUGINS } from '../../admission/plugins.ts';
import { lazy, minBy, unique, uniqueBy } from '../../base/collections.ts';
import { asUsage, tolerant, UsageError } from '../../base/errors.ts';
import type { Path } from '../../base/json.ts';
import { within } from '../../base/origin.ts';
import { configuredSettings } from '../../cluster/addons/configured.ts';
import { AddonReader, type Provenance } from '../../cluster/addons/reader.ts';
import { pluginFile, readAdmissionConfig } from '../../cluster/admission-config.ts';
import { type Cluster, ORDINARY_USER } from '../../cluster/cluster.ts';
import { type Definition, define, defineUnwritten, hasOwnDefinition } from '../../cluster/definitions.ts';
import { type PsaConfig, strictness } from '../../cluster/levels.ts';
import type { ClusterSettings, FileSettings } from '../../config/config.ts';
import type { Target } from '../../config/targets.ts';
import type { Manifest } from '../../kube/manifest.ts';
import type { RenderedUnit } from '../../sources/rendered-unit.ts';
import { folderOf, joinPath, nameOf, normalizePath } from '../../tree/paths.ts';
import { fieldIn } from '../../workloads/fields/field.ts';
import { MODELS, OPERATORS } from '../../workloads/operators/models.ts';
import { fileHome } from '../../yaml/source.ts';
import type { Rendering } from '../render/render.ts';

/** The objects of a file that the configuration names. At the base it may not exist yet. */
export function readNamed({ discovery: { revision }, context }: Rendering, written: string, key: string): Manifest[] {
  const path = normalizePath(written);
  const blob = asUsage(() => revision.tree.read(path));
  if (!blob && !revision.isBase)
    throw new UsageError(`${key} names ${written}, which does not exist; paths start at the repository root`);
  const { manifests = [], problems = [] } = blob ? context.reader.read(fileHome(path), blob) : {};
  if (problems[0] && !revision.isBase)
    throw new UsageError(`${problems[0].file}:${problems[0].line}: ${problems[0].reason}`);
  return manifests;
}

const addonReader = lazy(
  () =>
    new AddonReader(unique([...OPERATORS, ...INJECTORS.map(({ addon }) => addon)]), [
      ...[...MODELS, ...INJECTORS].flatMap(({ reads = [] }) => reads),
      ...PLUGINS.flatMap(({ kinds }) => kinds).filter((kind) => kind.role === 'policy' && !hasOwnDefinition(kind)),
    ]),
);

function defineAll(objects: readonly Manifest[], namespace: string, provenance: Provenance): Definition[] {
  return [
    ...objects.flatMap((manifest) => define(manifest, namespace, provenance.definedIn, provenance.owner) ?? []),
    ...addonReader().definitionsOf(objects, namespace, provenance),
  ];
}

export function definitionsOf(units: readonly RenderedUnit[]): Definition[] {
  return units.flatMap((owner) => defineAll(owner.output.objects, owner.namespace, { definedIn: 'repository', owner }));
}

/** What a cluster holds comes from each revision's own configuration: the cluster's key, else the common one. */
export function ownSetting<K extends keyof ClusterSettings>(
  settings: FileSettings,
  { name }: Target,
  key: K,
): { value: ClusterSettings[K]; path: Path } {
  const index = settings.clusters?.findIndex((one) => one.name === name) ?? -1;
  const own = settings.clusters?.[index]?.[key];
  return own === undefined ? { value: settings[key], path: [key] } : { value: own, path: ['clusters', index, key] };
}

function configuredAddons({ target, discovery: { revision } }: Rendering): Definition[] {
  const { value, path } = ownSetting(revision.config.settings, target, 'addons');
  if (!value) return [];
  const read = (): Definition[] =>
    configuredSettings(fieldIn({ value, origin: within(revision.config.origin, ...path) }), addonReader().addons);
  // The change may be the one that mends the base's mistake.
  return revision.isBase ? (tolerant(read) ?? []) : asUsage(read);
}

/** What the platform ships, what the cluster holds, and what the repository deploys. */
export function gatherDefinitions(rendering: Rendering): Definition[] {
  const {
    target,
    discovery: { revision },
    all,
    context,
  } = rendering;
  const { settings } = revision.config;
  const files = ownSetting(settings, target, 'state').value ?? [];
  const objects = files.flatMap((file) => readNamed(rendering, file, 'state'));
  const stored = defineAll(objects, context.namespace, { definedIn: 'snapshot', owner: undefined });
  // A state file's workloads are still judged, but its policies count only where it is named.
  const stateFiles = new Set(
    [settings, ...(settings.clusters ?? [])].flatMap(({ state = [] }) => state.map(normalizePath)),
  );
  return [
    ...defineUnwritten(target.platform.objects),
    ...stored,
    ...configuredAddons(rendering),
    ...definitionsOf(all.filter(({ id }) => !stateFiles.has(id))),
  ];
}

function namedAdmissionConfig(rendering: Rendering, file: string): PsaConfig | undefined {
  const manifests = readNamed(rendering, file, 'admissionConfiguration');
  // The server's own path to a second file means nothing here, so it is looked for beside the first.
  const linked = manifests
    .flatMap((one) => pluginFile(one) ?? [])
    .flatMap((path) => readNamed(rendering, joinPath(folderOf(normalizePath(file)), nameOf(path)), file));
  const [config] = asUsage(() => [...manifests, ...linked].flatMap((one) => readAdmissionConfig(one) ?? []));
  if (!config && !rendering.discovery.revision.isBase)
    throw new UsageError(`${file} holds no PodSecurity configuration`);
  return config;
}

function foundAdmissionConfig({ all }: Rendering, assumptions: string[]): PsaConfig | undefined {
  const found = all.flatMap(({ output }) =>
    // A bad one is among its unit's problems.
    output.objects.flatMap((manifest) => tolerant(() => readAdmissionConfig(manifest)) ?? []),
  );
  const distinct = uniqueBy(found, ({ defaults, exemptions }) => JSON.stringify([defaults, exemptions]));
  const chosen = minBy(
    distinct,
    ({ defaults, exemptions }) => exemptions.namespaces.length - 1000 * strictness(defaults.enforce),
  );
  const file = chosen?.address?.origin.locate([]).file;
  if (file)
    assumptions.push(
      `The cluster is assumed to use ${file}${distinct.length > 1 ? ', the strictest of several' : ''}; admissionConfiguration names another.`,
    );
  return chosen;
}

function psaConfigOf(rendering: Rendering, assumptions: string[]): PsaConfig {
  const { platform, settings } = rendering.target;
  const { admissionConfiguration: file, podSecurity, level } = settings;
  const base =
    (file ? namedAdmissionConfig(rendering, file) : foundAdmissionConfig(rendering, assumptions)) ?? platform.psa;
  const more = podSecurity?.exemptions;
  const { namespaces, runtimeClasses, usernames } = base.exemptions;
  const enforce = level ?? podSecurity?.defaults?.enforce;
  return {
    ...base,
    defaults: { ...base.defaults, ...podSecurity?.defaults, ...(enforce && { enforce }) },
    exemptions: {
      namespaces: [...namespaces, ...(more?.namespaces ?? [])],
      runtimeClasses: [...runtimeClasses, ...(more?.runtimeClasses ?? [])],
      usernames: [...usernames, ...(more?.usernames ?? [])],
    },
    ...(enforce && {
      source: level ? 'the level asked for' : 'the configured default',
      address: undefined,
      forced: true,
    }),
  };
}

/** @param known the definitions of base and head alike, so that both run the same engines. */
export function clusterOf(
  rendering: Rendering,
  known: readonly Definition[],
): { cluster: Cluster; assumptions: string[] } {
  const { name, platform, settings } = rendering.target;
  const assumptions = [...platform.assumptions];
  const engines = settings.engines?.filter((engine) => canRun(engine, platform)) ?? defaultEngines(platform, known);
  if (engines.length === 0) {
    const [problem] = rendering.all.flatMap(({ output }) => output.problems);
    const advice = problem
      ? `It may be in what could not be read: ${problem.file}:${problem.line}: ${problem.reason}`
      : "Name the cluster's policies under state, or choose --engines";
    throw new UsageError(
      `no engine would run: ${platform.label} has no Pod Security Admission, and the scan holds no PodSecurityPolicy. ${advice}`,
    );
  }
  if (!settings.engines && engines.includes('psp') && !platform.runsPsp) {
    assumptions.push(
      'PSP admission is assumed to be on, since the scan holds a PodSecurityPolicy; --engines psa switches it off.',
    );
  }
  for (const engine of settings.engines?.filter((one) => !engines.includes(one)) ?? [])
    assumptions.push(`${platform.label} has no ${engine.toUpperCase()}, so that engine does not run.`);
  const { user = '', groups = [] } = settings.creator ?? {};
  const creator = { user, groups: [...ORDINARY_USER.groups, ...groups] };
  return { cluster: { name, platform, engines, psa: psaConfigOf(rendering, assumptions), creator }, assumptions };
}
