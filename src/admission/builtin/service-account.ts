// The ServiceAccount plugin: a pod's account must exist.

import { groupBy } from '../../base/collections.ts';
import { ACCOUNT_KINDS, type Definition } from '../../cluster/definitions.ts';
import { serviceAccountOf } from '../../kube/pod.ts';
import type { Workload } from '../../workloads/pod-source.ts';
import type { AdmissionContext } from '../context.ts';
import { type AdmissionPlugin, type AdmissionRequest, type AdmissionResponse, oneByOne } from '../plugin.ts';
import { answer, BUILTIN } from './engine.ts';
import { missingViolations, valuesUnder } from './named.ts';
import { ACCOUNT_RULE } from './rules.ts';

/** OpenShift gives every project the first two, and its Pipelines operator the third. */
const ON_OPENSHIFT = ['builder', 'deployer', 'pipeline'];
/** The platform fills these with accounts of its own. */
const SYSTEM_NAMESPACE = /^(?:kube|openshift)-/;

function accountsIn({ view, request }: AdmissionContext): Definition[] {
  return view.state
    .all('account')
    .filter((one) => one.namespace === request.namespace && view.closest('account', one.key).length > 0);
}

function judge(request: AdmissionRequest): AdmissionResponse {
  const { pod, context, template } = request;
  const { namespace } = context.request;
  const name = serviceAccountOf(pod);
  if (name === 'default') return answer(pod, []);
  const isGiven =
    SYSTEM_NAMESPACE.test(namespace) || (context.cluster.platform.openshift && ON_OPENSHIFT.includes(name));
  const reference = {
    rule: ACCOUNT_RULE.id,
    kind: 'ServiceAccount',
    namespace,
    name,
    path: ['spec', pod.spec.serviceAccountName ? 'serviceAccountName' : 'serviceAccount'],
    found: context.view.get('account', namespace, name),
    others: () => accountsIn(context),
    said: `error looking up service account ${namespace}/${name}: serviceaccount "${name}" not found`,
  };
  const isExpected = context.definition?.definedIn === 'repository' && !isGiven && !template.isPartial;
  return answer(pod, missingViolations(reference, request, isExpected));
}

/** An object of a partial scan, with the unit that renders it. */
type OfUnit = Workload & { unit?: unknown };

function namesForeignAccount(workloads: readonly OfUnit[], rendered: readonly OfUnit[]): boolean {
  const accounts = groupBy(
    rendered.filter(({ manifest }) => manifest.kind === 'ServiceAccount'),
    ({ unit }) => unit,
  );
  return workloads.some((workload) =>
    valuesUnder([workload], /^serviceAccount(?:Name)?$/).some(
      (name) =>
        name !== 'default' &&
        !accounts.get(workload.unit)?.some((one) => one.manifest.name === name && one.namespace === workload.namespace),
    ),
  );
}

export const serviceAccountPlugin: AdmissionPlugin = {
  id: 'ServiceAccount',
  phase: 'mutate',
  engine: BUILTIN,
  kinds: ACCOUNT_KINDS,
  kindsFor: (workloads, rendered) => (namesForeignAccount(workloads, rendered) ? ACCOUNT_KINDS : []),
  rules: [ACCOUNT_RULE],
  run: oneByOne(judge),
};
