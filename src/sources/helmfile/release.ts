// Renders one release of a helmfile, or says what it depends on that is not run.

import { InputError } from '../../base/errors.ts';
import { at, formatPath, type Json, listAt, objectAt, stringAt, stringsAt } from '../../base/json.ts';
import { pinned, placeOf, type Trace, within } from '../../base/origin.ts';
import type { Manifest } from '../../kube/manifest.ts';
import { joinPath } from '../../tree/paths.ts';
import type { Sourced } from '../../yaml/source.ts';
import type { Folder } from '../gitops/git-source.ts';
import { type Deployer, installRelease, withoutTests } from '../gitops/helm-install.ts';
import { holdsUnknown, stringPaths, UNDECIDED, UNKNOWN } from '../gitops/unknown-values.ts';
import { valuesFromEntry, valuesFromSetFile } from '../helm/assignments.ts';
import type { ValuesSource } from '../helm/values.ts';
import { implied, type RenderedObjects, readKustomization } from '../kustomize/layer.ts';
import { builtManifests, gather, runBuild } from '../kustomize/render.ts';
import { defineUnit, type RenderSession } from '../session.ts';
import type { Unit } from '../unit.ts';
import { openChart, withAddedDependencies } from './chart.ts';
import { locateFiles, unsupported } from './files.ts';
import { fieldIn, fieldsIn, itemsIn } from './layers.ts';
import { type ReleasePatches, withPatches } from './patches.ts';
import type { ReleaseSpec } from './release-spec.ts';
import type { HelmfileState } from './state.ts';
import { HelmfileTemplates } from './templates.ts';
import { readSecrets, readValues, type ValuesReading, withoutReferences } from './values.ts';

async function assignment(
  { value, origin }: Sourced,
  asString: boolean,
  { home, session }: ValuesReading,
): Promise<ValuesSource[]> {
  const line = (): Trace => origin.locate([]);
  const escaped = (text: Json | undefined): string => withoutReferences(`${text ?? ''}`).replace(/[,{}]/g, '\\$&');
  const name = stringAt(value, 'name');
  const file = stringAt(value, 'file');
  if (name === undefined)
    throw new InputError('this entry has no name', line(), holdsUnknown(value) ? 'unknown-value' : 'invalid');
  if (file) {
    const [found] = await locateFiles(home, file, line, session);
    if (!found) throw new InputError(`${file} does not exist`, line());
    return [valuesFromSetFile(name, found.fileSource.require(found.path, line), line)];
  }
  const list = listAt(value, 'values');
  const text = list.length > 0 ? `{${list.map(escaped).join()}}` : escaped(at(value, 'value'));
  return text
    ? valuesFromEntry(`${escaped(name)}=${text}`, { origin, path: [list.length > 0 ? 'values' : 'value'] }, asString)
    : [];
}

async function inputsOf(
  { layers }: ReleaseSpec,
  reading: ValuesReading,
): Promise<{ values: ValuesSource[]; patches: ReleasePatches }> {
  const { home, data, session } = reading;
  const templates = new HelmfileTemplates(home, data, session);
  const filled = (field: string): Sourced[] => itemsIn(layers, field).map((one) => templates.filled(one));
  const paths = (field: string): Sourced[] =>
    itemsIn(layers, field).map((one) => (typeof one.value === 'string' ? templates.filled(one) : one));
  const pending = [
    readValues([...filled('valuesTemplate'), ...paths('values')], reading),
    readSecrets(paths('secrets'), reading),
    ...['strategicMergePatches', 'jsonPatches', 'transformers'].map((field) => readValues(paths(field), reading)),
  ];
  await Promise.allSettled(pending);
  const [files = [], secrets = [], merges = [], operations = [], transformers = []] = await Promise.all(pending);
  const fromEnvironment = itemsIn(layers, 'env').map(({ value, origin }) => ({
    value: { ...objectAt(value), value: UNKNOWN },
    origin,
  }));
  const set = [...filled('setTemplate'), ...itemsIn(layers, 'set'), ...fromEnvironment].map((one) =>
    assignment(one, false, reading),
  );
  const strings = itemsIn(layers, 'setString').map((one) => assignment(one, true, reading));
  return {
    values: [...files, ...secrets, ...(await Promise.all([...set, ...strings])).flat()],
    patches: { merges, operations, transformers },
  };
}

