// Puts renders off. A unit gathers its files as ever, so that its inputs and claims are known, and its program is not run.

import { lazy, remember } from '../../../base/collections.ts';
import { tolerant } from '../../../base/errors.ts';
import { CONFIG_KINDS, type KindRegistry, type RegisteredKind } from '../../../kube/kinds.ts';
import type { RenderedUnit } from '../../../sources/rendered-unit.ts';
import { type Catalog, EMPTY_OUTPUT, type RenderContext, type RenderOutput, type Unit } from '../../../sources/unit.ts';
import { Blob } from '../../../tree/blob.ts';
import { Outline } from './outline.ts';

export interface DeferredRender {
  outline: Outline;
  finish(): Promise<RenderOutput>;
}

/** A ConfigMap or Secret that a release asked for, and that no rendered unit had. */
export interface Missed {
  kind: string;
  namespace: string;
  name: string;
}

const DEFERRABLE = ['helm', 'kustomize', 'kubectl'];
const NO_OUTPUT = { output: new Blob('') };

const deferredRenders = new WeakMap<RenderOutput['inputs'], DeferredRender>();

/** Undefined for a unit that has been rendered. */
export function deferredOf({ output }: RenderedUnit): DeferredRender | undefined {
  // The queue may copy an output, and keeps its inputs.
  return deferredRenders.get(output.inputs);
}

/** A unit that was put off, rendered. Any other is itself. */
export async function finished(unit: RenderedUnit): Promise<RenderedUnit> {
  const output = await deferredOf(unit)?.finish();
  return output ? unit.with({ output: unit.unlistedBy ? { ...output, unlistedBy: unit.unlistedBy } : output }) : unit;
}

function isConfig({ kind, group, containing }: RegisteredKind): boolean {
  return !containing && CONFIG_KINDS.some((one) => one.kind === kind && one.group === group);
}

export function keyOfUnit({ type, id }: Unit): string {
  return `${type}\0${id}`;
}

export class Deferral {
  readonly missed = new Map<string, Missed>();
  private readonly steering = new WeakMap<KindRegistry, { ofAll: RegisteredKind[]; ofCharts: RegisteredKind[] }>();

  /** @param eager the units that must not be put off. */
  constructor(private readonly eager: ReadonlySet<string>) {}

  /** The kinds that decide which other units there are. Nearly every chart has a ConfigMap, so theirs are watched for instead. */
  private steeringKinds(kinds: KindRegistry, isChart: boolean): RegisteredKind[] {
    const { ofAll, ofCharts } = remember(this.steering, kinds, () => {
      const all = kinds.all.filter(({ role }) => role === 'release' || role === 'reference');
      return { ofAll: all, ofCharts: all.filter((one) => !isConfig(one)) };
    });
    return isChart ? ofCharts : ofAll;
  }

  private watched(catalog: Catalog): Catalog {
    const find: Catalog['find'] = (kind, namespace, name) => {
      const found = catalog.find(kind, namespace, name);
      if (!found) this.missed.set(`${kind}/${namespace}/${name}`, { kind, namespace, name });
      return found;
    };
    return { ...catalog, find };
  }

  private deferred(
    known: Pick<RenderOutput, 'inputs' | 'claims' | 'destination'>,
    outline: Outline,
    finish: () => Promise<RenderOutput>,
  ): RenderOutput {
    deferredRenders.set(known.inputs, { outline, finish: lazy(finish) });
    return Object.freeze({
      ...EMPTY_OUTPUT,
      inputs: known.inputs,
      claims: known.claims,
      destination: known.destination,
    });
  }

  private async plainFile(unit: Unit, context: RenderContext): Promise<RenderOutput> {
    const { tree, reader } = context;
    const blob = tolerant(() => tree.read(unit.id));
    const outline = new Outline();
    if (blob) outline.addFile(blob);
    // What is not in the checkout is reported wherever it lies.
    if (!blob || outline.mayHold(this.steeringKinds(reader.kinds, false))) return unit.render(context);
    return this.deferred({ inputs: new Set([unit.id, tree.realPath(unit.id)]), claims: new Set() }, outline, () =>
      unit.render(context),
    );
  }

  async render(unit: Unit, given: RenderContext): Promise<RenderOutput> {
    const context = { ...given, catalog: this.watched(given.catalog) };
    if (unit.type === 'generated' || this.eager.has(keyOfUnit(unit))) return unit.render(context);
    if (unit.type === 'manifest') return this.plainFile(unit, context);
    const { renderer, reader } = context;
    const outline = new Outline();
    let skipped = 0;
    let isNeeded = false;
    const render: RenderContext['renderer']['render'] = async (job) => {
      const { name } = job.program;
      outline.addJob(job);
      isNeeded ||=
        !DEFERRABLE.includes(name) ||
        !renderer.find(name) ||
        outline.mayHold(this.steeringKinds(reader.kinds, outline.isTemplate));
      if (isNeeded) return renderer.render(job);
      skipped++;
      return NO_OUTPUT;
    };
    const output = await unit.render({ ...context, renderer: { find: (name) => renderer.find(name), render } });
    if (skipped === 0) return output;
    if (isNeeded || output.failure || output.next.length > 0 || output.objects.length > 0) return unit.render(context);
    outline.addText(JSON.stringify(unit.request ?? null));
    return this.deferred(output, outline, () => unit.render(context));
  }
}
