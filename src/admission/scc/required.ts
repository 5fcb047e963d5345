// Reads the annotation by which a pod insists on one SCC.

import type { Pod } from '../../kube/pod.ts';
import { REQUIRED_SCC_KEY } from '../../kube/profiles.ts';

export function requiredScc(pod: Pod, release: number): string | undefined {
  return (release >= 14 && pod.metadata.annotations[REQUIRED_SCC_KEY]) || undefined;
}
