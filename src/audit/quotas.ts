// Tells, for an audit, how much of each quota the scanned workloads take.

import { RESOURCE_QUOTA } from '../admission/builtin/engine.ts';
import { totalOf } from '../admission/builtin/quota/ledger.ts';
import { entryOf, hardOf, isPodCount } from '../admission/builtin/quota/usage.ts';
import { compareText, groupBy, uniqueBy } from '../base/collections.ts';
import { typeOf } from '../kube/manifest.ts';
import { formatQuantity, ZERO } from '../kube/quantity.ts';
import { maxOf } from '../kube/resources.ts';
import type { QuotaAudit } from '../report/report.ts';
import type { ClusterScan } from '../scan/admit/admit.ts';

export function quotaAudits({ admission: { cluster, state }, quotas, units }: ClusterScan): QuotaAudit[] {
  const inScope = new Set<string | undefined>(units.map(({ id }) => id));
  const idle = state
    .all('object')
    .filter(
      ({ manifest, owner }) => typeOf(manifest) === typeOf(RESOURCE_QUOTA) && !owner?.variant && inScope.has(owner?.id),
    )
    .map((quota) => ({ quota, claims: [] }));
  const deployed = quotas.filter(({ own }) => own.some(({ pod }) => !pod.unit.variant));
  const same = groupBy(
    [...deployed, ...idle],
    ({ quota }) => `${quota.key}\0${JSON.stringify(quota.manifest.value.spec)}`,
  );
  const audits = [...same.values()].flatMap((ledgers) => {
    const [{ quota }] = ledgers;
    // Of several environments that share a quota's definition, the fullest counts.
    const used = maxOf(
      ...ledgers.map(({ claims }) =>
        totalOf(
          claims.filter(({ nature }) => nature !== 'passing'),
          'likely',
        ),
      ),
    );
    return [...hardOf(quota)]
      .filter(([resource]) => isPodCount(resource) || entryOf(resource))
      .map(([resource, hard]) => {
        const { nanos } = used.get(resource) ?? ZERO;
        return {
          cluster: cluster.name,
          namespace: quota.namespace ?? '',
          name: quota.manifest.name,
          resource,
          used: formatQuantity(used.get(resource) ?? ZERO),
          hard: formatQuantity(hard),
          percent: hard.nanos > 0n ? Number((100n * nanos) / hard.nanos) : undefined,
        };
      });
  });
  const placeOf = ({ namespace, name, resource }: QuotaAudit): string => [namespace, name, resource].join('\0');
  return uniqueBy(audits, (one) => JSON.stringify(one)).sort((a, b) => compareText(placeOf(a), placeOf(b)));
}
