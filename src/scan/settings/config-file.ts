// Decides which configuration a revision has.

import { asUsage, UsageError } from '../../base/errors.ts';
import { CONFIG_FILE, type Config } from '../../config/config.ts';
import { parseConfig } from '../../config/load.ts';
import { type Folders, readTyped, typedPath } from '../../host/typed-paths.ts';
import type { Tree } from '../../tree/tree.ts';

/** @param typed the value of `--config`. */
export function configOf(folders: Folders, tree: Tree, typed: string | undefined, mustExist: boolean): Promise<Config> {
  const inside = typed === undefined ? CONFIG_FILE : typedPath(folders, typed);
  if (inside === undefined)
    return parseConfig(
      `${typed}`,
      asUsage(() => readTyped(folders, `${typed}`)),
    );
  const exists = (file: string): boolean => asUsage(() => tree.typeOf(file)) !== undefined;
  const file = typed === undefined && !exists(inside) && exists('.podgate.yml') ? '.podgate.yml' : inside;
  const blob = asUsage(() => tree.read(file));
  if (!blob && typed !== undefined && mustExist) throw new UsageError(`--config: ${typed} does not exist`);
  return parseConfig(file, blob);
}

/** Whether a revision holds its own configuration. A file outside the repository is no revision's. */
export function hasConfig(folders: Folders, tree: Tree, typed: string | undefined): boolean {
  const files = typed === undefined ? [CONFIG_FILE, '.podgate.yml'] : [typedPath(folders, typed)];
  return files.some((file) => file !== undefined && tree.entry(file) !== undefined);
}

/** A broken configuration at the base must not block the change that mends it. */
export async function baseConfigOf(
  folders: Folders,
  tree: Tree,
  typed: string | undefined,
): Promise<{ config: Config; notes: string[] }> {
  try {
    return { config: await configOf(folders, tree, typed, false), notes: [] };
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return {
      config: await parseConfig(CONFIG_FILE, undefined),
      notes: [`The base's configuration is invalid, so the defaults stand in for it: ${error.message.split('\n')[0]}`],
    };
  }
}
