// Registers Argo CD's kinds.

import type { Source } from '../source.ts';

export const argoSource: Source = {
  releases: [
    { group: 'argoproj.io', kind: 'Application', load: async () => (await import('./application.ts')).applicationUnit },
    {
      group: 'argoproj.io',
      kind: 'ApplicationSet',
      load: async () => (await import('./application-set.ts')).applicationSetUnit,
    },
  ],
  references: () => [{ group: '', kind: 'Secret', role: 'reference', containing: /argocd\.argoproj\.io\/secret-type/ }],
};
