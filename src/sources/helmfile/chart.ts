// Decides which chart a helmfile's release names.

import { InputError } from '../../base/errors.ts';
import { at, stringAt } from '../../base/json.ts';
import type { Trace } from '../../base/origin.ts';
import { isInRange } from '../../gotemplate/functions/versions.ts';
import type { ChartReference } from '../../host/download/access.ts';
import { folderOf, joinPath, nameOf } from '../../tree/paths.ts';
import type { Sourced } from '../../yaml/source.ts';
import type { Folder } from '../gitops/git-source.ts';
import { holdsUnknown } from '../gitops/unknown-values.ts';
import { type Chart, fetchChart, loadArchive, loadChart, textOf } from '../helm/chart.ts';
import type { RenderSession } from '../session.ts';
import { isRemote, locateFiles, unsupported } from './files.ts';
import { fieldsIn, itemsIn } from './layers.ts';

export interface ChartSearch {
  home: Folder;
  repositories: Sourced[];
  lockFile: string | undefined;
  /** `devel`: without a version, a prerelease counts too. */
  takesPrereleases: boolean;
  session: RenderSession;
}

const ANY_VERSION = '>0.0.0-0';

/** As in helmfile, the first entry of that name in the release's range counts. A registry's chart goes by its last part. */
function lockedVersion({ home, lockFile }: ChartSearch, name: string, range: string | undefined): Sourced | undefined {
  if (!lockFile) return undefined;
  const { fileSource } = home;
  const blob = fileSource.tree.read(lockFile);
  const entries = blob ? itemsIn([fileSource.document(lockFile, blob)], 'dependencies') : [];
  const own = entries.filter(({ value }) => [name, nameOf(name)].includes(stringAt(value, 'name') ?? ''));
  const locked = fieldsIn(own, 'version').find(({ value }) => isInRange(`${value}`, range ?? '*'));
  if (!locked || `${locked.value}` === range) return undefined;
  fileSource.dependOn(lockFile);
  return locked;
}

/** Undefined for a path. A repository that the helmfile does not declare may be one of the user's own. */
function remoteChartOf(
  written: string,
  range: string | undefined,
  search: ChartSearch,
): (ChartReference & { locked?: Sourced }) | undefined {
  const { home, repositories, takesPrereleases } = search;
  const version = range ?? (takesPrereleases ? ANY_VERSION : undefined);
  const [, address, tag] = /^oci:\/\/([^/]+\/[^:@]+)(?::([^@]+))?/.exec(written) ?? [];
  if (address)
    return {
      repository: `oci://${folderOf(address)}`,
      name: nameOf(address),
      version: /@(sha256:\w+)$/.exec(written)?.[1] ?? tag ?? version,
      byHelm: true,
    };
  const [, alias, name] = /^(\w[\w.-]*)\/(.+)$/.exec(written) ?? [];
  if (!alias || !name || isRemote(written)) return undefined;
  const declared = repositories.findLast(({ value }) => stringAt(value, 'name') === alias)?.value;
  if (!declared && (home.fileSource.tree.typeOf(joinPath(home.folder, written)) || name.split('/').length > 2))
    return undefined;
  const url = stringAt(declared, 'url') ?? `@${alias}`;
  const repository = at(declared, 'oci') === true ? `oci://${url.replace(/^oci:\/\//, '')}` : url;
  const locked = declared ? lockedVersion(search, name, range) : undefined;
  return { repository, name, version: locked ? `${locked.value}` : version, byHelm: true, locked };
}

/** The helm-git plugin's repository is a folder of charts: `git+URL@FOLDER?ref=REF`. */
function pathInGit({ repository, name }: ChartReference): string | undefined {
  const [, folder, query = ''] = /^(git\+[^?]*?)\/*(\?.*)?$/.exec(repository) ?? [];
  return folder && `${folder}${/\/[^/]*\/[^/]+\/.*@/.test(folder) ? '/' : '@'}${name}${query}`;
}

/** A folder without a Chart.yaml holds a kustomization or plain manifests, which helmfile makes a chart of. */
export async function openChart(
  written: string,
  version: string | undefined,
  line: (field: string) => Trace,
  search: ChartSearch,
): Promise<Chart | Folder> {
  const { home, session } = search;
  const named = (): Trace => line('chart');
  const reference = remoteChartOf(written, version, search);
  if (!written) throw new InputError('it names no chart', named());
  if (holdsUnknown(reference && [reference.repository, reference.name, reference.version ?? '']))
    throw new InputError('its chart depends on a value that is not in the repository', named(), 'unknown-value');
  if (/^(?:s3|gs):/.test(reference?.repository ?? ''))
    throw unsupported('its repository needs a plugin of helm, and none is run', named());
  const inGit = reference && pathInGit(reference);
  if (reference && !inGit)
    return fetchChart(
      session.context.fetcher,
      reference,
      () => reference.locked?.origin.locate([]) ?? line(version ? 'version' : 'chart'),
    );
  const [found] = await locateFiles(home, inGit || written, named, session);
  if (!found) throw new InputError(`${written} does not exist`, named());
  const { fileSource, path } = found;
  if (fileSource.tree.typeOf(path) === 'file') return loadArchive(fileSource.require(path, named), path, named);
  const folder = fileSource.tree.realPath(path);
  return fileSource.read(joinPath(folder, 'Chart.yaml'))
    ? loadChart(fileSource, folder, named)
    : { fileSource, folder };
}

/** A release's own `dependencies` become subcharts. helmfile's lock does not hold for them. */
export async function withAddedDependencies(chart: Chart, entries: Sourced[], search: ChartSearch): Promise<Chart> {
  const added = { dependencies: [...chart.dependencies], subcharts: [...chart.subcharts] };
  for (const { value, origin } of entries) {
    const line = (field: string): Trace => origin.locate([field]);
    const subchart = await openChart(stringAt(value, 'chart') ?? '', textOf(at(value, 'version')), line, {
      ...search,
      lockFile: undefined,
    });
    if (!('metadata' in subchart)) throw unsupported('this dependency is no chart', line('chart'));
    const { name, version = '*' } = subchart;
    const alias = stringAt(value, 'alias');
    const declared = { name, version, ...(alias && { alias }) };
    added.subcharts.push(subchart);
    added.dependencies.push({
      value: declared,
      origin,
      name,
      version,
      key: alias ?? name,
      repository: undefined,
      conditions: [],
      tags: [],
    });
  }
  return { ...chart, ...added };
}
