// Renders an Application's Helm source.

import { compareText } from '../../base/collections.ts';
import { blamed, blamedLater, InputError } from '../../base/errors.ts';
import { at, isObject, type JsonObject, listAt, type Path, stringAt, stringsAt } from '../../base/json.ts';
import { type Trace, within } from '../../base/origin.ts';
import type { Manifest } from '../../kube/manifest.ts';
import { Blob } from '../../tree/blob.ts';
import { fixedFolderOf, goGlobMatcher } from '../../tree/globs.ts';
import { folderOf, joinPath, nameOf } from '../../tree/paths.ts';
import { Tree } from '../../tree/tree.ts';
import { embeddedHome, type Sourced } from '../../yaml/source.ts';
import { FileSource } from '../file-source.ts';
import { type Folder, sourcePath } from '../gitops/git-source.ts';
import { type Deployer, installRelease } from '../gitops/helm-install.ts';
import { secretValues } from '../gitops/secret-values.ts';
import { valuesFromEntry, valuesFromSetFile } from '../helm/assignments.ts';
import type { Chart } from '../helm/chart.ts';
import { hooksOf } from '../helm/hooks.ts';
import { capabilitiesWith } from '../helm/release.ts';
import { type ValuesSource, valuesFromFile, valuesFromText } from '../helm/values.ts';
import type { RenderSession } from '../session.ts';
import { SOME_COMMIT } from './generators/services.ts';

/** One entry of an Application's sources, with what it needs from the rest of the Application. */
export interface AppSource extends Sourced {
  application: string;
  project: string;
  namespace: string;
  /** The source that `$name` stands for, in which `path` must exist. */
  referenced(name: string, path: string, entry: () => Trace): Promise<Folder>;
  /** That line, unless a patch or a parameter wrote it: then the Application's own. */
  neededAt(line: () => Trace): () => Trace;
}

/** Argo CD's build environment. Any other variable is empty, and `$$` is a dollar sign. */
function withVariables(text: string, { application, project, namespace, value }: AppSource): string {
  const known: JsonObject = {
    NAME: application,
    NAMESPACE: namespace,
    PROJECT_NAME: project,
    REVISION: SOME_COMMIT,
    REVISION_SHORT: SOME_COMMIT.slice(0, 7),
    REVISION_SHORT_8: SOME_COMMIT.slice(0, 8),
    SOURCE_REPO_URL: at(value, 'repoURL') ?? '',
    SOURCE_PATH: at(value, 'path') ?? '',
    SOURCE_TARGET_REVISION: at(value, 'targetRevision') ?? '',
  };
  return text.replace(/\$(?:\$|\{([^}]*)\}|(\d|\w+))/g, (whole, braced?: string, bare?: string) =>
    whole === '$$' ? '$' : `${at(known, /^ARGOCD_APP_(.*)/.exec(braced ?? bare ?? '')?.[1] ?? '') ?? ''}`,
  );
}

/** A folder's own files come before those of its subfolders. */
function matchingFiles({ fileSource }: Folder, pattern: string): string[] {
  const base = fixedFolderOf(pattern);
  const matches = goGlobMatcher(pattern, { braces: true, bang: true, crossing: 'two-stars' });
  const files = fileSource.tree
    .walk(base)
    .map((file) => joinPath(base, file))
    .filter((file) => matches(file));
  return files.sort((a, b) => compareText(folderOf(a), folderOf(b)) || compareText(nameOf(a), nameOf(b)));
}

interface NamedFile {
  fileSource: FileSource;
  path: string;
  entry(): Trace;
  isFromGlob: boolean;
  isSecret?: boolean;
}

/** The helm-secrets plugin's schemes. Those that import a key name it before a `?`. */
const HELM_SECRETS = /^secrets(?::\/\/|\+[\w-]+:\/\/[^?]*\?)/;

