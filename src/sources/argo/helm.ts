import { compareText } from '../../base/collections.ts';
import { blamed, blamedLater, InputError } from '../../base/errors.ts';
import { at, isObject, listAt, type Path, stringAt } from '../../base/json.ts';
import { pinned, rewriteAll, type Trace, within } from '../../base/origin.ts';
import type { Manifest } from '../../kube/manifest.ts';
import { Blob } from '../../tree/blob.ts';
import { globMatcher } from '../../tree/globs.ts';
import { folderOf, joinPath, nameOf } from '../../tree/paths.ts';
import { embeddedHome, foreignHome, type Sourced } from '../../yaml/source.ts';
import type { Folder } from '../gitops/git-source.ts';
import type { Chart } from '../helm/chart.ts';
import { capabilitiesWith } from '../helm/release.ts';
import { renderRelease } from '../helm/render.ts';
import { type ValuesSource, valuesFromFile, valuesFromSet, valuesFromText } from '../helm/values.ts';
import type { RenderSession } from '../session.ts';

/** One entry of an Application's sources, with what it needs from the rest of the Application. */
export interface AppSource extends Sourced {
  application: string;
  namespace: string;
  /** The source that `$name` stands for, in which `path` must exist. */
  referenced(name: string, path: string, entry: () => Trace): Promise<Folder>;
  /** That line, unless a patch or a parameter wrote it: then the Application's own. */
  neededAt(line: () => Trace): () => Trace;
}

function withVariables(text: string, { application, namespace }: AppSource): string {
  return text.replace(/\$\{?ARGOCD_APP_(NAMESPACE|NAME)\b\}?/g, (_, which) =>
    which === 'NAME' ? application : namespace,
  );
}

/** A folder's own files come before those of its subfolders. */
function matchingFiles({ fileSource }: Folder, pattern: string): string[] {
  const base = folderOf(`${pattern.slice(0, pattern.search(/[*?[]/))}x`);
  const matches = globMatcher(pattern);
  const files = fileSource.tree
    .walk(base)
    .map((file) => joinPath(base, file))
    .filter((file) => matches(file));
  return files.sort((a, b) => compareText(folderOf(a), folderOf(b)) || compareText(nameOf(a), nameOf(b)));
}

async function valueFile(
  source: AppSource,
  home: Folder | undefined,
  index: number,
  session: RenderSession,
): Promise<ValuesSource[]> {
  const written = withVariables(stringAt(source.value, 'helm', 'valueFiles', index) ?? '', source);
  const entry = (): Trace => source.origin.locate(['helm', 'valueFiles', index]);
  if (/^https?:\/\//.test(written))
    return valuesFromText(foreignHome(written, entry), await blamedLater(entry, session.context.fetcher.file(written)));
  const [, reference, rest = written] = /^\$([\w-]+)\/(.*)$/.exec(written) ?? [];
  const path =
    reference || rest.startsWith('/') ? joinPath(rest.replace(/^\/+/, '')) : joinPath(home?.folder ?? '.', rest);
  const isOptional = at(source.value, 'helm', 'ignoreMissingValueFiles') === true;
  const isGlob = /[*?[]/.test(path);
  const place = reference ? await source.referenced(reference, isOptional || isGlob ? '.' : path, entry) : home;
  if (!place) return [];
  const files = blamed(entry, () =>
    isGlob ? matchingFiles(place, path) : isOptional && !place.fileSource.read(path) ? [] : [path],
  );
  if (files.length === 0 && !isOptional) throw new InputError(`${written} matches no file`, entry());
  return files.flatMap((file) => valuesFromFile(place.fileSource, file, entry));
}

/** Reads the `$name/` files ahead of the chart, so that a change to one counts even if the chart cannot be had. */
export async function referencedValues(source: AppSource, session: RenderSession): Promise<void> {
  const files = [...listAt(source.value, 'helm', 'valueFiles').entries()];
  await Promise.allSettled(
    files.map(([index, file]) => (`${file}`.startsWith('$') ? valueFile(source, undefined, index, session) : [])),
  );
}

function parameters(source: AppSource, { fileSource, folder }: Folder): ValuesSource[] {
  const { value, origin } = source;
  const assignments = (field: string, textAt: (path: Path) => string): ValuesSource[] =>
    listAt(value, 'helm', field).flatMap((parameter, index) => {
      const path = ['helm', field, index, field === 'parameters' ? 'value' : 'path'];
      const line = (): Trace => origin.locate(path);
      const text = textAt(path);
      const escaped = /^\{.*\}$/s.test(text) ? text : text.replace(/(?<!\\),/g, '\\,');
      const own = {
        ...pinned(line),
        rewrite: (changes: { value?: unknown }[]) =>
          field === 'parameters' && changes.every((change) => typeof change.value !== 'object')
            ? rewriteAll(
                changes.map((change) =>
                  change.value === undefined
                    ? { origin, path: path.slice(0, -1) }
                    : { origin, path, value: `${change.value}` },
                ),
              )
            : [],
      };
      const asString = field !== 'parameters' || at(parameter, 'forceString') === true;
      return blamed(line, () => valuesFromSet(`${stringAt(parameter, 'name')}=${escaped}`, own, asString));
    });
  return [
    ...assignments('parameters', (path) => withVariables(`${at(value, ...path) ?? ''}`, source)),
    ...assignments(
      'fileParameters',
      (path) => fileSource.require(joinPath(folder, stringAt(value, ...path) ?? ''), () => origin.locate(path)).text,
    ),
  ];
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
  const files = await Promise.all(
    [...listAt(helm, 'valueFiles').keys()].map((index) => valueFile(source, chart, index, session)),
  );
  const given = [...files.flat(), ...inlineValues(source)];
  // With no values of its own, a fix for a chart from elsewhere still needs a place to go.
  const fallback =
    given.length === 0 && !chart.fileSource.isLocal
      ? [{ value: {}, origin: within(source.origin, 'helm', 'valuesObject'), dropsNulls: true }]
      : [];
  const release = {
    chart,
    name: stringAt(helm, 'releaseName') ?? source.application,
    namespace: stringAt(helm, 'namespace') ?? source.namespace,
    values: [...given, ...fallback, ...parameters(source, chart)],
    skipsSchema: at(helm, 'skipSchemaValidation') === true,
    capabilities: capabilitiesWith(session.context.capabilities, helm),
  };
  const howToSet = (key: string): string => `set ${key} under the Application's helm.valuesObject`;
  return (await renderRelease(release, session, howToSet)).manifests;
}
