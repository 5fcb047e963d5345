// Kyverno.

import type { AdmissionPlugin } from '../plugin.ts';

export const KYVERNO_PLUGINS: readonly AdmissionPlugin[] = [];
