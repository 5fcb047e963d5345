// Decides which engines a cluster runs, from what their plugins declare.

import { sortedUnique } from '../base/collections.ts';
import type { Engine } from '../cluster/cluster.ts';
import type { Definition } from '../cluster/definitions.ts';
import type { Platform } from '../cluster/platform.ts';
import type { AdmissionPlugin } from './plugin.ts';
import { PLUGINS } from './plugins.ts';

const SWITCHES = new Map(PLUGINS.flatMap(({ engine }) => (engine ? [[engine.name, engine] as const] : [])));

export const ENGINES: readonly Engine[] = sortedUnique(SWITCHES.keys());

export function canRun(engine: Engine, platform: Platform): boolean {
  return SWITCHES.get(engine)?.canRun?.(platform) ?? true;
}

/** What the platform runs unless told otherwise. */
export function defaultEngines(platform: Platform, definitions: readonly Definition[] = []): Engine[] {
  return ENGINES.filter(
    (engine) => canRun(engine, platform) && (SWITCHES.get(engine)?.isDefault?.(platform, definitions) ?? true),
  );
}

/** The plugins that may run on a platform, before anything of the cluster is known. */
export function possiblePlugins(platform: Platform, engines: readonly Engine[] = ENGINES): AdmissionPlugin[] {
  return PLUGINS.filter(({ engine }) => !engine || (engines.includes(engine.name) && canRun(engine.name, platform)));
}

/** Whether some plugin's verdict hangs on the value under this key. */
export function isDecisiveKey(key: string): boolean {
  return PLUGINS.some(({ decisiveKeys }) => decisiveKeys?.test(key));
}