/** The files that a field names: in the chart's folder, from its source's root, or in the source `$name`. */
async function filesAt(source: AppSource, home: Folder | undefined, field: Path): Promise<NamedFile[]> {
  const named = stringAt(source.value, ...field) ?? '';
  const written = named.replace(HELM_SECRETS, '');
  const entry = (): Trace => source.origin.locate(field);
  const [, reference, after] = /^\$(?!ARGOCD_)([\w-]+)\/(.*)$/.exec(written) ?? [];
  const rest = withVariables(after ?? written, source);
  const path = reference || rest.startsWith('/') ? sourcePath(rest) : joinPath(home?.folder ?? '.', rest);
  const isValues = field[1] === 'valueFiles';
  const isOptional = isValues && at(source.value, 'helm', 'ignoreMissingValueFiles') === true;
  const isGlob = isValues && /[*?[]/.test(path);
  const place = reference ? await source.referenced(reference, isOptional || isGlob ? '.' : path, entry) : home;
  if (!place) return [];
  const { fileSource } = place;
  const paths = blamed(entry, () =>
    isGlob ? matchingFiles(place, path) : isOptional && !fileSource.read(path) ? [] : [path],
  );
  if (paths.length === 0 && !isOptional) throw new InputError(`${written} matches no file`, entry());
  for (const file of paths) fileSource.dependOn(file);
  return paths.map((file) => ({ fileSource, path: file, entry, isFromGlob: isGlob, isSecret: written !== named }));
}

/** A file counts once: where it is first listed by name, else where a glob first matches it. */
async function valueFiles(source: AppSource, chart: Folder, session: RenderSession): Promise<ValuesSource[]> {
  const lists = stringsAt(source.value, 'helm', 'valueFiles').map(async (written, index): Promise<NamedFile[]> => {
    const field = ['helm', 'valueFiles', index];
    if (!/^https?:\/\//.test(written)) return filesAt(source, chart, field);
    const entry = (): Trace => source.origin.locate(field);
    const url = withVariables(written, source);
    const tree = Tree.of([[nameOf(url), await blamedLater(entry, session.context.fetcher.file(url))]]);
    return [
      {
        fileSource: FileSource.foreign(tree, url.slice(0, url.lastIndexOf('/')), entry),
        path: nameOf(url),
        entry,
        isFromGlob: false,
      },
    ];
  });
  const files = (await Promise.all(lists)).flat();
  const isSame = (a: NamedFile, b: NamedFile): boolean => a.path === b.path && a.fileSource.tree === b.fileSource.tree;
  const ranked = [...files.filter(({ isFromGlob }) => !isFromGlob), ...files];
  return files
    .filter((file) => ranked.find((other) => isSame(file, other)) === file)
    .flatMap(({ fileSource, path, entry, isSecret }) =>
      valuesFromFile(fileSource, path, entry).map((values) => (isSecret ? secretValues(values, session) : values)),
    );
}

/** Reads the `$name/` files ahead of the chart, so that a change to one counts even if the chart cannot be had. */
export async function readReferencedFiles(source: AppSource): Promise<void> {
  const fields = [
    ...[...listAt(source.value, 'helm', 'valueFiles').keys()].map((index) => ['helm', 'valueFiles', index]),
    ...[...listAt(source.value, 'helm', 'fileParameters').keys()].map((index) => [
      'helm',
      'fileParameters',
      index,
      'path',
    ]),
  ];
  const referenced = fields.filter((field) => stringAt(source.value, ...field)?.startsWith('$'));
  const found = await Promise.allSettled(referenced.map((field) => filesAt(source, undefined, field)));
  for (const { fileSource, path } of found.flatMap((one) => (one.status === 'fulfilled' ? one.value : [])))
    fileSource.claim(path);
}

/** Helm applies every `--set`, then every `--set-string`, then every `--set-file`. */
async function parameters(source: AppSource, chart: Folder): Promise<ValuesSource[]> {
  const { value, origin } = source;
  const assignments = (asString: boolean): ValuesSource[] =>
    listAt(value, 'helm', 'parameters').flatMap((parameter, index) => {
      if ((at(parameter, 'forceString') === true) !== asString) return [];
      const text = withVariables(`${at(parameter, 'value') ?? ''}`, source);
      const escaped = /^\{.*\}$/s.test(text) ? text : text.replace(/(?<!\\),/g, '\\,');
      return valuesFromEntry(
        `${stringAt(parameter, 'name')}=${escaped}`,
        { origin, path: ['helm', 'parameters', index, 'value'] },
        asString,
      );
    });
  const fromFiles = listAt(value, 'helm', 'fileParameters').map(async (parameter, index) => {
    const files = await filesAt(source, chart, ['helm', 'fileParameters', index, 'path']);
    return files.map(({ fileSource, path, entry }) =>
      valuesFromSetFile(stringAt(parameter, 'name') ?? '', fileSource.require(path, entry), entry),
    );
  });
  return [...assignments(false), ...assignments(true), ...(await Promise.all(fromFiles)).flat()];
}

/** `valuesObject` replaces `values`; it does not merge with it. */
function inlineValues({ value, origin }: AppSource): ValuesSource[] {
  const object = at(value, 'helm', 'valuesObject');
  const text = stringAt(value, 'helm', 'values');
  if (isObject(object)) return [{ value: object, origin: within(origin, 'helm', 'valuesObject'), dropsNulls: true }];
  return text === undefined ? [] : valuesFromText(embeddedHome({ origin, path: ['helm', 'values'] }), new Blob(text));
}

export async function renderHelmSource(source: AppSource, chart: Chart, session: RenderSession): Promise<Manifest[]> {
  const helm = at(source.value, 'helm');
  const given = [...(await valueFiles(source, chart, session)), ...inlineValues(source)];
  // With no values of its own, a fix for a chart from elsewhere still needs a place to go.
  const fallback =
    given.length === 0 && !chart.fileSource.isLocal
      ? [{ value: {}, origin: within(source.origin, 'helm', 'valuesObject'), dropsNulls: true }]
      : [];
  const release = {
    chart,
    name: stringAt(helm, 'releaseName') ?? source.application,
    namespace: stringAt(helm, 'namespace') ?? source.namespace,
    values: [...given, ...fallback, ...(await parameters(source, chart))],
    skipsSchema: at(helm, 'skipSchemaValidation') === true,
    capabilities: capabilitiesWith(session.context.capabilities, helm),
  };
  const finish: Deployer['finish'] = ({ manifests }, own) =>
    own.created(manifests, ({ value }) =>
      at(helm, 'skipTests') === true && hooksOf(value).some((hook) => hook.startsWith('test'))
        ? 'skipTests leaves it out'
        : undefined,
    );
  const valuesLine = source.neededAt(() => source.origin.locate(['helm']));
  return installRelease(release, { valuesName: "the Application's helm.valuesObject", valuesLine, finish }, session);
}
