// Decides which tool renders an Application's source.

import { InputError } from '../../base/errors.ts';
import { at, isObject, type Json, objectAt, stringAt, stringsAt } from '../../base/json.ts';
import type { Trace } from '../../base/origin.ts';
import type { ChartReference } from '../../host/download/access.ts';
import type { Manifest } from '../../kube/manifest.ts';
import { goGlobMatcher } from '../../tree/globs.ts';
import { joinPath } from '../../tree/paths.ts';
import { filesBelow } from '../gitops/files-below.ts';
import {
  chartIn,
  downloadedArtifact,
  type Folder,
  folderIn,
  mirroredFolder,
  openGitSource,
  repositoryRoot,
  sourcePath,
} from '../gitops/git-source.ts';
import { layered } from '../gitops/layered.ts';
import { needed } from '../gitops/release.ts';
import { holdsUnknown } from '../gitops/unknown-values.ts';
import { fetchChart, loadChart } from '../helm/chart.ts';
import { KUSTOMIZATION_NAMES } from '../kustomize/fields.ts';
import type { RenderSession } from '../session.ts';
import { type AppSource, readReferencedFiles, renderHelmSource } from './helm.ts';
import { renderKustomize } from './kustomize.ts';
import { gitReferenceOf } from './revision.ts';

/** `.argocd-source.yaml` files in the source's folder are merge patches of its settings. */
function withFileOverrides(source: AppSource, { fileSource, folder }: Folder): AppSource {
  const patches = ['.argocd-source.yaml', `.argocd-source-${source.application}.yaml`].flatMap((name) => {
    const path = joinPath(folder, name);
    const blob = fileSource.read(path);
    const patch = blob && fileSource.document(path, blob);
    return patch?.value ? patch : [];
  });
  const { value, origin } = layered([source, ...patches]);
  return { ...source, value, origin };
}

function renderDirectory(
  { value }: AppSource,
  { fileSource, folder }: Folder,
  entry: () => Trace,
  session: RenderSession,
): Manifest[] {
  const [include, exclude] = ['include', 'exclude'].map((field) => {
    const pattern = stringAt(value, 'directory', field);
    return pattern === undefined ? undefined : goGlobMatcher(pattern, { braces: true, bang: true, crossing: 'always' });
  });
  const recurses = at(value, 'directory', 'recurse') === true;
  const takesAny = at(value, 'directory', 'disableExtensionFilter') === true;
  const files = fileSource.tree
    .walk(folder, (path) => !recurses && path.endsWith('/'))
    .filter(
      (path) => (takesAny || /\.(?:ya?ml|json|jsonnet)$/.test(path)) && (include?.(path) ?? true) && !exclude?.(path),
    );
  return files.flatMap((name) => {
    const path = joinPath(folder, name);
    const blob = fileSource.require(path, entry);
    fileSource.claim(path);
    if (blob.text.includes('+argocd:skip-file-rendering')) return [];
    if (name.endsWith('.jsonnet')) {
      for (const library of [folder, ...stringsAt(value, 'directory', 'jsonnet', 'libs').map(sourcePath)])
        for (const file of filesBelow(fileSource.tree, library)) if (file.endsWith('sonnet')) fileSource.dependOn(file);
      session.report(
        new InputError(
          `${path} is Jsonnet, which is not run; scan its output with --generator, and exclude this`,
          entry(),
          'unsupported',
        ),
      );
      return [];
    }
    return session.read(fileSource.home(path), blob);
  });
}

/** Argo CD drops a tool's settings when all are empty, as `directory: {recurse: false}` is. */
function hasSettings(settings: Json | undefined): boolean {
  return typeof settings === 'object' && settings ? Object.values(settings).some(hasSettings) : Boolean(settings);
}

