// Builds with the real kustomize.

import { InputError } from '../../base/errors.ts';
import type { Json } from '../../base/json.ts';
import type { Address, Origin } from '../../base/origin.ts';
import type { Program } from '../../host/render-job.ts';
import type { Manifest } from '../../kube/manifest.ts';
import type { Blob } from '../../tree/blob.ts';
import type { RenderSession } from '../session.ts';
import { Build } from './build.ts';
import { causeOf, secretsOf } from './failure.ts';
import type { Kustomization, Layer } from './layer.ts';
import { KustomizeTracer } from './trace/tracer.ts';
import { disclaimBases, recordUnread } from './unread.ts';

function builder(name: string, versionArgs: string[], verb: string): { program: Program; verb: string } {
  const files = { 'kustomization.yaml': 'configMapGenerator: [{ name: probe }]' };
  return { program: { name, versionArgs, probe: { args: [verb, '.'], files, output: /^kind: /m } }, verb };
}

const KUSTOMIZE = builder('kustomize', ['version'], 'build');
const KUBECTL = builder('kubectl', ['version', '--client'], 'kustomize');

export interface Built {
  /** Kustomize's own output, from which the verdict comes. */
  text: Blob;
  originOf(document: Json): Origin;
}

function chooseProgram({ context: { renderer } }: RenderSession): { program: Program; verb: string } {
  const found = [KUSTOMIZE, KUBECTL].find(({ program }) => renderer.find(program.name));
  if (!found)
    throw new InputError('neither kustomize nor kubectl is on PATH; install one to check this', undefined, 'runner');
  return found;
}

export async function gather(
  kustomization: Kustomization,
  session: RenderSession,
): Promise<{ build: Build; root: Layer }> {
  const build = new Build(session, kustomization.capabilities);
  try {
    return { build, root: await build.load(kustomization) };
  } catch (error) {
    disclaimBases([...build.layers, ...recordUnread(kustomization).filter((one) => !build.isLoading(one))]);
    throw error;
  }
}

/** @param patches the list to which a fix may add a patch, when a field's own source cannot be edited. */
export async function runBuild(
  { build, root }: { build: Build; root: Layer },
  session: RenderSession,
  patches?: Address,
): Promise<Built> {
  const { program, verb } = chooseProgram(session);
  const flags = build.readsAbove ? ['--load-restrictor=LoadRestrictionsNone'] : [];
  const args = [verb, ...flags, `./${build.staged(root.fileSource, root.folder)}`];
  const rendered = await session.context.renderer.render({ program, args, files: build.files });
  if (rendered.error !== undefined) {
    for (const secret of secretsOf(build)) session.keepSecret(secret);
    disclaimBases(build.layers.filter((layer) => layer !== root));
    throw new InputError(`kustomize build failed: ${causeOf(rendered.error)}`);
  }
  const tracer = new KustomizeTracer(
    root,
    session.context.reader.withConfig(),
    patches ?? { origin: root.origin, path: ['patches'] },
  );
  return { text: rendered.output, originOf: (document) => tracer.originOf(document) };
}

export function builtManifests({ text, originOf }: Built, session: RenderSession): Manifest[] {
  return session.take(session.context.reader.rendered('kustomize', text, originOf));
}

export async function renderKustomization(
  kustomization: Kustomization,
  session: RenderSession,
  patches?: Address,
): Promise<Manifest[]> {
  return builtManifests(await runBuild(await gather(kustomization, session), session, patches), session);
}
