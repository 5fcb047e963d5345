// ValidatingAdmissionPolicy.

import type { AdmissionPlugin } from '../plugin.ts';

export const VAP_PLUGINS: readonly AdmissionPlugin[] = [];
