import { InputError } from '../../base/errors.ts';
import { at, type Json, mergeDeep, stringAt } from '../../base/json.ts';
import { routed, type Trace } from '../../base/origin.ts';
import type { GitReference } from '../../host/download/access.ts';
import type { Manifest } from '../../kube/manifest.ts';
import { folderOf, joinPath, nameOf } from '../../tree/paths.ts';
import { type Folder, openGitSource, sourcePath } from '../gitops/git-source.ts';
import { needed } from '../gitops/release.ts';
import { fetchChart, loadChart, textOf } from '../helm/chart.ts';
import { kustomizationIn } from '../kustomize/fields.ts';
import { overridden, readKustomization, withoutMissingComponents } from '../kustomize/layer.ts';
import { renderKustomization } from '../kustomize/render.ts';
import type { RenderSession } from '../session.ts';
import { crossingMatcher } from './globs.ts';
import { type AppSource, referencedValues, renderHelmSource } from './helm.ts';

export function gitReferenceOf(source: Json | undefined, revisionField = 'targetRevision'): GitReference {
  const revision = textOf(at(source, revisionField));
  const isRange = revision !== undefined && /^[~^<>=]|\*|\.x$/.test(revision);
  return {
    url: stringAt(source, 'repoURL') ?? '',
    ref: isRange || revision === 'HEAD' ? undefined : revision,
    range: isRange ? revision : undefined,
  };
}

/** `.argocd-source.yaml` files in the source's folder override its settings. */
function withFileOverrides(source: AppSource, { fileSource, folder }: Folder): AppSource {
  let result = source;
  for (const path of ['.argocd-source.yaml', `.argocd-source-${source.application}.yaml`].map((name) =>
    joinPath(folder, name),
  )) {
    const blob = fileSource.read(path);
    if (!blob) continue;
    const under = result;
    const over = fileSource.document(path, blob);
    const origin = routed((asked) => ({
      origin: at(over.value, ...asked.slice(0, 2)) === undefined ? under.origin : over.origin,
      path: asked,
    }));
    result = { ...under, value: mergeDeep(under.value, over.value ?? {}), origin };
  }
  return result;
}

function renderDirectory(
  { value }: AppSource,
  { fileSource, folder }: Folder,
  entry: () => Trace,
  session: RenderSession,
): Manifest[] {
  const [include, exclude] = ['include', 'exclude'].map((field) => {
    const pattern = stringAt(value, 'directory', field);
    return pattern === undefined ? undefined : crossingMatcher(pattern);
  });
  const recurses = at(value, 'directory', 'recurse') === true;
  const files = fileSource.tree
    .walk(folder, (path) => !recurses && path.endsWith('/'))
    .filter((path) => /\.(?:ya?ml|json|jsonnet)$/.test(path) && (include?.(path) ?? true) && !exclude?.(path));
  return files.flatMap((name) => {
    const path = joinPath(folder, name);
    const blob = fileSource.require(path, entry);
    fileSource.claim(path);
    if (blob.text.includes('+argocd:skip-file-rendering')) return [];
    if (name.endsWith('.jsonnet')) {
      session.report(
        new InputError(
          `${path} is Jsonnet, which is not run; scan its output with --generator, and exclude this`,
          entry(),
        ),
      );
      return [];
    }
    return session.read(fileSource.home(path), blob);
  });
}

function renderKustomize(
  source: AppSource,
  { fileSource, folder }: Folder,
  entry: () => Trace,
  session: RenderSession,
): Promise<Manifest[]> {
  const own = readKustomization(fileSource, folder);
  if (!own) throw new InputError(`${folder} has no kustomization.yaml`, entry());
  const fields = [
    'namePrefix',
    'nameSuffix',
    'namespace',
    'commonLabels',
    'commonAnnotations',
    'patches',
    'components',
  ];
  const edited = overridden(
    own,
    fields.map((field) => ({ field, from: source, path: ['kustomize', field] })),
  );
  const skipsMissing = at(source.value, 'kustomize', 'ignoreMissingComponents') === true;
  const kustomization = skipsMissing ? withoutMissingComponents(edited) : edited;
  return renderKustomization(kustomization, session, { origin: source.origin, path: ['kustomize', 'patches'] });
}

/** Argo CD drops a tool's settings when all are empty, as `directory: {recurse: false}` is. */
function hasSettings(settings: Json | undefined): boolean {
  return typeof settings === 'object' && settings ? Object.values(settings).some(hasSettings) : Boolean(settings);
}

/** Renders one source with the tool that Argo CD would choose: the one it names, else the one its folder calls for. */
export async function renderSource(given: AppSource, session: RenderSession): Promise<Manifest[]> {
  const url = stringAt(given.value, 'repoURL') ?? '';
  const name = stringAt(given.value, 'chart');
  await referencedValues(given, session);
  if (name || url.startsWith('oci://')) {
    const address = url.replace(/^oci:\/\//, '');
    const repository = name ? (/^https?:/.test(url) ? url : `oci://${address}`) : `oci://${folderOf(address)}`;
    const reference = { repository, name: name ?? nameOf(address), version: textOf(at(given.value, 'targetRevision')) };
    const version = (): Trace => given.origin.locate(['targetRevision']);
    await needed(given.neededAt(version), session.context.fetcher.chart(reference));
    return renderHelmSource(given, await fetchChart(session.context.fetcher, reference, version), session);
  }
  const path = stringAt(given.value, 'path');
  if (path === undefined && at(given.value, 'ref')) return [];
  const entry = (): Trace => given.origin.locate(['path']);
  const place = await needed(
    given.neededAt(entry),
    openGitSource(gitReferenceOf(given.value), sourcePath(path), entry, session),
  );
  const { fileSource, folder } = place;
  const source = withFileOverrides(given, place);
  const detected = fileSource.read(joinPath(folder, 'Chart.yaml'))
    ? 'helm'
    : kustomizationIn(fileSource.tree, folder)
      ? 'kustomize'
      : 'directory';
  const named = ['helm', 'kustomize', 'directory'].find((field) => hasSettings(at(source.value, field)));
  const tool = at(source.value, 'plugin') ? 'plugin' : (named ?? detected);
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
