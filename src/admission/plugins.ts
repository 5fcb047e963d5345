// Lists the admission plugins in the server's order.

import { autopilotPlugin } from './builtin/autopilot.ts';
import { limitDefaultsPlugin, limitRangePlugin } from './builtin/limit-range/plugin.ts';
import { priorityPlugin } from './builtin/priority.ts';
import { quotaPlugin } from './builtin/quota/plugin.ts';
import { overheadPlugin, runtimeClassPlugin } from './builtin/runtime-class.ts';
import { serviceAccountPlugin } from './builtin/service-account.ts';
import { webhookPlugin } from './injectors/webhooks.ts';
import { KYVERNO_PLUGINS } from './kyverno/plugin.ts';
import type { AdmissionPlugin } from './plugin.ts';
import { psaPlugin } from './psa/admit.ts';
import { pspPlugin } from './psp/admit.ts';
import { sccPlugin } from './scc/admit.ts';
import { VAP_PLUGINS } from './vap/plugin.ts';

/** In the order in which the API server runs them. */
export const PLUGINS: readonly AdmissionPlugin[] = [
  limitDefaultsPlugin,
  serviceAccountPlugin,
  pspPlugin,
  priorityPlugin,
  runtimeClassPlugin,
  sccPlugin,
  webhookPlugin,
  limitRangePlugin,
  psaPlugin,
  overheadPlugin,
  ...VAP_PLUGINS,
  ...KYVERNO_PLUGINS,
  autopilotPlugin,
  quotaPlugin,
];
