// Decides whether Kyverno's own configuration lets an object reach its policies.

import { tolerant } from '../../base/errors.ts';
import { at, type Json, objectAt, stringAt } from '../../base/json.ts';
import { selects } from '../../kube/selector.ts';
import { parseDocument } from '../../yaml/parse.ts';
import type { AdmissionContext } from '../context.ts';
import { selectsNamespace, visibleObjects } from '../policy-engines/context.ts';
import { KYVERNO_CONFIG_KIND } from '../policy-engines/kinds.ts';
import type { Subject } from '../policy-engines/subjects.ts';
import { fits } from './rules.ts';

const SKIPPED_BY_DEFAULT = ['kube-system', 'kube-public', 'kube-node-lease', 'kyverno'];

export function unknownReach({ request }: AdmissionContext): string {
  return `whether Kyverno skips namespace "${request.namespace}", as it does by default`;
}

function webhookOf(data: Json): Json | undefined {
  const webhooks = tolerant(() => parseDocument(stringAt(data, 'webhooks') ?? '{}'));
  return Array.isArray(webhooks) ? webhooks[0] : webhooks;
}

/** Undefined in a namespace that Kyverno skips by default, while the scan does not hold its ConfigMap. */
export function reachesKyverno({ kind, object }: Subject, context: AdmissionContext): boolean | undefined {
  const { namespace } = context.request;
  const config = visibleObjects(context.view, [KYVERNO_CONFIG_KIND]).find(
    ({ manifest }) => manifest.name.includes('kyverno') && at(manifest.value, 'data', 'resourceFilters') !== undefined,
  );
  if (!config) return SKIPPED_BY_DEFAULT.includes(namespace) ? undefined : true;
  const data = objectAt(config.manifest.value, 'data');
  const own = [kind, namespace, stringAt(object, 'metadata', 'name') ?? ''];
  const isFiltered = [...`${data.resourceFilters}`.matchAll(/\[([^[\]]*)\]/g)].some(([, filter = '']) =>
    filter.split(',').every((part, index) => fits(part.trim().replace(/^\*\/\*$/, '*'), own[index] ?? '')),
  );
  const webhook = webhookOf(data);
  return (
    !isFiltered &&
    selects(objectAt(webhook, 'objectSelector'), objectAt(object, 'metadata', 'labels')) &&
    selectsNamespace(at(webhook, 'namespaceSelector'), context) !== false
  );
}
