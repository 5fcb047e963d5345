import { remember } from '../base/collections.ts';
import { MissingValueError } from '../base/errors.ts';
import { ADMISSION_KINDS } from '../cluster/admission-config.ts';
import { canRun } from '../cluster/cluster.ts';
import { GRANT_KINDS, NAMESPACE_KINDS } from '../cluster/definitions.ts';
import { POD_MAKING_TYPES, WorkloadTypes } from '../kube/workload.ts';
import type { Deployed } from '../sources/deployed.ts';
import { type Discovery, discover } from '../sources/discover.ts';
import { RELEASE_KINDS, SOURCE_KINDS } from '../sources/gitops/kinds.ts';
import { ManifestReader } from '../sources/manifests/reader.ts';
import { type QueueOptions, RenderQueue } from '../sources/queue.ts';
import type { RenderContext } from '../sources/unit.ts';
import { Tree } from '../tree/tree.ts';
import { BUNDLE_KINDS } from '../workloads/bundles.ts';
import { candidatesOf, exclusionsOf, WAVES } from './candidates.ts';
import type { Invocation, Side } from './invocation.ts';
import { isInScope, neededCandidates } from './scope.ts';
import type { Target } from './targets.ts';
import { reusingUntouched } from './untouched.ts';

/** One tree, rendered for one cluster. */
export interface Rendering {
  target: Target;
  side: Side;
  context: RenderContext;
  queueOptions: QueueOptions;
  types: WorkloadTypes;
  /** Every unit that is deployed to the cluster. */
  all: Deployed[];
  /** Those of them that PATH asks for. */
  units: Deployed[];
  discovery: Discovery;
  claimed: ReadonlyMap<string, Deployed>;
}

function workloadTypesOf({ policy, head }: Invocation): WorkloadTypes {
  // A kind that the change declares is judged at once: that can only find more.
  const declared = [head.config, policy].flatMap(({ settings }) => settings.workloads ?? []);
  return new WorkloadTypes(declared.map((type) => ({ ...type, template: type.template.split('.').filter(Boolean) })));
}

function grantsMatter({ targets }: Invocation): boolean {
  return targets.some(({ platform, settings }) =>
    (settings.engines ?? ['psp', 'scc']).some((engine) => engine !== 'psa' && canRun(engine, platform)),
  );
}

function readerOf(invocation: Invocation, types: WorkloadTypes, usesFlux: boolean): ManifestReader {
  const counted = [...POD_MAKING_TYPES].map((type) => type.slice(type.indexOf('/') + 1));
  const always = [
    ...types.kinds,
    ...counted,
    ...BUNDLE_KINDS,
    ...NAMESPACE_KINDS,
    ...ADMISSION_KINDS,
    ...RELEASE_KINDS,
    ...SOURCE_KINDS,
    'PodSecurityPolicy',
  ];
  const kinds = [...always, ...(grantsMatter(invocation) ? GRANT_KINDS : [])];
  const reader = remember(
    invocation.readers,
    kinds.join(),
    () => new ManifestReader(kinds, invocation.options.shortcuts, types.groups),
  );
  return usesFlux ? reader.withConfig() : reader;
}

/** Defaults that cannot render are deployed nowhere; if a variant supplies what they lack, the chart has been checked. */
function excuseDefaults(units: Deployed[]): void {
  const proven = new Set(units.filter((one) => one.variant && !one.parent && !one.failure).map(({ family }) => family));
  for (const { failure, family, variant, output } of units) {
    if (!(failure instanceof MissingValueError) || variant || !proven.has(family)) continue;
    output.skipped.push(
      ...output.problems
        .splice(0)
        .map((problem) => ({ ...problem, reason: `only its variants are judged: ${problem.reason}` })),
    );
  }
}

/** Builds the kustomizations that were put off, where one may define a namespace that a workload lands in. */
async function finishPostponed(all: Deployed[], types: WorkloadTypes): Promise<void> {
  const postponed = all.filter(({ output }) => output.postponed);
  if (postponed.length === 0) return;
  const inhabited = [
    ...new Set(
      all.flatMap(({ output, namespace }) =>
        output.manifests.flatMap((one) => (types.of(one) ? [one.namespace ?? namespace] : [])),
      ),
    ),
  ];
  await Promise.all(
    postponed.map((deployed) => {
      const { postponed: rest } = deployed.output;
      return rest && inhabited.some(rest.mayDefine) ? deployed.attempt(rest.finish) : undefined;
    }),
  );
}

/**
 * Renders one side for each cluster. Identical renders run once, whichever side or cluster asks.
 * @param head for the base: the head's renderings, which stand for every unit that the change leaves alone.
 */
export async function renderSide(
  invocation: Invocation,
  side: Side,
  targets = invocation.targets,
  head: Rendering[] = [],
): Promise<Rendering[]> {
  const { options, repository, paths } = invocation;
  // Outside a repository, piped manifests have nothing to do with whatever lies in the working folder.
  const tree = paths.length === 0 && !repository.isGit ? Tree.of([]) : side.tree;
  const isExcluded = exclusionsOf(invocation);
  const discovery = discover(tree, isExcluded);
  const types = workloadTypesOf(invocation);
  const reader = readerOf(invocation, types, discovery.usesFlux);
  const found = candidatesOf(invocation, { ...side, tree }, discovery);
  const candidates =
    options.shortcuts === false ? found : neededCandidates(found, tree, paths, grantsMatter(invocation));
  const queueOptions: QueueOptions = {
    patience: WAVES.chartsOfReleases,
    isExcluded: (unit) => isExcluded(unit.id) || isExcluded(unit.place().file),
    onRendered: options.onProgress && ((done, total) => options.onProgress?.({ stage: 'rendering', done, total })),
  };
  const renderings: Rendering[] = [];
  for (const target of targets) {
    const { platform, settings } = target;
    const capabilities = {
      kubeVersion: platform.kubeVersion,
      apiVersions: [...platform.apiVersions, ...(settings.apiVersions ?? [])],
    };
    const context = {
      tree,
      reader,
      capabilities,
      namespace: settings.namespace ?? platform.namespace,
      renderer: invocation.renderer,
      fetcher: invocation.fetcher,
      remotes: repository.remotes,
    };
    // Another cluster's units are rendered too, for what they claim; a plain chart claims nothing that matters here.
    const own = candidates.filter(({ unit, wave }) => wave !== WAVES.charts || target.receives(unit.place().file));
    const done = head.find((other) => other.target === target && other.context.reader === reader && reader.shortcuts);
    const { live, claimed } = await new RenderQueue(context, queueOptions).run(
      done ? reusingUntouched(invocation, own, done.all) : own,
    );
    const all = live.filter(({ top }) => target.receives(top.unit.place().file));
    excuseDefaults(all);
    await finishPostponed(all, types);
    renderings.push({
      target,
      side,
      context,
      queueOptions,
      types,
      all,
      units: all.filter((one) => isInScope(one, paths)),
      discovery,
      claimed,
    });
  }
  return renderings;
}