function refuseUndecided(sources: Partial<Sourced>[]): void {
  for (const { value = null, origin } of sources) {
    const [path] = stringPaths(value, (text) => text.includes(UNDECIDED));
    const reason = `${formatPath(path ?? [])} depends on a command, which is not run, or on a value that is not in the repository`;
    if (path) throw new InputError(reason, origin?.locate(path), 'unknown-value');
  }
}

/** A hook matters if it grants or labels something, or if it prepares the chart or a values file. */
function refuseCommands({ layers, chart, name }: ReleaseSpec, state: HelmfileState, session: RenderSession): void {
  const [renderer] = [
    ...fieldsIn(layers, 'postRenderer'),
    ...fieldsIn(state.parts.flat(), 'helmDefaults', 'postRenderer'),
  ];
  if (renderer) throw unsupported('its postRenderer is not run', renderer.origin.locate([]));
  const flags = ['args', 'syncArgs'].flatMap((key) => itemsIn(state.parts.flat(), 'helmDefaults', key));
  const flag = flags.find(({ value }) => /^(?:--set|--values|-f\b|--post-renderer|--devel|--version)/.test(`${value}`));
  if (flag) throw unsupported('a flag under helmDefaults changes what it renders', flag.origin.locate([]));
  const files = [chart, ...itemsIn(layers, 'values').flatMap(({ value }) => stringAt(value) ?? [])].map((path) =>
    joinPath(path),
  );
  for (const { value, origin } of [...itemsIn(layers, 'hooks'), ...state.list('hooks')]) {
    const command = JSON.stringify([at(value, 'command'), at(value, 'args')]);
    const prepares =
      stringsAt(value, 'events').includes('prepare') &&
      [...files, '.Release.Chart'].some((path) => command.includes(path));
    if (prepares || /pod-security\.kubernetes\.io|add-scc-to/.test(command))
      throw unsupported(
        `a hook ${prepares ? 'prepares its files' : 'changes what its namespace admits'}, and no hook is run`,
        origin.locate([]),
      );
    session.assumeOf(name, 'No helmfile hook is run; those of %s are assumed to change no verdict.');
  }
}

/** Its values can only set images, names and the like. */
async function renderFolder(
  { fileSource, folder }: Folder,
  line: () => Trace,
  session: RenderSession,
): Promise<RenderedObjects> {
  const own = readKustomization(fileSource, folder);
  const resources = fileSource.tree.walk(folder).filter((file) => /\.ya?ml$/.test(file));
  const built = await runBuild(
    await gather(own ?? implied(fileSource, folder, { resources }, { origin: pinned(line), path: [] }), session),
    session,
  );
  return { blob: built.text, manifests: builtManifests(built, session) };
}

function takesPrereleases(layers: Sourced[], state: HelmfileState): boolean {
  return (fieldIn(layers, 'devel') ?? state.setting('helmDefaults', 'devel'))?.value === true;
}