/** The tool that a source names, else the one that the last telling file of its folder calls for. */
function toolOf(given: AppSource, { value, origin }: AppSource, { fileSource, folder }: Folder): string {
  const isNamed = (tool: string): boolean =>
    isObject(at(value, tool)) &&
    (tool === 'plugin' ||
      at(value, tool) !== at(given.value, tool) ||
      hasSettings(at(value, tool)) ||
      Object.keys(objectAt(value, tool, 'valuesObject')).length > 0);
  const [named, other] = ['plugin', 'helm', 'kustomize', 'directory'].filter(isNamed);
  if (other)
    throw new InputError(
      `the source has settings for both ${named} and ${other}, which Argo CD refuses`,
      origin.locate([other]),
    );
  for (const name of ['Chart.yaml', 'kustomization.yaml']) if (!named) fileSource.dependOn(joinPath(folder, name));
  const telling = fileSource.tree
    .list(folder)
    .findLast((name) => name.endsWith('Chart.yaml') || KUSTOMIZATION_NAMES.includes(name));
  return named ?? (telling === undefined ? 'directory' : telling.endsWith('Chart.yaml') ? 'helm' : 'kustomize');
}

/** The folder at `path` of a git repository or an OCI artifact. A chart's artifact is the chart's own folder. */
export async function openSource(
  source: Json,
  path: string,
  entry: () => Trace,
  session: RenderSession,
): Promise<Folder> {
  const { url, ref, range } = gitReferenceOf(source);
  if (!url.startsWith('oci://')) return openGitSource({ url, ref, range }, path, entry, session);
  const mirrored = mirroredFolder(url, session);
  if (mirrored) return folderIn(repositoryRoot(mirrored, session), path, entry);
  const root = await downloadedArtifact({ url, ref: range ? undefined : ref, range }, entry, session);
  const [top, other] = root.files.tree.list('.');
  const isChart = top && !other && path === '.' && root.files.tree.typeOf(joinPath(top, 'Chart.yaml'));
  return folderIn(root, isChart ? top : path, entry);
}

/** An `oci://` URL is the whole artifact, and `chart` is not added to it. */
function chartReferenceOf({ value }: AppSource, session: RenderSession): ChartReference | undefined {
  const { url, ref, range } = gitReferenceOf(value);
  const name = stringAt(value, 'chart');
  if (!url.startsWith('oci://'))
    return name ? { repository: /^https?:/.test(url) ? url : `oci://${url}`, name, version: ref } : undefined;
  const isChart =
    (name ?? at(value, 'helm')) && sourcePath(stringAt(value, 'path')) === '.' && !mirroredFolder(url, session);
  return isChart ? chartIn({ url, ref, range }) : undefined;
}

/** Renders one source with the tool that Argo CD would choose. */
export async function renderSource(given: AppSource, session: RenderSession): Promise<Manifest[]> {
  const { fetcher } = session.context;
  const isArtifact = stringAt(given.value, 'repoURL')?.startsWith('oci://');
  await readReferencedFiles(given);
  const reference = chartReferenceOf(given, session);
  const version = (): Trace => given.origin.locate(['targetRevision']);
  if (reference) {
    if (holdsUnknown([reference.repository, reference.version ?? '']))
      throw new InputError(
        "the chart's repository or version is not known",
        given.neededAt(version)(),
        'unknown-value',
      );
    // An artifact that helm cannot pull may still hold a chart's files.
    const isPulled = await needed(given.neededAt(version), fetcher.chart(reference)).catch((error: unknown) => {
      if (!isArtifact || !(error instanceof InputError) || error.code !== 'download-failed') throw error;
    });
    if (isPulled) return renderHelmSource(given, await fetchChart(fetcher, reference, version), session);
  }
  const path = stringAt(given.value, 'path');
  if (path === undefined && at(given.value, 'ref') && !isArtifact) return [];
  const entry = isArtifact ? version : (): Trace => given.origin.locate(['path']);
  const place = await needed(given.neededAt(entry), openSource(given.value, sourcePath(path), entry, session));
  const { fileSource, folder } = place;
  const source = withFileOverrides(given, place);
  const tool = toolOf(given, source, place);
  if (tool === 'helm') return renderHelmSource(source, await loadChart(fileSource, folder, entry), session);
  if (tool === 'kustomize') return renderKustomize(source, place, entry, session);
  if (tool === 'directory') return renderDirectory(source, place, entry, session);
  for (const file of fileSource.tree.walk(folder)) {
    fileSource.dependOn(joinPath(folder, file));
    fileSource.claim(joinPath(folder, file));
  }
  throw new InputError(
    `${folder} needs an Argo CD plugin, and none is run; scan its output with --generator, and exclude this`,
    source.origin.locate(['plugin']),
    'unsupported',
  );
}
