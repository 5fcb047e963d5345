import { randomUUID } from 'node:crypto';
import { OPEN_PSP, psp } from '../generate/policies.ts';
import { RUNTIME_CLASSES } from '../generate/traits.ts';
import { until } from './client.ts';

export const DEVELOPER = 'developer';
const apiVersion = 'rbac.authorization.k8s.io/v1';

function grant(user, verb, resource, namespace) {
  const [kind, metadata] = [namespace ? 'Role' : 'ClusterRole', { name: user, namespace }];
  const [roleRef, subjects] = [{ kind, name: user }, [{ kind: 'User', name: user }]];
  return [
    { apiVersion, kind, metadata, rules: [{ apiGroups: [''], resources: [resource], verbs: [verb] }] },
    { apiVersion, kind: `${kind}Binding`, metadata, roleRef, subjects },
  ];
}

/** What podgate takes for granted: nodes, runtime classes, and an ordinary user who may create pods. */
export async function furnish({ api }) {
  for (const name of ['linux', 'windows']) {
    await api.mustCreate({ apiVersion: 'v1', kind: 'Node', metadata: { name, labels: { 'kubernetes.io/os': name } } });
    await api.send('PATCH', `/api/v1/nodes/${name}`, { spec: { taints: null } });
  }
  for (const name of RUNTIME_CLASSES) {
    await api.mustCreate({ apiVersion: 'node.k8s.io/v1', kind: 'RuntimeClass', metadata: { name }, handler: name });
  }
  await api.mustCreate(...grant(DEVELOPER, 'create', 'pods'));
}

function selectorText({ matchLabels = {}, matchExpressions = [] }) {
  const terms = matchExpressions.map(({ key, values }) => (values ? `${key} in (${values})` : key));
  return encodeURIComponent([...Object.entries(matchLabels).map((pair) => pair.join('=')), ...terms].join());
}

async function isAggregated(api) {
  const list = async (query) => (await api.send('GET', `/apis/${apiVersion}/clusterroles?${query}`)).body.items;
  const rulesOf = (roles) => [
    ...new Set(roles.flatMap(({ rules }) => rules ?? []).map((rule) => JSON.stringify(rule))),
  ];
  for (const role of (await list('')).filter(({ aggregationRule }) => aggregationRule)) {
    const selectors = role.aggregationRule.clusterRoleSelectors;
    const sources = await Promise.all(selectors.map((selector) => list(`labelSelector=${selectorText(selector)}`)));
    const gathered = rulesOf(sources.flat()).sort().join();
    if (gathered && gathered !== rulesOf([role]).sort().join()) return false;
  }
  return true;
}

/** Admission reads from caches. Each is filled in order, so one that has seen a new object has seen all before it. */
async function awaitCaches(api) {
  await until('role aggregation', () => isAggregated(api));
  for (const namespace of [undefined, 'default']) {
    const user = randomUUID();
    await api.mustCreate(...grant(user, 'get', 'probes', namespace));
    const spec = { user, resourceAttributes: { verb: 'get', resource: 'probes', namespace } };
    const review = { apiVersion: 'authorization.k8s.io/v1', kind: 'SubjectAccessReview', spec };
    await until('the RBAC cache', async () => (await api.create(review)).body.status.allowed);
  }
  const probe = psp('0', OPEN_PSP);
  const metadata = { name: 'probe', namespace: 'kube-system' };
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata, spec: { containers: [{ name: 'app', image: 'app' }] } };
  const wins = async () =>
    (await api.create(pod, { dryRun: true })).body.metadata.annotations?.['kubernetes.io/psp'] === probe.metadata.name;
  await api.mustCreate(probe);
  await until('the PSP cache', wins);
  await api.remove(probe);
  await until('the PSP cache', async () => !(await wins()));
}

/** Creates namespaces, accounts, policies and grants. Gives the API's reason for each one that it refuses. */
export async function applyState({ api, psp: runsPsp }, objects) {
  const refused = new Map();
  for (const object of objects) {
    const { status, body } = await api.create(object);
    if (status === 400 || status === 422) refused.set(object, body.message);
    else if (status !== 201) throw new Error(body.message);
  }
  for (const { metadata } of objects.filter((one) => one.kind === 'Namespace' && !refused.has(one))) {
    await until('a default account', () => api.exists(`/api/v1/namespaces/${metadata.name}/serviceaccounts/default`));
  }
  if (runsPsp) await awaitCaches(api);
  return refused;
}

/** Namespaces stay, as no two rounds share one; whatever is cluster-wide goes. */
export async function removeState({ api }, objects) {
  for (const object of objects.filter(({ kind }) => /^(?:Cluster|PodSecurityPolicy)/.test(kind)))
    await api.remove(object);
}
