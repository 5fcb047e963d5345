// A chart's values for OpenShift: the file that the configuration registers, or the one that a fix would add.

import { isAbsolute } from 'node:path';
import { LIST_END } from '../../base/json.ts';
import type { Change, FieldEdit, Origin } from '../../base/origin.ts';
import type { Config } from '../../config/config.ts';
import { folderOf, joinPath, leavesRoot, nameOf, normalizePath } from '../../tree/paths.ts';
import type { RenderSession } from '../session.ts';
import type { ValuesSource } from './values.ts';
import { valuesFromFile } from './values.ts';

export const OPENSHIFT_API = 'security.openshift.io/v1';

const NAMES = ['values-openshift.yaml', 'values.openshift.yaml'] as const;
const VALUES_HEADER = 'For OpenShift, which assigns user and group ids itself. Install with --values and this file.';
const CONFIG_HEADER = "podgate's settings for this repository.";

export function isNamedForOpenShift(file: string): boolean {
  return NAMES.some((name) => name === nameOf(file));
}

export function registeredFiles({ settings }: Config, folder: string): string[] {
  return (settings.openshiftValues ?? []).map(normalizePath).filter((file) => folderOf(file) === folder);
}

/** It holds nothing yet. Whatever is written to it goes into the file, which is then registered. */
function unregistered(folder: string, { repository, context: { config } }: RenderSession): ValuesSource[] {
  const files = NAMES.map((name) => joinPath(folder, name));
  const existing = files.find((one) => repository.tree.typeOf(one));
  const file = existing ?? joinPath(folder, NAMES[0]);
  const configFile = config.origin.locate([]).file;
  repository.dependOn(file);
  if (leavesRoot(configFile) || isAbsolute(configFile)) return [];
  const edit = (name: string, header: string, { path, value }: Change): FieldEdit => ({
    file: name,
    steps: [{ document: 0, path }],
    value,
    header,
  });
  const registration = {
    ...edit(configFile, CONFIG_HEADER, { path: ['openshiftValues', LIST_END], value: file }),
    registers: file,
  };
  const origin: Origin = {
    locate: () => ({ file, line: 1, related: [], missing: true }),
    rewrite: (changes) => [{ edits: [...changes.map((change) => edit(file, VALUES_HEADER, change)), registration] }],
  };
  return [{ value: {}, origin, openshift: existing ? 'unregistered' : 'absent' }];
}

/** Nothing on any other platform. */
export function openShiftValues(folder: string, session: RenderSession): ValuesSource[] {
  const { config, capabilities } = session.context;
  if (!capabilities.apiVersions.includes(OPENSHIFT_API)) return [];
  const files = registeredFiles(config, folder);
  if (files.length === 0) return unregistered(folder, session);
  return files
    .flatMap((file) => valuesFromFile(session.repository, file, () => config.origin.locate(['openshiftValues'])))
    .map((source) => ({ ...source, openshift: 'registered' }));
}
