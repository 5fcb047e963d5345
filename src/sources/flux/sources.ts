import { InputError } from '../../base/errors.ts';
import { at, type Json, listAt, stringAt } from '../../base/json.ts';
import type { Trace } from '../../base/origin.ts';
import { withoutCredentials } from '../../base/url.ts';
import type { GitReference } from '../../host/download/access.ts';
import { isUnder, joinPath, relativePath } from '../../tree/paths.ts';
import { type Folder, openGitSource, sourcePath } from '../gitops/git-source.ts';
import { textOf } from '../helm/chart.ts';
import type { RenderSession } from '../session.ts';
import type { Catalog, Found } from '../unit.ts';

export interface SourceRef {
  kind: string;
  namespace: string;
  name: string;
}

export function readRef(ref: Json | undefined, namespace: string): SourceRef {
  return {
    kind: stringAt(ref, 'kind') ?? 'HelmRepository',
    namespace: stringAt(ref, 'namespace') ?? namespace,
    name: stringAt(ref, 'name') ?? '',
  };
}

export function describeRef({ kind, namespace, name }: SourceRef): string {
  return `${kind} ${namespace}/${name}`;
}

export function findRef(catalog: Catalog, { kind, namespace, name }: SourceRef): Found | undefined {
  if (kind !== 'ExternalArtifact') return catalog.find(kind, namespace, name);
  const makesIt = ({ manifest }: Found): boolean =>
    listAt(manifest.value, 'spec', 'artifacts').some((one) => stringAt(one, 'name') === name);
  return catalog.all('ArtifactGenerator').find((generator) => generator.namespace === namespace && makesIt(generator));
}

function gitReference({ manifest: { value } }: Found): GitReference {
  const field = (name: string): string | undefined => textOf(at(value, 'spec', 'ref', name));
  const exact = field('commit') ?? field('name');
  const range = exact ? undefined : field('semver');
  return {
    url: stringAt(value, 'spec', 'url') ?? '',
    range,
    ref: range ? undefined : (exact ?? field('tag') ?? field('branch')),
  };
}

/** Where a path of a generated artifact comes from, when whole folders are copied into it. */
function artifactOrigin(
  { manifest: { value }, namespace }: Found,
  name: string,
  path: string,
): { ref: SourceRef; path: string } | undefined {
  const artifact = listAt(value, 'spec', 'artifacts').find((one) => stringAt(one, 'name') === name);
  const copies = listAt(artifact, 'copy').map((copy) => {
    const [, alias, from] = /^@([^/]+)\/([^*?[{]*)\*\*$/.exec(stringAt(copy, 'from') ?? '') ?? [];
    return {
      alias,
      from,
      to: sourcePath(stringAt(copy, 'to')?.replace(/^@artifact/, '')),
      isPlain: !at(copy, 'strategy') && !at(copy, 'exclude'),
    };
  });
  // The folders must keep their places relative to each other, or `../base` would lead elsewhere.
  const offsets = new Set(
    copies.map(({ alias, from = '', to }) => `${alias}/${joinPath(sourcePath(from), relativePath(to, '.'))}`),
  );
  const copy = copies.findLast(({ to }) => isUnder(path, to));
  if (!copy || offsets.size > 1 || copies.some(({ from, isPlain }) => from === undefined || !isPlain)) return undefined;
  const source = listAt(value, 'spec', 'sources').find((one) => stringAt(one, 'alias') === copy.alias);
  return { ref: readRef(source, namespace), path: joinPath(sourcePath(copy.from), relativePath(copy.to, path)) };
}

/** The folder that a path names in a Flux source. */
export async function openFluxSource(
  catalog: Catalog,
  ref: SourceRef,
  path: string,
  entry: () => Trace,
  session: RenderSession,
): Promise<Folder> {
  const found = findRef(catalog, ref);
  if (ref.kind === 'GitRepository') return openGitSource(found && gitReference(found), path, entry, session);
  const origin = ref.kind === 'ExternalArtifact' && found ? artifactOrigin(found, ref.name, path) : undefined;
  if (origin?.ref.kind === 'GitRepository') return openFluxSource(catalog, origin.ref, origin.path, entry, session);
  const url = stringAt(found?.manifest.value, 'spec', 'url');
  const source = `${describeRef(ref)}${url ? ` (${withoutCredentials(url)})` : ''}`;
  throw new InputError(
    `needs ${path === '.' ? 'the manifests' : path} from ${source}, and only git sources can be read; scan it with --generator, or exclude it`,
    entry(),
  );
}
