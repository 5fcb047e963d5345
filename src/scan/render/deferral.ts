// Puts renders off. A unit gathers its files as usual, so that its inputs and claims are known, but its program is not run.

import { isDeepStrictEqual } from 'node:util';
import { lazy, remember } from '../../base/collections.ts';
import type { RegisteredKind } from '../../kube/kinds.ts';
import { CONFIG_KINDS, type KindRegistry } from '../../kube/kinds.ts';
import type { Manifest } from '../../kube/manifest.ts';
import { typeOf } from '../../kube/manifest.ts';
import { PossibleKinds } from '../../sources/possible-kinds.ts';
import type { RenderedUnit } from '../../sources/rendered-unit.ts';
import type { Catalog, RenderContext, RenderOutput, Unit } from '../../sources/unit.ts';
import { EMPTY_OUTPUT } from '../../sources/unit.ts';
import { Blob } from '../../tree/blob.ts';

export interface DeferredRender {
  kinds: PossibleKinds;
  finish(): Promise<RenderOutput>;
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
  return output ? unit.with({ output }) : unit;
}

/**
 * The kinds that decide which other units there are, and so cannot wait. Nearly every chart has a ConfigMap or a
 * Secret, so a chart's are looked for only when a release turns out to need one.
 */
function releaseKinds({ all }: KindRegistry, isChart: boolean): RegisteredKind[] {
  const isPlainConfig = (one: RegisteredKind): boolean =>
    !one.containing && CONFIG_KINDS.some((other) => typeOf(other) === typeOf(one));
  return all.filter((one) => one.role === 'release' || (one.role === 'reference' && !(isChart && isPlainConfig(one))));
}

export class Deferral {
  /** `KIND/NAMESPACE/NAME` of each object that some release looked for. */
  private readonly wanted = new Set<string>();
  private readonly missed = new Map<Unit, Set<string>>();

  /** The ConfigMap and Secret kinds of which a unit, or one above it, looked for an object in vain. */
  kindsMissedBy({ chain }: RenderedUnit): RegisteredKind[] {
    return CONFIG_KINDS.filter(({ kind }) => chain.some(({ definition }) => this.missed.get(definition)?.has(kind)));
  }

  /** Whether the queue would have gone another way, had it seen this output in its turn. */
  cameTooLate(deferred: RenderedUnit, { output, namespace, variant }: RenderedUnit): boolean {
    const isWanted = (one: Manifest): boolean =>
      this.wanted.has(`${one.kind}/${one.namespace ?? namespace}/${one.name}`);
    return (
      output.next.length > 0 ||
      !isDeepStrictEqual(output.claims, deferred.output.claims) ||
      (!variant && output.objects.some(isWanted))
    );
  }

  private watched(unit: Unit, catalog: Catalog): Catalog {
    const find: Catalog['find'] = (kind, namespace, name) => {
      const found = catalog.find(kind, namespace, name);
      this.wanted.add(`${kind}/${namespace}/${name}`);
      if (!found) remember(this.missed, unit, () => new Set()).add(kind);
      return found;
    };
    return { ...catalog, find };
  }

  async render(unit: Unit, given: RenderContext): Promise<RenderOutput> {
    // A release is rendered again when what it refers to arrives late.
    this.missed.delete(unit);
    const context = { ...given, catalog: this.watched(unit, given.catalog) };
    if (unit.type === 'generated' || unit.type === 'manifest') return unit.render(context);
    const { renderer, reader } = context;
    const kinds = new PossibleKinds();
    let isSkipped = false;
    let isNeeded = false;
    const render: RenderContext['renderer']['render'] = async (job) => {
      const { name } = job.program;
      kinds.addJob(job);
      isNeeded ||=
        !DEFERRABLE.includes(name) ||
        !renderer.find(name) ||
        kinds.includesAny(releaseKinds(reader.kinds, name === 'helm'));
      isSkipped ||= !isNeeded;
      return isNeeded ? renderer.render(job) : NO_OUTPUT;
    };
    const output = await unit.render({ ...context, renderer: { find: (name) => renderer.find(name), render } });
    if (!isSkipped) return output;
    if (isNeeded || output.failure || output.next.length > 0 || output.objects.length > 0) return unit.render(context);
    kinds.addText(JSON.stringify(unit.request ?? null));
    const { inputs, claims, destination } = output;
    deferredRenders.set(inputs, { kinds, finish: lazy(() => unit.render(context)) });
    return Object.freeze({ ...EMPTY_OUTPUT, inputs, claims, destination });
  }
}
