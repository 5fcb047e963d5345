// Decides what an image's user means to the kubelet, which refuses runAsNonRoot unless it can tell that it is not root.

import type { Place } from '../base/origin.ts';
import { type ContainerRef, effective, isWindows, type Pod } from '../kube/pod.ts';

export interface ImageUser {
  /** The image's `User` up to the first colon. Empty is root. */
  user: string;
  /** `presumed`: one of Docker's official images that set no user. */
  source: 'registry' | 'dockerfile' | 'presumed';
  /** The Dockerfile's USER, else its FROM. */
  place?: Place;
  /** The number behind a name, where it is known. */
  uid?: number;
  /** For an image that starts as root: the user that it ships for running without. */
  unprivilegedUid?: number;
}

/** Undefined for an image of which nothing is known. */
export type ImageUsers = (image: string) => ImageUser | undefined;

export type UserKind = 'root' | 'named' | 'invalid' | 'numeric';

const LARGEST_ID = 2 ** 31 - 1;

export function kindOfUser({ user }: Pick<ImageUser, 'user'>): UserKind {
  if (!/^(?:[-+]?\d+)?$/.test(user)) return 'named';
  const uid = Number(user);
  return uid === 0 ? 'root' : uid < 0 || uid > LARGEST_ID ? 'invalid' : 'numeric';
}

export function isRootImage(image: ImageUser): boolean {
  return kindOfUser(image) === 'root' || image.user === 'root' || image.uid === 0;
}

/** Whether the kubelet starts the container only if its image has a numeric user other than 0. */
export function restsOnImage(pod: Pod, ref: ContainerRef): boolean {
  return (
    effective(pod, ref, 'runAsNonRoot').context.runAsNonRoot === true &&
    effective(pod, ref, 'runAsUser').context.runAsUser === undefined &&
    !isWindows(pod)
  );
}
