// Decides which Dockerfiles of a repository build an image. Only evidence links the two, never similar names.

import { groupBy, lazy } from '../base/collections.ts';
import { tolerant } from '../base/errors.ts';
import type { Json } from '../base/json.ts';
import { globMatcher } from '../tree/globs.ts';
import { folderOf, normalizePath } from '../tree/paths.ts';
import { peekText, type Tree } from '../tree/tree.ts';
import { fileHome, readDocuments } from '../yaml/source.ts';
import { type Build, UNKNOWN } from './build.ts';
import { bakeBuilds, readHcl } from './evidence/bake.ts';
import { composeBuilds } from './evidence/compose.ts';
import { type EvidenceKind, evidenceKind } from './evidence/files.ts';
import { makefileBuilds } from './evidence/makefile.ts';
import { skaffoldBuilds } from './evidence/skaffold.ts';
import { workflowBuilds } from './evidence/workflow.ts';
import { DOCKER_HUB, type ImageReference, parseImage } from './reference.ts';

/** An entry of `dockerfiles` in the configuration. */
export interface DeclaredBuild {
  image: string;
  path: string;
  target?: string;
  args?: Record<string, string>;
}

interface NamedBuild {
  image: ImageReference;
  build: Build;
}

function buildsIn(tree: Tree, file: string, repository: string | undefined): Build[] {
  const kind = evidenceKind(file);
  const text = kind ? peekText(tree, file) : '';
  if (!kind || (kind === 'workflow' && !/docker|podman|buildah|build-push|make/.test(text))) return [];
  if (kind === 'make') return makefileBuilds(text, folderOf(file));
  const readers: Record<Exclude<EvidenceKind, 'make'>, (value: Json, folder: string) => Build[]> = {
    skaffold: skaffoldBuilds,
    compose: composeBuilds,
    bake: bakeBuilds,
    workflow: (value) => workflowBuilds(value, repository, (path) => peekText(tree, path)),
  };
  const documents = file.endsWith('.hcl')
    ? [readHcl(text)]
    : (tolerant(() => readDocuments(fileHome(file), text)) ?? []).map(({ value }) => value);
  return documents.flatMap((value) => readers[kind](value, folderOf(file)));
}

function lastName({ name }: ImageReference): string {
  return name.slice(name.lastIndexOf('/') + 1);
}

/** The registry or the owner often comes from a secret. Docker's own images are built by nobody here. */
function fits({ name }: ImageReference, image: ImageReference): boolean {
  if (!name.includes(UNKNOWN)) return name === image.name;
  const [start = '', ...rest] = name.split(UNKNOWN);
  const isOfficial = image.name.startsWith(`${DOCKER_HUB}/library/`);
  return !isOfficial && image.name.startsWith(start) && image.name.endsWith(rest.at(-1) ?? '');
}

/** Tells for an image which builds make it. The configuration overrules all other evidence. */
export function buildFinder(
  tree: Tree,
  declared: readonly DeclaredBuild[],
  repository: string | undefined,
): (image: ImageReference) => Build[] {
  const configured = declared.map(({ image, path, target, args = {} }) => ({
    matchers: [image, parseImage(image)?.name ?? image].map(globMatcher),
    build: { images: [image], dockerfile: normalizePath(path), target, args },
  }));
  const byLastName = lazy(() => {
    const builds = tree.files().flatMap((file) => buildsIn(tree, file, repository));
    const named = builds.flatMap((build) =>
      build.images.flatMap((text): NamedBuild[] => {
        const image = parseImage(text);
        return image && !build.dockerfile.includes(UNKNOWN) ? [{ image, build }] : [];
      }),
    );
    return groupBy(named, ({ image }) => lastName(image));
  });
  return (image) => {
    const own = configured.find(({ matchers }) => matchers.some((matches) => matches(image.name)));
    if (own) return [own.build];
    const found = (byLastName().get(lastName(image)) ?? []).filter((one) => fits(one.image, image));
    const exact = found.filter((one) => one.image.tag !== undefined && one.image.tag === image.tag);
    return (exact.length > 0 ? exact : found).map(({ build }) => build);
  };
}
