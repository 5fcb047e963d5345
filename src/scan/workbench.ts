import { Judge } from '../admission/judge.ts';
import { groupBy, lazy, unique } from '../base/collections.ts';
import type { Definition } from '../cluster/definitions.ts';
import { ClusterState } from '../cluster/state.ts';
import type { Judged } from '../findings/draft.ts';
import { type FileChange, withChanges } from '../fixes/apply.ts';
import type { Rejudged, Workbench } from '../fixes/trial.ts';
import { Deployed } from '../sources/deployed.ts';
import { isRelease } from '../sources/gitops/kinds.ts';
import type { Parsed } from '../sources/manifests/reader.ts';
import { RenderQueue } from '../sources/queue.ts';
import type { Tree } from '../tree/tree.ts';
import { fileHome } from '../yaml/source.ts';
import { applySplices, shiftSplices } from '../yaml/splice.ts';
import { judgeUnits, type Survey } from './assess.ts';
import { definitionsOf } from './cluster.ts';

/** Units as they are, and the same units after a change. */
interface Redone {
  old: Deployed[];
  next: Deployed[];
}

function digest(definitions: Definition[]): string {
  return JSON.stringify(definitions.map(({ key, content, fieldErrors }) => [key, content, fieldErrors.length]));
}

function problemCount(units: Deployed[]): number {
  return units.reduce((sum, { output }) => sum + output.problems.length + output.skipped.length, 0);
}

/** Tries changes on one cluster, rendering again only the units that read a changed file. */
class ClusterBench {
  private readonly readers: () => Map<string, { root: Deployed }[]>;
  private readonly byRoot: () => Map<Deployed, Deployed[]>;

  constructor(private readonly survey: Survey) {
    this.readers = lazy(() =>
      groupBy(
        survey.all.flatMap((one) => [...one.output.inputs].map((file) => ({ file, root: one.top }))),
        ({ file }) => file,
      ),
    );
    this.byRoot = lazy(() => groupBy(survey.all, ({ top }) => top));
  }

  /** A plain manifest's documents are independent, so only the edited ones are read again, however large the file. */
  private async redoDocuments(
    root: Deployed,
    { file, before, splices, documents }: FileChange,
  ): Promise<Redone | undefined> {
    const { reader } = this.survey.context;
    const touched = reader.documents(before).filter(({ chunk }) => documents?.includes(chunk.index));
    if (touched.length !== documents?.length) return undefined;
    const read = async (own: Parsed[]): Promise<Deployed> => {
      const copy = new Deployed(root.unit, root.namespace, undefined, root.site);
      await copy.attempt(async () => {
        const { manifests, problems } = reader.contents(fileHome(file), own);
        copy.output.manifests = manifests;
        copy.output.problems.push(...problems);
      });
      return copy;
    };
    const edited = touched.flatMap(({ chunk }) => {
      const inside = splices.filter(({ start }) => start >= chunk.offset && start <= chunk.offset + chunk.text.length);
      return reader.parse({
        ...chunk,
        text: applySplices(chunk.text, shiftSplices(inside, -chunk.offset)),
      });
    });
    const old = await read(touched);
    const next = await read(edited);
    const isSimple = definitionsOf([old]).length === 0 && !old.output.manifests.some(isRelease);
    return isSimple ? { old: [old], next: [next] } : undefined;
  }

  private async redo(root: Deployed, changes: FileChange[], tree: () => Tree): Promise<Redone> {
    const { context, queueOptions, all } = this.survey;
    const own =
      root.unit.type === 'manifest' && root.children.length === 0
        ? changes.find(({ file }) => root.output.inputs.has(file))
        : undefined;
    const quick = own && (await this.redoDocuments(root, own));
    if (quick) return quick;
    const old = this.byRoot().get(root) ?? [];
    const queue = new RenderQueue(
      { ...context, tree: tree() },
      { ...queueOptions, onRendered: undefined },
      root.children.length > 0 ? all.filter(({ top }) => top !== root) : [],
    );
    const { live: next } = await queue.run([{ unit: root.unit, wave: 0, site: root.site }]);
    for (const [index, one] of next.entries()) one.id = old[index]?.id ?? one.id;
    return { old, next };
  }

  async rejudge(changes: FileChange[]): Promise<Rejudged | undefined> {
    const { judge, types, all, context } = this.survey;
    const tree = lazy(() => withChanges(context.tree, changes));
    const roots = unique(changes.flatMap(({ file }) => (this.readers().get(file) ?? []).map(({ root }) => root)));
    const redone = await Promise.all(roots.map((root) => this.redo(root, changes, tree)));
    const old = redone.flatMap((one) => one.old);
    const next = redone.flatMap((one) => one.next);
    if (problemCount(next) > problemCount(old) || next.length !== old.length) return undefined;
    const judged = (units: Deployed[], by: Judge): Judged[] => judgeUnits(units, types, by);
    if (digest(definitionsOf(old)) === digest(definitionsOf(next)))
      return { before: judged(old, judge), after: judged(next, judge) };
    // The change reaches a Namespace, policy or grant, and so perhaps any workload.
    const replaced = new Set(old.map(({ id }) => id));
    const others = all.filter(({ id }) => !replaced.has(id));
    const kept = judge.state.definitions.filter(({ owner }) => !owner || !replaced.has(owner.id));
    const changedJudge = new Judge(judge.cluster, new ClusterState([...kept, ...definitionsOf(next)]));
    return { before: judged([...others, ...old], judge), after: judged([...others, ...next], changedJudge) };
  }
}

export function workbenchOf(tree: Tree, surveys: Survey[]): Workbench {
  const benches = surveys.map((survey) => new ClusterBench(survey));
  return {
    tree,
    async rejudge(changes) {
      const outcomes = await Promise.all(benches.map((bench) => bench.rejudge(changes)));
      const known = outcomes.filter((outcome) => outcome !== undefined);
      return known.length < outcomes.length
        ? undefined
        : { before: known.flatMap(({ before }) => before), after: known.flatMap(({ after }) => after) };
    },
  };
}
