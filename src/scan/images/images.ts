// Decides whether a scan has anything to learn of images, before it loads the code that learns it.

import { exposedContainers } from '../../findings/kubelet.ts';
import { suggestsBuilds } from '../../images/evidence/files.ts';
import type { Revision } from '../../sources/source.ts';
import type { ClusterScan } from '../admit/admit.ts';
import type { ScanInput } from '../settings/settings.ts';
import type { ImageReview } from './image-review.ts';

export async function imagesOf(
  revision: Revision,
  scans: readonly ClusterScan[],
  input: ScanInput,
): Promise<ImageReview | undefined> {
  const mayBuild = revision.config.settings.dockerfiles !== undefined || revision.tree.files().some(suggestsBuilds);
  const restsOnImages = scans.some(({ reviews }) => reviews.some((review) => exposedContainers(review).length > 0));
  if (!mayBuild && !input.settings.images && !restsOnImages) return undefined;
  return (await import('./image-review.ts')).reviewImages(revision, scans, input, mayBuild);
}
