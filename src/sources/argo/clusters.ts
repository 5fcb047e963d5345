// Decides which clusters Argo CD knows, and which of them an Application goes to.

import { remember, uniqueBy } from '../../base/collections.ts';
import { type JsonObject, objectAt, stringAt } from '../../base/json.ts';
import { EVERY_CLUSTER, remoteClusterId, SOME_REMOTE } from '../../cluster/cluster-ids.ts';
import type { Manifest } from '../../kube/manifest.ts';
import { dataOf } from '../flux/config-data.ts';
import { openMap, UNKNOWN } from '../gitops/unknown-values.ts';
import type { RenderSession } from '../session.ts';
import type { Catalog, Destination, Found } from '../unit.ts';

const SECRET_TYPE = 'argocd.argoproj.io/secret-type';
export const IN_CLUSTER = { name: 'in-cluster', server: 'https://kubernetes.default.svc' };
/** What a stand-in is called: for a generator without a selector, which covers Argo CD's own cluster, and for one with. */
export const EACH_CLUSTER = 'each-cluster';
export const SELECTED_CLUSTER = 'selected-cluster';

export interface KnownCluster {
  name: string;
  server: string;
  project: string;
  labels: JsonObject;
  annotations: JsonObject;
}

export function isOwnServer(server: string | undefined): boolean {
  return /^https:\/\/kubernetes\.default(?:\.svc(?:\.cluster\.local)?\.?)?(?::443)?\/*$/.test(server ?? '');
}

const fromSecrets = new WeakMap<Manifest, KnownCluster | undefined>();

/** The Secret's credentials are never used. */
function clusterIn(secret: Found): KnownCluster | undefined {
  return remember(fromSecrets, secret.manifest, () => {
    const labels = objectAt(secret.manifest.value, 'metadata', 'labels');
    if (labels[SECRET_TYPE] !== 'cluster') return undefined;
    const data = dataOf(secret);
    const field = (key: string): string => (data.has(key) ? (data.get(key)?.text ?? UNKNOWN) : '');
    const annotations = objectAt(secret.manifest.value, 'metadata', 'annotations');
    return { name: field('name'), server: field('server'), project: field('project'), labels, annotations };
  });
}

function bare(server: string): string {
  return server.replace(/(?::443)?\/*$/, '');
}

const ANY = 'any';

function keysOf(secret: Found): string[] {
  const cluster = clusterIn(secret);
  return cluster ? [ANY, `name ${cluster.name}`, `server ${bare(cluster.server)}`] : [];
}

/** Argo CD reads its own namespace alone. That is the release's, unless releases may live in any. */
export function clustersInScan(catalog: Catalog, namespace: string, key = ANY): KnownCluster[] {
  const secrets = catalog.withKey('Secret', keysOf, key);
  const beside = secrets.filter((one) => one.namespace === namespace || one.manifest.namespace === undefined);
  const isUsual = ({ namespace: own }: Found): boolean => own === 'argocd' || namespace === 'default';
  return (beside.length > 0 ? beside : secrets.filter(isUsual)).flatMap((secret) => clusterIn(secret) ?? []);
}

/** The configuration need not list every annotation, so one that it lacks is not known. */
function configuredClusters({ context }: RenderSession): KnownCluster[] {
  return (context.config.settings.argoClusters ?? []).map(({ name, server, labels, annotations }) => ({
    name,
    server: server ?? (name === IN_CLUSTER.name ? IN_CLUSTER.server : `https://${name}`),
    project: '',
    labels: { ...labels, [SECRET_TYPE]: 'cluster' },
    annotations: openMap(annotations),
  }));
}

export function knownClusters(session: RenderSession, namespace: string): KnownCluster[] {
  const found = clustersInScan(session.context.catalog, namespace);
  for (const { server } of found) if (!isOwnServer(server) && server !== UNKNOWN) session.keepSecret(server);
  return uniqueBy([...configuredClusters(session), ...found], (one) => (one.name === UNKNOWN ? one : one.name));
}

/** Undefined for Argo CD's own cluster. A cluster has one id, whether an Application gives its name or its server. */
export function destinationOf(
  { manifest: { value }, namespace }: Found,
  session: RenderSession,
): Destination | undefined {
  const name = stringAt(value, 'spec', 'destination', 'name');
  const server = stringAt(value, 'spec', 'destination', 'server');
  const written = name ?? server;
  if (!written || name === IN_CLUSTER.name || isOwnServer(written)) return undefined;
  if (name === EACH_CLUSTER || name === SELECTED_CLUSTER)
    return { clusterId: name === EACH_CLUSTER ? EVERY_CLUSTER : SOME_REMOTE };
  const isMeant = (one: KnownCluster): boolean => (name ? one.name === name : bare(one.server) === bare(written));
  const known =
    configuredClusters(session).find(isMeant) ??
    clustersInScan(session.context.catalog, namespace, name ? `name ${name}` : `server ${bare(written)}`)[0];
  if (isOwnServer(known?.server)) return undefined;
  const own = known?.name && known.name !== UNKNOWN ? known.name : undefined;
  return { clusterId: remoteClusterId(own ?? bare(written)), name: own ?? written };
}
