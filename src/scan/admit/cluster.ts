// Decides what a cluster holds and runs: its Namespaces, policies and grants, its engines, and its PSA defaults.

import { canRun, defaultEngines } from '../../admission/engines.ts';
import { INJECTORS, optInsOf } from '../../admission/injectors/injectors.ts';
import { PLUGINS } from '../../admission/plugins.ts';
import { isAmong, isOfPolicyEngine, KYVERNO_CONFIG_KIND } from '../../admission/policy-engines/kinds.ts';
import { lazy, remember, unique } from '../../base/collections.ts';
import { asUsage, tolerant, UsageError } from '../../base/errors.ts';
import type { Path } from '../../base/json.ts';
import { within } from '../../base/origin.ts';
import { configuredSettings } from '../../cluster/addons/configured.ts';
import { AddonReader, type Provenance } from '../../cluster/addons/reader.ts';
import { type Cluster, ORDINARY_USER } from '../../cluster/cluster.ts';
import { type Definition, define, hasOwnDefinition } from '../../cluster/definitions.ts';
import type { ClusterSettings, FileSettings } from '../../config/config.ts';
import type { Target } from '../../config/targets.ts';
import { kyvernoRunner } from '../../host/kyverno.ts';
import type { Manifest } from '../../kube/manifest.ts';
import type { RenderedUnit } from '../../sources/rendered-unit.ts';
import { normalizePath } from '../../tree/paths.ts';
import type { Tree } from '../../tree/tree.ts';
import { fieldIn } from '../../workloads/fields/field.ts';
import { MODELS, OPERATORS } from '../../workloads/operators/models.ts';
import { redact } from '../redact/redact.ts';
import type { Rendering } from '../render/render.ts';
import { readNamed } from './named-files.ts';
import { deploysPolicies, parameterKinds } from './own-policies.ts';
import { psaConfigOf } from './psa-config.ts';
import { shippedDefinitions } from './shipped.ts';

export const addonReader = lazy(
  () =>
    new AddonReader(unique([...OPERATORS, ...INJECTORS.map(({ addon }) => addon)]), [
      ...[...MODELS, ...INJECTORS].flatMap(({ reads = [] }) => reads),
      ...PLUGINS.flatMap(({ kinds }) => kinds).filter((kind) => kind.role === 'policy' && !hasOwnDefinition(kind)),
      KYVERNO_CONFIG_KIND,
    ]),
);

function defineAll(objects: readonly Manifest[], namespace: string, provenance: Provenance): Definition[] {
  return [
    ...objects.flatMap(
      (manifest) => define(manifest, namespace, provenance.definedIn, provenance.owner, optInsOf) ?? [],
    ),
    ...addonReader().definitionsOf(objects, namespace, provenance),
  ];
}

/** @param tree tells a library of policies by its files. */
export function definitionsOf(units: readonly RenderedUnit[], tree?: Tree): Definition[] {
  return units.flatMap((owner) =>
    defineAll(owner.output.objects, owner.namespace, { definedIn: 'repository', owner }).filter(
      ({ manifest }) => !isOfPolicyEngine(manifest) || deploysPolicies(owner, tree),
    ),
  );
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
  const units = all.filter(({ id }) => !stateFiles.has(id));
  const definitions = [
    ...shippedDefinitions(rendering, files),
    ...stored,
    ...configuredAddons(rendering),
    ...definitionsOf(units, context.tree),
  ];
  const kinds = parameterKinds(definitions);
  if (kinds.length === 0) return definitions;
  const parameters = new AddonReader([], kinds);
  const only = (given: readonly Manifest[]): Manifest[] => given.filter((one) => isAmong(kinds, one));
  return [
    ...definitions,
    ...parameters.definitionsOf(only(objects), context.namespace, { definedIn: 'snapshot', owner: undefined }),
    ...units
      .filter((unit) => deploysPolicies(unit))
      .flatMap((owner) =>
        parameters.definitionsOf(only(owner.output.objects), owner.namespace, { definedIn: 'repository', owner }),
      ),
  ];
}

/** One for each scan, so that base and head share Kyverno's answers. */
const runners = new WeakMap<object, Cluster['kyverno']>();

function kyvernoFor({ context, target }: Rendering): Cluster['kyverno'] {
  const runner = remember(runners, context.renderer, kyvernoRunner);
  if (!runner && target.settings.engines)
    throw new UsageError(
      "engines names kyverno, but Kyverno's CLI is not on PATH; install it, or leave that engine out",
    );
  return runner;
}

/** @param known the definitions of base and head alike, so that both run the same engines. */
export function clusterOf(
  rendering: Rendering,
  known: readonly Definition[],
): { cluster: Cluster; assumptions: string[] } {
  const { name, label = name, platform, settings } = rendering.target;
  const assumptions = [...platform.assumptions];
  const engines = settings.engines?.filter((engine) => canRun(engine, platform)) ?? defaultEngines(platform, known);
  if (engines.length === 0) {
    const [problem] = rendering.all.flatMap(({ output }) => output.problems);
    const advice = problem
      ? `It may be in what could not be read: ${problem.file}:${problem.line}: ${redact(problem.reason, [rendering])}`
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
  const psa = psaConfigOf(rendering, assumptions);
  const kyverno = engines.includes('kyverno') ? kyvernoFor(rendering) : undefined;
  return { cluster: { name: label, configuredName: name, platform, engines, psa, creator, kyverno }, assumptions };
}
