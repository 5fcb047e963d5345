// Lists the admission plugins in the server's order.

import { webhookPlugin } from './injectors/webhooks.ts';
import { KYVERNO_PLUGINS } from './kyverno/plugin.ts';
import type { AdmissionPlugin } from './plugin.ts';
import { psaPlugin } from './psa/admit.ts';
import { pspPlugin } from './psp/admit.ts';
import { sccPlugin } from './scc/admit.ts';
import { VAP_PLUGINS } from './vap/plugin.ts';

/** In the order in which the API server runs them. */
export const PLUGINS: readonly AdmissionPlugin[] = [
  pspPlugin,
  sccPlugin,
  webhookPlugin,
  psaPlugin,
  ...VAP_PLUGINS,
  ...KYVERNO_PLUGINS,
];
