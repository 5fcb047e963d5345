import { InputError } from '../../base/errors.ts';
import type { Json } from '../../base/json.ts';
import type { Address, Origin } from '../../base/origin.ts';
import { shortened } from '../../base/words.ts';
import type { Program } from '../../host/renderer.ts';
import type { Manifest } from '../../kube/manifest.ts';
import type { Blob } from '../../tree/blob.ts';
import type { RenderSession } from '../session.ts';
import { Build } from './build.ts';
import type { Kustomization, Layer } from './layer.ts';
import { KustomizeTracer } from './trace/tracer.ts';
import { recordUnread } from './unread.ts';

const KUSTOMIZE = { program: { name: 'kustomize', versionArgs: ['version'] }, verb: 'build' };
const KUBECTL = { program: { name: 'kubectl', versionArgs: ['version', '--client'] }, verb: 'kustomize' };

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

/** The innermost cause, which kustomize wraps in one line for every layer above it. */
function causeOf(stderr: string): string {
  const lines = stderr.split('\n').filter((line) => !line.startsWith('# Warning'));
  const message = lines
    .join(' ')
    .replace(/\s+/g, ' ')
    .replace(/\bt\d+\//g, '')
    .replace(/^error: /i, '');
  const innermost = message.replace(
    /^.*(?:recursed accumulation of path|accumulating resources from) '([^']*)': /,
    'in $1: ',
  );
  // Some errors quote the whole object, which may be a Secret.
  return shortened(innermost.replace(/(?:map\[|\{\\?"|`).*/, '…').trim(), 400);
}

export async function gather(
  kustomization: Kustomization,
  session: RenderSession,
): Promise<{ build: Build; root: Layer }> {
  const build = new Build(session);
  try {
    return { build, root: await build.load(kustomization) };
  } catch (error) {
    recordUnread(kustomization);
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
  if (rendered.error !== undefined) throw new InputError(`kustomize build failed: ${causeOf(rendered.error)}`);
  const tracer = new KustomizeTracer(
    root,
    session.context.reader.withConfig(),
    patches ?? { origin: root.origin, path: ['patches'] },
  );
  return { text: rendered.output, originOf: (document) => tracer.originOf(document) };
}

export function builtManifests({ text, originOf }: Built, { context: { reader } }: RenderSession): Manifest[] {
  return reader.rendered('kustomize', text, originOf);
}

export async function renderKustomization(
  kustomization: Kustomization,
  session: RenderSession,
  patches?: Address,
): Promise<Manifest[]> {
  return builtManifests(await runBuild(await gather(kustomization, session), session, patches), session);
}
