// What a unit works with while it renders.

import { InputError, messageOf } from '../base/errors.ts';
import { type Place, placeOf } from '../base/origin.ts';
import type { ProblemCode, SetAsideCode } from '../base/reasons.ts';
import { admissionConfigErrors } from '../cluster/admission-config.ts';
import { makesPods } from '../kube/kinds.ts';
import type { Manifest } from '../kube/manifest.ts';
import type { Blob } from '../tree/blob.ts';
import { nameOf } from '../tree/paths.ts';
import { unbundle } from '../workloads/bundles.ts';
import type { TextHome } from '../yaml/source.ts';
import { FileSource } from './file-source.ts';
import type { Contents } from './manifests/reader.ts';
import { type Problem, problemOf, type SetAside } from './problem.ts';
import type { BuiltBase, Destination, RemoteChart, RenderContext, RenderOutput, Unit, UnusedValue } from './unit.ts';

/** A chart that fails for one of these reasons would fail alone too. */
const OF_THE_CHART: readonly ProblemCode[] = ['needs-fetch', 'download-failed', 'runner'];

/** One render of one unit: what it is given, and the record of what it reads, assumes and leaves out. */
export class RenderSession {
  /** The repository's files. What is read through this becomes the unit's inputs. */
  readonly repository: FileSource;
  private readonly record = { inputs: new Set<string>(), claims: new Set<string>() };
  private readonly problems: Problem[] = [];
  private readonly leftOut: SetAside[] = [];
  private readonly assumptions: string[] = [];
  private readonly commonAssumptions: { sentence: string; subject: string }[] = [];
  private readonly charts: RemoteChart[] = [];
  private readonly secrets: string[] = [];
  private readonly unusedValues: (() => UnusedValue[])[] = [];
  private readonly yielded: Unit[] = [];
  private readonly bases: BuiltBase[] = [];
  private destination: Destination | undefined;

  constructor(
    readonly context: RenderContext,
    private readonly unit: Omit<Unit, 'render'>,
  ) {
    this.repository = FileSource.local(context.tree, this.record);
  }

  /** A session for a trial render, of which nothing is kept. */
  trial(): RenderSession {
    return new RenderSession(this.context, this.unit);
  }

  /** Part of the unit cannot be checked; the rest goes on. */
  report(error: InputError): void {
    this.problems.push(problemOf(error, this.unit.place));
  }

  /** For a part of the unit whose failure leaves the rest to go on. */
  orNothing<T>(work: Promise<T[]>): Promise<T[]> {
    return work.catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      this.report(error);
      return [];
    });
  }

  setAside({ file, line }: Place, code: SetAsideCode, reason: string): void {
    this.leftOut.push({ file, line, code, reason });
  }

  /** Every object that a source drops goes through here. Only a plain file's own line is looked up. */
  leaveOut(object: Manifest, code: SetAsideCode, reason: string): void {
    const place = placeOf(this.unit.type === 'manifest' ? object.origin.locate([]) : this.unit.place());
    this.leftOut.push({ ...place, code, reason, object: { kind: object.kind, name: object.name } });
  }

  /** The objects that their deployer creates. `whyNot` says why it never creates one. */
  created(objects: Manifest[], whyNot: (object: Manifest) => string | undefined): Manifest[] {
    return objects.filter((object) => {
      const reason = whyNot(object);
      const role = reason ? this.context.reader.kinds.roleOf(object) : undefined;
      if (makesPods(role) || role === 'release')
        this.leaveOut(object, 'never-created', `${object.kind} ${object.name}: ${reason}`);
      return reason === undefined;
    });
  }

  /** For a release that is written in a deployer's own file, and is no Kubernetes object. */
  yieldRelease(release: Unit): void {
    this.yielded.push(release);
  }

  keepBase(base: BuiltBase): void {
    this.bases.push(base);
  }

  assume(text: string): void {
    this.assumptions.push(text);
  }

  /** The report says it once, with every subject in the place of `%s`. */
  assumeOf(subject: string, sentence: string): void {
    this.commonAssumptions.push({ sentence, subject });
  }

  useChart(chart: RemoteChart): void {
    this.charts.push(chart);
  }

  keepSecret(value: string): void {
    this.secrets.push(value);
  }

  checkValuesLater(find: () => UnusedValue[]): void {
    this.unusedValues.push(find);
  }

  /** Without this, a release lands where the unit that yields it does. */
  deployTo(destination: Destination | undefined): void {
    this.destination = destination;
  }

  /** The objects of a stream of YAML or JSON. */
  read(home: TextHome, blob: Blob): Manifest[] {
    return this.take(this.context.reader.read(home, blob));
  }

  take({ manifests, problems, setAside }: Contents): Manifest[] {
    for (const problem of problems) this.problems.push(problem);
    for (const left of setAside) this.leftOut.push(left);
    return manifests;
  }

  /** What cannot be rendered stands for no chart but its own, so the others are judged as if they stood alone. */
  private disclaimCharts({ code }: Problem): void {
    const charts = [...this.record.claims].filter((file) => nameOf(file) === 'Chart.yaml');
    const keepsFirst = this.unit.type === 'chart' || OF_THE_CHART.includes(code);
    for (const file of charts.slice(keepsFirst ? 1 : 0)) this.record.claims.delete(file);
  }

  /** Whatever goes wrong in `produce` makes this unit unchecked, and no other. */
  async run(produce: Producer): Promise<RenderOutput> {
    const namespace = this.unit.namespace ?? this.context.namespace;
    let objects: Manifest[] = [];
    let failure: Problem | undefined;
    try {
      const assume = (text: string): void => this.assume(`${this.unit.id}: ${text}`);
      objects = (await produce(this)).flatMap((object) => unbundle(object, namespace, assume));
    } catch (error) {
      failure = problemOf(asInputError(error), this.unit.place);
      this.problems.push(failure);
    }
    if (objects.length === 0 && this.problems[0]) this.disclaimCharts(failure ?? this.problems[0]);
    for (const error of objects.flatMap(admissionConfigErrors)) this.report(error);
    const releases = objects.flatMap(
      (manifest) => this.context.releaseOf({ manifest, namespace: manifest.namespace ?? namespace }) ?? [],
    );
    const { unusedValues } = this;
    return Object.freeze({
      objects: Object.freeze(objects),
      problems: Object.freeze(this.problems),
      failure,
      setAside: Object.freeze(this.leftOut),
      assumptions: Object.freeze(this.assumptions),
      commonAssumptions: this.commonAssumptions,
      charts: this.charts,
      secrets: Object.freeze(this.secrets),
      ...this.record,
      next: Object.freeze(releases.length > 0 ? [...this.yielded, ...(await Promise.all(releases))] : this.yielded),
      destination: this.destination,
      bases: this.bases,
      unusedValues: () => unusedValues.flatMap((find) => find()),
    });
  }
}

/** Gives a unit's objects. Throws `InputError` when the rest cannot be rendered. */
export type Producer = (session: RenderSession) => Promise<Manifest[]>;

function asInputError(error: unknown): InputError {
  if (error instanceof InputError) return error;
  const isOfSystem = error instanceof Error && 'syscall' in error;
  return new InputError(
    `podgate could not read this: ${messageOf(error)}`,
    undefined,
    isOfSystem ? 'runner' : 'internal',
  );
}

export function defineUnit(unit: Omit<Unit, 'render'>, produce: Producer): Unit {
  return { ...unit, render: (context) => new RenderSession(context, unit).run(produce) };
}
