// Decides whether two units may land on one cluster, where a repository deploys to several.

/** The cluster that a controller runs on. Whatever is applied beside a release is there. */
export const HUB = '<hub>';
/** Each cluster that a controller knows, its own included. */
export const EVERY_CLUSTER = '<every>';
const REMOTE = '<remote>';
/** Some cluster other than the hub, and it is not known which. */
export const SOME_REMOTE = REMOTE;

/** A cluster that a controller reaches from another. */
export function remoteClusterId(identity: string): string {
  return REMOTE + identity;
}

/** Any other id is the name of a folder or an environment. Without one, a unit may go anywhere. */
export function mayShareCluster(a: string | undefined, b: string | undefined): boolean {
  if (!a || !b || a === b || a === EVERY_CLUSTER || b === EVERY_CLUSTER) return true;
  if (a === HUB || b === HUB) return !a.startsWith(REMOTE) && !b.startsWith(REMOTE);
  if (a === SOME_REMOTE || b === SOME_REMOTE) return a.startsWith(REMOTE) && b.startsWith(REMOTE);
  // `clusters/prod` holds what the cluster named prod syncs.
  const nameOf = (clusterId: string): string =>
    clusterId.startsWith(REMOTE) ? clusterId.replace(/^<remote>(?:[\w-]+\/)?/, '') : clusterId;
  return a.startsWith(REMOTE) !== b.startsWith(REMOTE) && nameOf(a) === nameOf(b);
}
