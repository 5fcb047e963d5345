// Decides which access to the node is what a pod is there for, so that no fix takes it away.

import { type Change, wayOf } from '../base/origin.ts';
import type { PodReview } from '../findings/review.ts';
import type { Option } from './task.ts';

const HOST_ACCESS = /^(?:host(?:Network|PID|IPC|Port)|volumes|privileged)$/;

/** The node's own folders: its kernel, devices, logs, network plugins, kubelet and container runtime. */
const NODE_PATH =
  /^\/(?:$|(?:proc|sys|dev|lib\/modules|(?:etc|opt)\/cni|var\/log|var\/lib\/(?:kubelet|docker|containerd|cni)|(?:var\/)?run\/(?:containerd|crio|docker\.sock|xtables\.lock|netns))(?:\/|$))/;

/** A DaemonSet that mounts one of those works on its node. */
export function isNodeAgent({ workload, verdict }: PodReview): boolean {
  const { volumes = [] } = verdict.template.pod.spec;
  return workload.manifest.kind === 'DaemonSet' && volumes.some(({ hostPath }) => NODE_PATH.test(hostPath?.path ?? ''));
}

/**
 * A node agent keeps its access, unless its chart has a switch for it or the user's own setting brought it. Any other
 * DaemonSet keeps what its chart takes under no value at all. A host process stays one.
 */
export function isPurpose(review: PodReview, changes: readonly Change[], option: Option): boolean {
  const { way } = option;
  const names = changes.flatMap(({ path }) => path.map(String));
  if (names.includes('hostProcess')) return way !== undefined && way !== 'undo';
  if (review.workload.manifest.kind !== 'DaemonSet' || way === 'undo' || way === 'switch') return false;
  const takesAccess = names.some((name) => HOST_ACCESS.test(name));
  if (isNodeAgent(review)) return takesAccess || names.includes('add');
  return takesAccess && (way === 'literal' || (wayOf(option) === 'patch' && review.unit.type === 'release'));
}
