// Reads a list of `values` or `secrets`, of an environment or of a release.

import { InputError, tolerant } from '../../base/errors.ts';
import { isObject, objectAt } from '../../base/json.ts';
import type { Trace } from '../../base/origin.ts';
import { folderOf, joinPath } from '../../tree/paths.ts';
import { readDocuments, type Sourced } from '../../yaml/source.ts';
import type { Folder } from '../gitops/git-source.ts';
import { secretValues } from '../gitops/secret-values.ts';
import { holdsUnknown, mapStrings, UNKNOWN } from '../gitops/unknown-values.ts';
import type { ValuesSource } from '../helm/values.ts';
import type { RenderSession } from '../session.ts';
import { isRemote, type LocatedFile, locateFiles, unsupported } from './files.ts';
import { HelmfileTemplates, type TemplateData } from './templates.ts';

export interface ValuesReading {
  home: Folder;
  data: TemplateData;
  /** `missingFileHandler`. */
  onMissing: string | undefined;
  session: RenderSession;
}

function documentsIn(
  { fileSource, path }: LocatedFile,
  line: () => Trace,
  { data, session }: ValuesReading,
): Sourced[] {
  if (path.endsWith('.hcl')) throw unsupported('values in HCL are not read', line());
  const { text } = fileSource.require(path, line);
  fileSource.claim(path);
  if (!path.endsWith('.gotmpl')) return readDocuments(fileSource.home(path), text);
  return new HelmfileTemplates({ fileSource, folder: folderOf(path) }, data, session).documents(
    fileSource.home(path),
    text,
  );
}

async function documentsOf(entry: Sourced, reading: ValuesReading): Promise<Sourced[]> {
  const { value, origin } = entry;
  if (typeof value !== 'string') return value === null ? [] : [entry];
  const line = (): Trace => origin.locate([]);
  const files = await locateFiles(reading.home, value, line, reading.session);
  if (files.length === 0 && (reading.onMissing ?? 'Error') === 'Error')
    throw new InputError(`${value} matches no file`, line());
  return files.flatMap((file) => documentsIn(file, line, reading));
}

/** A reference such as `ref+vault://…` is not looked up. */
export function withoutReferences(text: string): string {
  return /\bref\+[\w+-]+:\/\//.test(text) ? UNKNOWN : text;
}

/** Every entry is read before any fails, so that each file is among the unit's inputs. */
export async function readValues(entries: Sourced[], reading: ValuesReading): Promise<(ValuesSource & Sourced)[]> {
  const pending = entries.map((entry) => documentsOf(entry, reading));
  await Promise.allSettled(pending);
  return (await Promise.all(pending)).flat().map(({ value, origin }) => {
    if (isObject(value)) return { value: objectAt(mapStrings(value, withoutReferences)), origin };
    if (!holdsUnknown(value)) throw new InputError('values must be a map', origin.locate([]));
    throw new InputError('these values are not in the repository', origin.locate([]), 'unknown-value');
  });
}

export async function readSecrets(entries: Sourced[], reading: ValuesReading): Promise<(ValuesSource & Sourced)[]> {
  const { home, session } = reading;
  // They are often kept in another repository, which is checked out beside this one.
  const isElsewhere = ({ value }: Sourced): boolean => {
    if (typeof value !== 'string' || isRemote(value) || /[*?[]/.test(value) || holdsUnknown(value)) return false;
    const path = joinPath(home.folder, value);
    home.fileSource.dependOn(path);
    if (tolerant(() => home.fileSource.tree.typeOf(path))) return false;
    session.assumeOf(path, 'Files of secrets that are not in the repository are assumed to set no security field: %s.');
    return true;
  };
  const present = entries.filter((entry) => !isElsewhere(entry));
  return (await readValues(present, reading)).map((one) => secretValues(one, session));
}
