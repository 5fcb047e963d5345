// Tries edits on a copy of the tree, rendering again only the units that read a changed file.

import { ClusterAdmission } from '../admission/cluster-admission.ts';
import { groupBy, lazy, unique } from '../base/collections.ts';
import type { Definition } from '../cluster/definitions.ts';
import { ClusterState } from '../cluster/state.ts';
import type { Settings } from '../config/settings.ts';
import type { PodReview } from '../findings/review.ts';
import { type FileChange, withChanges } from '../fixes/apply.ts';
import type { Rescan, Sandbox } from '../fixes/trial.ts';
import type { Parsed } from '../sources/manifests/reader.ts';
import { type QueueOptions, RenderQueue } from '../sources/queue/queue.ts';
import type { RenderedUnit } from '../sources/rendered-unit.ts';
import { defineUnit } from '../sources/session.ts';
import type { Tree } from '../tree/tree.ts';
import { fileHome } from '../yaml/source.ts';
import { applySplices, shiftSplices } from '../yaml/splice.ts';
import { type ClusterScan, reviewPods } from './admit.ts';
import { definitionsOf } from './cluster.ts';
import { podsOf } from './pods.ts';
import { excludesUnit } from './render.ts';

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

  /** A plain manifest's documents are independent, so only the edited ones are read again, however large the file. */
  private async rereadDocuments(
    root: RenderedUnit,
    { file, before, splices, documents }: FileChange,
  ): Promise<Rerendered | undefined> {
    const { context } = this.scan;
    const { reader } = context;
    const touched = reader.documents(before).filter(({ chunk }) => documents?.includes(chunk.index));
    if (touched.length !== documents?.length) return undefined;
    const read = async (own: Parsed[]): Promise<RenderedUnit> => {
      const part = defineUnit(root.definition, async (session) => session.take(reader.contents(fileHome(file), own)));
      return root.with({ output: { ...(await part.render(context)), unlistedBy: root.unlistedBy } });
    };
    const edited = touched.flatMap(({ chunk }) => {
      const inside = splices.filter(({ start }) => start >= chunk.offset && start <= chunk.offset + chunk.text.length);
      return reader.parse({ ...chunk, text: applySplices(chunk.text, shiftSplices(inside, -chunk.offset)) });
    });
    const old = await read(touched);
    return definitionsOf([old]).length === 0 ? { old: [old], next: [await read(edited)] } : undefined;
  }

  private async rerender(root: RenderedUnit, changes: FileChange[], tree: () => Tree): Promise<Rerendered> {
    const { context, all } = this.scan;
    const hasReleases = root.output.next.length > 0;
    const own =
      root.type === 'manifest' && !hasReleases ? changes.find(({ file }) => root.output.inputs.has(file)) : undefined;
    const quick = own && (await this.rereadDocuments(root, own));
    if (quick) return quick;
    const old = this.byRoot().get(root) ?? [];
    const queue = new RenderQueue(
      { ...context, tree: tree() },
      this.options,
      hasReleases ? all.filter(({ top }) => top !== root) : [],
    );
    const { units } = await queue.run([{ unit: root.definition, wave: 0 }]);
    return { old, next: units.map((one, index) => one.with({ id: old[index]?.id })) };
  }

  async rescan(changes: FileChange[]): Promise<Rescan | undefined> {
    const { admission, discovery, all, context } = this.scan;
    const tree = lazy(() => withChanges(context.tree, changes));
    const roots = unique(changes.flatMap(({ file }) => (this.readers().get(file) ?? []).map(({ root }) => root)));
    const rerendered = await Promise.all(roots.map((root) => this.rerender(root, changes, tree)));
    const old = rerendered.flatMap((one) => one.old);
    const next = rerendered.flatMap((one) => one.next);
    if (problemCount(next) > problemCount(old) || next.length !== old.length) return undefined;
    const review = (units: RenderedUnit[], by: ClusterAdmission): PodReview[] =>
      reviewPods(podsOf(units, discovery.podSources), by);
    if (digest(definitionsOf(old)) === digest(definitionsOf(next)))
      return { before: review(old, admission), after: review(next, admission) };
    // The change reaches a Namespace, policy or grant, and so perhaps any workload.
    const replaced = new Set(old.map(({ id }) => id));
    const others = all.filter(({ id }) => !replaced.has(id));
    const kept = admission.state.definitions.filter(({ owner }) => !owner || !replaced.has(owner.id));
    const changed = new ClusterAdmission(admission.cluster, new ClusterState([...kept, ...definitionsOf(next)]));
    return { before: review([...others, ...old], admission), after: review([...others, ...next], changed) };
  }
}

export function sandboxOf(tree: Tree, scans: readonly ClusterScan[], settings: Pick<Settings, 'isExcluded'>): Sandbox {
  const sandboxes = scans.map((scan) => new ClusterSandbox(scan, { isExcluded: excludesUnit(settings) }));
  return {
    tree,
    async rescan(changes) {
      const rescans = await Promise.all(sandboxes.map((sandbox) => sandbox.rescan(changes)));
      const known = rescans.filter((rescan) => rescan !== undefined);
      if (known.length < rescans.length) return undefined;
      return { before: known.flatMap(({ before }) => before), after: known.flatMap(({ after }) => after) };
    },
  };
}