async function render(spec: ReleaseSpec, state: HelmfileState, session: RenderSession): Promise<Manifest[]> {
  const { name, layers, data, lineOf } = spec;
  const home = state.home.fileSource.isLocal ? { ...state.home, fileSource: session.repository } : state.home;
  const onMissing = stringAt(fieldIn(layers, 'missingFileHandler')?.value);
  const search = {
    home,
    repositories: state.list('repositories'),
    lockFile: state.lockFile,
    takesPrereleases: takesPrereleases(layers, state),
    session,
  };
  const opening = openChart(spec.chart, spec.version || undefined, lineOf, search);
  const reading = inputsOf(spec, { home, data, onMissing, session });
  await Promise.allSettled([opening, reading]);
  if (spec.unknownKey) throw spec.unknownKey;
  refuseCommands(spec, state, session);
  const { values, patches } = await reading;
  refuseUndecided([...values, ...Object.values(patches).flat()]);
  if (holdsUnknown(spec.namespace))
    throw new InputError(
      'its namespace depends on a value that is not in the repository',
      lineOf('namespace'),
      'unknown-value',
    );
  const opened = await opening;
  if (!('metadata' in opened))
    return withPatches(await renderFolder(opened, () => lineOf('chart'), session), patches, session);
  const cluster = session.context.capabilities;
  const more = [...itemsIn(layers, 'apiVersions'), ...state.list('apiVersions')].map(({ value }) => `${value}`);
  // With no values of its own, a fix for a chart from elsewhere still needs a place to go.
  const entry = layers.slice(-1);
  const needsPlace =
    !opened.fileSource.isLocal && values.every(({ set }) => set) && itemsIn(entry, 'values').length === 0;
  const empty = entry.map(({ origin }) => ({ value: {}, origin: within(origin, 'values', 0) }));
  const wanted = {
    chart: await withAddedDependencies(opened, itemsIn(layers, 'dependencies'), search),
    name,
    namespace: spec.namespace || session.context.namespace,
    values: needsPlace ? [...empty, ...values] : values,
    capabilities: { ...cluster, apiVersions: [...cluster.apiVersions, ...more] },
    skipsSchema:
      (fieldIn(layers, 'skipSchemaValidation') ?? state.setting('helmDefaults', 'skipSchemaValidation'))?.value ===
      true,
  };
  const finish: Deployer['finish'] = async ({ text, manifests }, own) =>
    withoutTests({ manifests: await withPatches({ blob: text, manifests }, patches, own) }, own);
  return installRelease(
    wanted,
    { valuesName: "the release's values", valuesLine: () => lineOf('values'), finish },
    session,
  );
}

/** All that decides the release and is in none of its own files. */
function requestOf({ layers, data, name, chart, version, unknownKey }: ReleaseSpec, state: HelmfileState): Json {
  const written = layers.map(({ value }) => value);
  const repositories = state
    .list('repositories')
    .filter(({ value }) => chart.startsWith(`${stringAt(value, 'name')}/`));
  const usesValues = /\{\{|\.gotmpl/.test(JSON.stringify(written));
  return {
    name,
    chart,
    version,
    written,
    lockFile: state.lockFile,
    takesPrereleases: takesPrereleases(layers, state),
    unknownKey: unknownKey?.message ?? null,
    repositories: repositories.map(({ value }) => value),
    values: usesValues ? data.values.value : null,
  };
}

export function helmfileReleaseUnit(spec: ReleaseSpec, state: HelmfileState, isOneOfSeveral: boolean): Unit {
  const { name, kubeContext, lineOf } = spec;
  const namespace = spec.namespace && !holdsUnknown(spec.namespace) ? spec.namespace : undefined;
  const clusterId =
    [isOneOfSeveral && state.environment, !holdsUnknown(kubeContext) && kubeContext].find(Boolean) || undefined;
  const id = ['Helmfile', namespace ?? [], name].flat().join('/');
  const unit = {
    id,
    type: 'release',
    place: () => placeOf(lineOf()),
    namespace,
    clusterId,
    request: requestOf(spec, state),
  } as const;
  return defineUnit(unit, (session) =>
    render(spec, state, session).catch((error: unknown) => {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(
        `release ${name}, in namespace ${namespace ?? session.context.namespace}: ${error.message}`,
        error.place,
        error.code,
        error.missingKey,
      );
    }),
  );
}
