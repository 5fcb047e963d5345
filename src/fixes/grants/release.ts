// Decides whether a newer release of the same platform would admit a pod as it is.

import { canRun } from '../../admission/engines.ts';
import { findAsync, remember } from '../../base/collections.ts';
import { NEWEST_OPENSHIFT } from '../../cluster/openshift.ts';
import { NEWEST_KUBERNETES, type Platform, parsePlatform } from '../../cluster/platform.ts';
import type { PodReview } from '../../findings/review.ts';
import type { WhatIf } from '../../findings/what-if.ts';
import { advice } from '../advice.ts';
import type { Grant } from './grant.ts';

const platforms = new Map<string, Platform>();

function releasesAfter({ profile, openshift, server }: Platform): Platform[] {
  const { major, minor, newest } =
    openshift === undefined
      ? { major: 1, minor: server.minor, newest: NEWEST_KUBERNETES }
      : { major: 4, minor: openshift, newest: NEWEST_OPENSHIFT };
  return Array.from({ length: Math.max(0, newest - minor) }, (_, index) => {
    const label = `${profile}@${major}.${minor + index + 1}`;
    return remember(platforms, label, () => parsePlatform(label));
  });
}

export async function newerRelease(review: PodReview, whatIf: WhatIf): Promise<Grant[]> {
  const { platform, engines } = review.verdict.context.cluster;
  // That PSP is gone from 1.25 on is no way to be admitted.
  const releases = releasesAfter(platform).filter((one) => engines.every((engine) => canRun(engine, one)));
  const admits = async (one: Platform): Promise<boolean> => (await whatIf.on(one, review)).admitted;
  const first = (await findAsync(releases.slice(-1), admits)) && (await findAsync(releases, admits));
  if (!first) return [];
  const name = first.openshift === undefined ? `Kubernetes 1.${first.server.minor}` : `OpenShift 4.${first.openshift}`;
  const policy = (await whatIf.on(first, review)).results.scc?.policy;
  return [{ fix: advice(`From ${name} on, the pod is admitted as it is${policy ? `, by SCC "${policy}"` : ''}`) }];
}
