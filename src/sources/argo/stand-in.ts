// Decides whether an Application that was made with parameters that are not known can be judged all the same.

import { InputError, tolerant } from '../../base/errors.ts';
import { assign, at, formatPath, type Json, objectAt, type Path, stringAt, stringsAt } from '../../base/json.ts';
import { type Manifest, toManifest } from '../../kube/manifest.ts';
import { joinPath } from '../../tree/paths.ts';
import { dependOnPossible } from '../gitops/files-below.ts';
import { sourcePath } from '../gitops/git-source.ts';
import { holdsUnknown, isSecurityPath, stringPaths, UNDECIDED, UNKNOWN } from '../gitops/unknown-values.ts';
import type { RenderSession } from '../session.ts';
import { SELECTED_CLUSTER } from './clusters.ts';
import { NOT_KNOWN, type Parameters } from './parameters.ts';
import { sourcePathsOf } from './revision.ts';

const MAX_RELEASE_NAME = 53;
const UNKNOWN_TEXT = new RegExp(`${UNDECIDED}|${UNKNOWN}`, 'g');
/** These only name or label what is rendered. */
const NAMING = /\.(?:helm\.releaseName|kustomize\.(?:name(?:Pre|Suf)fix|common(?:Labels|Annotations)|images))\b/;
const RENDERING =
  /^spec\.(?:destination\.namespace|(?:source|sources\.\d+|sourceHydrator\.drySource)\.(?:path|chart|helm|kustomize|directory|plugin))\b/;
const INLINE_VALUES = /\.helm\.(?:values|valuesObject|parameters\.\d+\.value)\b/;

/** The first field that decides what is deployed, and is not known. */
function unknownPath(application: Json, isStandIn: boolean): Path | undefined {
  const paths = [...stringPaths(application, (text) => text.includes(UNKNOWN))];
  return paths.find((path) => {
    const name = path.join('.');
    if (isSecurityPath(path)) return true;
    // A known cluster lacks only an annotation or two. The render shows whether such a value matters.
    const isTried = !isStandIn && INLINE_VALUES.test(name) && !stringAt(application, ...path)?.includes(UNDECIDED);
    return RENDERING.test(name) && !NAMING.test(name) && !isTried;
  });
}

function dependOnSources(application: Json, session: RenderSession): void {
  for (const source of sourcePathsOf(application).map((path) => at(application, ...path))) {
    const folder = stringAt(source, 'path');
    if (folder) dependOnPossible(session, folder);
    for (const file of stringsAt(source, 'helm', 'valueFiles'))
      dependOnPossible(session, /^[$/]/.test(file) ? file.replace(/^\$[^/]*/, '') : joinPath(folder ?? '.', file));
  }
}

/** The Application with a word for the stand-in in its names. Throws `InputError` if more than names depend on it. */
export function withStandIn(application: Manifest, { standsFor }: Parameters, session: RenderSession): Manifest {
  const { value, origin } = application;
  if (!holdsUnknown(value)) return application;
  const path = unknownPath(value, standsFor !== undefined);
  if (path) {
    dependOnSources(value, session);
    const advice = /^(?:pull-request|repository)$/.test(standsFor ?? '')
      ? 'scan an example with --generator, and exclude this'
      : 'describe the cluster under argoClusters';
    const cause = standsFor ? NOT_KNOWN : 'depends on a value that is not known';
    throw new InputError(
      `${formatPath(path)} of the template ${cause}; ${advice}`,
      origin.locate(path),
      'unknown-value',
    );
  }
  const word = standsFor ?? 'unknown';
  const names = [...stringPaths(value, (text) => text.includes(UNKNOWN))].filter(
    (one) => one[0] === 'metadata' || NAMING.test(one.join('.')),
  );
  let named = names.reduce<Json>(
    (whole, one) => assign(whole, one, `${at(value, ...one)}`.replace(UNKNOWN_TEXT, word)),
    value,
  );
  // It names the release too, and the word must not make that too long for helm.
  if (names.some((one) => one.join() === 'metadata,name'))
    named = assign(
      named,
      ['metadata', 'name'],
      `${at(named, 'metadata', 'name')}`.slice(0, MAX_RELEASE_NAME).replace(/[-.]+$/, ''),
    );
  const { namespace = null, ...cluster } = objectAt(value, 'spec', 'destination');
  if (holdsUnknown(cluster))
    named = assign(named, ['spec', 'destination'], { namespace, name: standsFor ?? SELECTED_CLUSTER });
  return toManifest(named, origin) ?? application;
}

/** False if a source names a folder that this repository lacks. */
export function hasItsFolders({ value }: Manifest, { context: { tree } }: RenderSession): boolean {
  const folders = sourcePathsOf(value).flatMap((path) => stringAt(value, ...path, 'path') ?? []);
  return folders.every((folder) => tolerant(() => tree.typeOf(sourcePath(folder))));
}
