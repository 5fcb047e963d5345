// Decides the grant for an operator's pod. A bundle does not know its namespace, so the grant is a rule of its CSV.

import { type JsonObject, LIST_END, listAt, type Path, startsWith } from '../../base/json.ts';
import { type Address, type Origin, type Plan, RoutedOrigin } from '../../base/origin.ts';
import { roleNamespaceOf } from '../../cluster/definitions.ts';
import { useRole } from '../../cluster/objects.ts';
import type { PodReview } from '../../findings/review.ts';
import { type PolicyEngine, serviceAccountUser } from '../../kube/rbac.ts';

const INSTALL = ['spec', 'install', 'spec'];

/** Where in a CSV an object that it stands for is written. */
function inBundle(origin: Origin, list: string, path: Path = []): Address | undefined {
  const address = origin instanceof RoutedOrigin ? origin.route(path) : undefined;
  return address && startsWith(address.path, [...INSTALL, list]) ? address : undefined;
}

/** Undefined unless the pod is a deployment of a ClusterServiceVersion. */
export function bundleRule(
  review: PodReview,
  engine: PolicyEngine,
  policy: string,
): { entry: JsonObject; plan?: Plan } | undefined {
  const csv = inBundle(review.workload.manifest.origin, 'deployments', ['spec'])?.origin;
  if (!csv) return undefined;
  const { view, request } = review.verdict.context;
  const rules = listAt(useRole(engine, policy, policy), 'rules');
  const entry = { serviceAccountName: request.account, rules };
  const own = view.state
    .bindingsOf(`user:${serviceAccountUser(request.namespace, request.account)}`, request.namespace)
    .flatMap((binding) => view.get('role', roleNamespaceOf(binding), binding.content.role.name) ?? [])
    .map(({ manifest }) => inBundle(manifest.origin, 'permissions'))
    .find((address) => address?.origin === csv);
  const change = own
    ? { path: [...own.path, 'rules', LIST_END], value: rules[0] }
    : { path: [...INSTALL, 'permissions', LIST_END], value: entry };
  return { entry: { permissions: [entry] }, plan: csv.rewrite([change])[0] };
}
