// The helm controller of k3s and RKE2.

import { CONFIG_KINDS, kindsOf } from '../../kube/kinds.ts';
import { mentionsIn } from '../mentions.ts';
import type { Source } from '../source.ts';

const GROUP = 'helm.cattle.io';

export const k3sSource: Source = {
  releases: [{ group: GROUP, kind: 'HelmChart', load: async () => (await import('./helm-chart.ts')).helmChartUnit }],
  references: (tree) => [
    ...kindsOf('reference', GROUP, 'HelmChartConfig'),
    ...(mentionsIn(tree).valuesSecrets ? CONFIG_KINDS : []),
  ],
};
