// Tries edits on a copy of the tree, rendering again only the units that read a changed file.

import { ClusterAdmission } from '../../admission/cluster-admission.ts';
import { groupBy, lazy, remember, unique } from '../../base/collections.ts';
import type { Definition } from '../../cluster/definitions.ts';
import { ClusterState } from '../../cluster/state.ts';
import type { Config } from '../../config/config.ts';
import { parseConfig } from '../../config/load.ts';
import type { Settings } from '../../config/settings.ts';
import type { PodReview } from '../../findings/review.ts';
import { type FileChange, withChanges } from '../../fixes/apply.ts';
import type { Rescan, Sandbox } from '../../fixes/trial.ts';
import { KnownImages } from '../../images/known.ts';
import { type QueueOptions, RenderQueue } from '../../sources/queue/queue.ts';
import type { RenderedUnit } from '../../sources/rendered-unit.ts';
import type { Tree } from '../../tree/tree.ts';
import { type ClusterScan, reviewPods } from '../admit/admit.ts';
import { definitionsOf } from '../admit/cluster.ts';
import { podsOf } from '../pods.ts';
import { finished } from '../render/deferral.ts';
import { excludesUnit } from '../render/render.ts';

/** Units as they are, and the same units after a change. */
interface Rerendered {
  old: RenderedUnit[];
  next: RenderedUnit[];
}

function digest(definitions: Definition[]): string {
  return JSON.stringify(definitions.map(({ key, content, fieldErrors }) => [key, content, fieldErrors.length]));
}

function problemCount(units: RenderedUnit[]): number {
  return units.reduce((sum, { output }) => sum + output.problems.length + output.setAside.length, 0);
}

/** A fix may register a values file in the configuration. */
export async function configAfter(config: Config, changes: readonly FileChange[]): Promise<Config> {
  const change = changes.find(({ file }) => file === config.origin.locate([]).file);
  return change ? parseConfig(change.file, change.after()) : config;
}

class ClusterSandbox {
  private readonly readers: () => Map<string, { root: RenderedUnit }[]>;
  private readonly byRoot: () => Map<RenderedUnit, RenderedUnit[]>;

  constructor(
    private readonly scan: ClusterScan,
    private readonly options: QueueOptions,
  ) {
    this.readers = lazy(() =>
      groupBy(
        scan.all.flatMap((one) => [...one.output.inputs].map((file) => ({ file, root: one.top }))),
        ({ file }) => file,
      ),
    );
    this.byRoot = lazy(() => groupBy(scan.all, ({ top }) => top));
  }

  rootsOf(file: string): RenderedUnit[] {
    return unique((this.readers().get(file) ?? []).map(({ root }) => root));
  }

  private async rerender(root: RenderedUnit, tree: Tree, config: Config): Promise<Rerendered> {
    const { context, all } = this.scan;
    const hasReleases = root.output.next.length > 0;
    const old = await Promise.all((this.byRoot().get(root) ?? []).map(finished));
    const queue = new RenderQueue(
      { ...context, tree, config },
      this.options,
      hasReleases ? all.filter(({ top }) => top !== root) : [],
    );
    const { units } = await queue.run([{ unit: root.definition, wave: 0 }]);
    return { old, next: units.map((one, index) => one.with({ id: old[index]?.id })) };
  }

  private review(units: readonly RenderedUnit[], by: ClusterAdmission): Promise<PodReview[]> {
    return reviewPods(podsOf(units, this.scan.discovery.podSources), by);
  }

  async rescan(changes: FileChange[]): Promise<Rescan> {
    const { admission, all, context } = this.scan;
    const tree = withChanges(context.tree, changes);
    const config = await configAfter(context.config, changes);
    const registered = (config.settings.openshiftValues ?? []).filter(
      (file) => !context.config.settings.openshiftValues?.includes(file),
    );
    const files = changes.flatMap(({ file }) => (file === config.origin.locate([]).file ? registered : file));
    const affected = unique(files.flatMap((file) => this.rootsOf(file)));
    const rerendered = await Promise.all(affected.map((root) => this.rerender(root, tree, config)));
    const isBroken = ({ old, next }: Rerendered): boolean =>
      problemCount(next) > problemCount(old) || next.length !== old.length;
    const broken = rerendered.filter(isBroken).flatMap(({ old }) => old[0]?.root ?? []);
    const old = rerendered.flatMap((one) => one.old);
    const next = rerendered.flatMap((one) => one.next);
    if (broken.length > 0) return { before: [], after: [], broken };
    if (digest(definitionsOf(old)) === digest(definitionsOf(next)))
      return { before: await this.review(old, admission), after: await this.review(next, admission), broken };
    // The change reaches a Namespace, policy or grant, and so perhaps any workload.
    const replaced = new Set(old.map(({ id }) => id));
    const others = all.filter(({ id }) => !replaced.has(id));
    // Absences and a policy's parameters are gathered apart from a unit's own definitions, and so stay.
    const renewed = new Set(definitionsOf(old).map(({ key }) => key));
    const kept = admission.state.definitions.filter(
      ({ owner, key }) => !owner || !replaced.has(owner.id) || !renewed.has(key),
    );
    const changed = new ClusterAdmission(admission.cluster, new ClusterState([...kept, ...definitionsOf(next)]));
    return {
      before: await this.review([...others, ...old], admission),
      after: await this.review([...others, ...next], changed),
      broken,
    };
  }
}

export function sandboxOf(
  tree: Tree,
  scans: readonly ClusterScan[],
  settings: Pick<Settings, 'isExcluded'>,
  images: KnownImages = new KnownImages(),
): Sandbox {
  const sandboxes = scans.map((scan) => new ClusterSandbox(scan, { isExcluded: excludesUnit(settings) }));
  const readers = new Map<string, string[]>();
  const deployed = lazy(() =>
    groupBy(
      scans.flatMap(({ reviews }) => reviews.filter(({ unit }) => !unit.variant)),
      ({ unit }) => unit.root,
    ),
  );
  return {
    tree,
    users: (image) => images.userOf(image),
    readersOf: (file) =>
      remember(readers, file, () => unique(sandboxes.flatMap((one) => one.rootsOf(file).map(({ id }) => id)))),
    isReadOffOpenShift: (file) =>
      sandboxes.some(
        (one, index) => scans[index]?.target.platform.openshift === undefined && one.rootsOf(file).length > 0,
      ),
    isAdmitted: (root) =>
      deployed()
        .get(root)
        ?.every(({ verdict }) => verdict.admitted) ?? false,
    async rescan(changes) {
      const rescans = await Promise.all(sandboxes.map((sandbox) => sandbox.rescan(changes)));
      return {
        before: rescans.flatMap(({ before }) => before),
        after: rescans.flatMap(({ after }) => after),
        broken: rescans.flatMap(({ broken }) => broken),
      };
    },
  };
}
