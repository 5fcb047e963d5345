import { Judge } from '../admission/judge.ts';
import { sortedUnique } from '../base/collections.ts';
import { listed, plural } from '../base/words.ts';
import type { Cluster } from '../cluster/cluster.ts';
import type { Definition } from '../cluster/definitions.ts';
import { ClusterState } from '../cluster/state.ts';
import type { Assessment, Judged } from '../findings/draft.ts';
import type { WorkloadTypes } from '../kube/workload.ts';
import type { Deployed } from '../sources/deployed.ts';
import { clusterOf, gatherDefinitions } from './cluster.ts';
import type { Invocation } from './invocation.ts';
import type { Rendering } from './render.ts';
import { namedWithoutSecrets } from './secrets.ts';

/** One tree on one cluster: rendered and judged. */
export interface Survey extends Assessment, Rendering {
  assumptions: string[];
}

export function judgeUnits(units: readonly Deployed[], types: WorkloadTypes, judge: Judge): Judged[] {
  return units.flatMap((deployed) =>
    deployed.output.manifests.flatMap((manifest) => {
      const type = types.of(manifest);
      if (!type) return [];
      const namespace = manifest.namespace ?? deployed.namespace;
      const workload = { manifest: namedWithoutSecrets(manifest, deployed), type, namespace };
      return [{ workload, deployed, ruling: judge.judge(workload, deployed) }];
    }),
  );
}

function namespacesWhere(judged: Judged[], test: (one: Judged) => boolean): string | undefined {
  const names = sortedUnique(judged.filter(test).map(({ workload }) => workload.namespace));
  return names.length > 0 ? `${plural(names.length, 'namespace')} ${listed(names)}` : undefined;
}

/** What the verdicts rest on without the scan showing it. */
function assumptionsOf({ judged, judge: { cluster }, units, all, context }: Omit<Survey, 'assumptions'>): string[] {
  const { psa, platform } = cluster;
  const level = psa.defaults.enforce ?? 'privileged';
  const unlabelled = namespacesWhere(judged, ({ ruling }) =>
    Boolean(ruling.results.psa?.reason.startsWith(psa.source)),
  );
  const rangeless = namespacesWhere(
    judged,
    ({ ruling: { results, context } }) =>
      Boolean(results.scc && !results.scc.reason) && !context.namespace.allocation.uids,
  );
  const bypassed = namespacesWhere(judged, ({ ruling }) => Boolean(ruling.results.scc?.reason?.includes('namespace')));
  const isPlaced = judged.some(
    ({ workload }) => !workload.manifest.namespace && workload.namespace === context.namespace,
  );
  const inScope = new Set(units);
  const unseen = all.filter((one) => !inScope.has(one) && one.output.problems.length > 0).map(({ id }) => id);
  const advice = psa.forced ? '' : ' Use --level or a state file to say otherwise.';
  return [
    unlabelled &&
      (level !== 'privileged' || !platform.openshift) &&
      `With no enforce label in the scan, ${unlabelled} got level ${level}, ${psa.source}.${advice}`,
    isPlaced && `Objects that name no namespace are judged in "${context.namespace}"; --namespace changes that.`,
    rangeless &&
      `The id range of ${rangeless} is not known, so no fixed id is taken to lie in it; podgate snapshot records it.`,
    bypassed && `SCC admission skips ${bypassed}.`,
    unseen.length > 0 &&
      `Outside the paths given, ${listed(unseen)} could not be read, and may hold Namespaces or policies.`,
    ...units.flatMap(({ output }) => output.assumptions),
  ].filter((text) => typeof text === 'string');
}

/** Most changes leave policy alone, and then one judge serves both sides and rules on each pod once. */
function knowsTheSame({ cluster, state }: Judge, other: Cluster, definitions: Definition[]): boolean {
  const identity = ({ manifest, key, definedIn, owner }: Definition): unknown[] => [
    manifest.value,
    key,
    definedIn,
    owner?.id,
    owner?.root,
    owner?.site,
  ];
  const own = state.definitions.flatMap(identity);
  const given = definitions.flatMap(identity);
  const settings = ({ psa: { defaults, exemptions, source } }: Cluster): string =>
    JSON.stringify([defaults, exemptions, source]);
  return (
    settings(cluster) === settings(other) &&
    own.length === given.length &&
    own.every((part, index) => part === given[index])
  );
}

/** Judges several sides of one cluster by the same engines. */
export function assess(invocation: Invocation, sides: Rendering[]): Survey[] {
  const gathered = sides.map((rendering) => ({ rendering, definitions: gatherDefinitions(rendering) }));
  const knowsPsp = gathered.some(({ definitions }) =>
    definitions.some(({ type, definedIn, owner }) => type === 'psp' && definedIn !== 'platform' && !owner?.variant),
  );
  let previous: Judge | undefined;
  return gathered.map(({ rendering, definitions }) => {
    const { cluster, assumptions } = clusterOf(rendering, knowsPsp);
    const { shortcuts = true } = invocation.options;
    const judge =
      shortcuts && previous && knowsTheSame(previous, cluster, definitions)
        ? previous
        : new Judge(cluster, new ClusterState(definitions), shortcuts);
    previous = judge;
    const survey = { ...rendering, judge, judged: judgeUnits(rendering.units, rendering.types, judge) };
    return { ...survey, assumptions: [...new Set([...assumptions, ...assumptionsOf(survey)])] };
  });
}
