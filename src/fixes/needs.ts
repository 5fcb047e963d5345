// Decides which containers rest on root or privilege, so that no fix takes it from them in passing.

import { at, type Json, listAt } from '../base/json.ts';
import { imageOf, writtenContainer } from '../findings/kubelet.ts';
import type { PodReview } from '../findings/review.ts';
import { type ImageUser, type ImageUsers, isRootImage, kindOfUser } from '../images/user.ts';
import { type ContainerRef, containersOf, effective } from '../kube/pod.ts';

/** What a command that only root can run is for. */
export type Chore = 'ownership' | 'sysctl' | 'network' | 'mount' | 'packages' | 'node';

export interface Need {
  ref: ContainerRef;
  /** It plainly needs root or privilege. */
  command?: { name: string; chore: Chore };
  /** It asks for user 0, or not to be kept from it, or to be a process of a Windows node. */
  asksRoot: boolean;
  /** It is privileged, and nothing gives it a user. */
  isPrivilegedRoot: boolean;
  /** It is privileged, or adds a capability. */
  asksPrivilege: boolean;
  /** Set where it runs as its image's user, and the kubelet would refuse that one under runAsNonRoot. */
  image?: ImageUser;
}

const CHORES: Record<Chore, string> = {
  ownership: 'chown|chgrp|chmod|setfacl|chcon',
  sysctl: 'sysctl',
  network: 'ip6?tables(?:-\\w+)*|nft|ipvsadm|ip (?:link|route|addr|rule) (?:add|del|set|replace)',
  mount: 'u?mount',
  packages: '(?:apt-get|apt|yum|dnf) (?:-\\S+ ){0,4}(?:install|update)|apk (?:-\\S+ ){0,4}add',
  node: 'modprobe|insmod|nsenter|chroot|setcap|gosu|su-exec',
};
/** Where a shell reads a word as a command. */
const START =
  '(?:^|[;&|({`\\n]|(?:\\b(?:then|do|else|if|exec|sudo|busybox|xargs(?: -\\S+){0,4})|-exec|!) ) ?(?:[\\w./-]{0,60}/)?';
const COMMAND = new RegExp(
  `${START}(?:${Object.entries(CHORES)
    .map(([chore, names]) => `(?<${chore}>${names})`)
    .join('|')})(?=\\s|$)`,
);

/** A program with its arguments, and each argument that is a script. */
function scriptsOf(words: Json[]): string[] {
  const texts = words.map((word) => `${word}`.replace(/[ \t]+/g, ' '));
  return [texts.join(' '), ...texts.filter((text) => /\s/.test(text))];
}

export function commandOf(container: Json | undefined): Need['command'] {
  const scripts = [
    ...scriptsOf([...listAt(container, 'command'), ...listAt(container, 'args')]),
    ...scriptsOf(listAt(at(container, 'lifecycle', 'postStart', 'exec'), 'command')),
  ];
  const groups = scripts.map((script) => COMMAND.exec(script)?.groups).find(Boolean) ?? {};
  const [chore, name] = Object.entries<string | undefined>(groups).find(([, found]) => found) ?? [];
  return name ? { name: name.replace(/ -\S+/g, ''), chore: chore as Chore } : undefined;
}

function needOf(review: PodReview, ref: ContainerRef, users: ImageUsers): Need {
  const { pod } = review.verdict.template;
  const { privileged = false, capabilities } = ref.context;
  const { runAsUser } = effective(pod, ref, 'runAsUser').context;
  const { runAsNonRoot } = effective(pod, ref, 'runAsNonRoot').context;
  const image = runAsUser === undefined && !runAsNonRoot ? users(imageOf(review, ref)) : undefined;
  const hasUser =
    runAsUser === undefined ? runAsNonRoot === true || (image !== undefined && !isRootImage(image)) : runAsUser > 0;
  const isHostProcess = effective(pod, ref, 'windowsOptions').context.windowsOptions?.hostProcess === true;
  const asksPrivilege = privileged || (capabilities?.add ?? []).some((name) => name !== 'NET_BIND_SERVICE');
  return {
    ref,
    // What it runs as an ordinary user today, it can run under any hardening.
    command: hasUser && !asksPrivilege ? undefined : commandOf(writtenContainer(review, ref)),
    asksRoot: isHostProcess || runAsUser === 0 || (runAsNonRoot === false && !hasUser),
    isPrivilegedRoot: privileged && !hasUser,
    asksPrivilege,
    image: image && kindOfUser(image) !== 'numeric' ? image : undefined,
  };
}

export function needsOf(review: PodReview, users: ImageUsers): Need[] {
  return containersOf(review.verdict.template.pod)
    .map((ref) => needOf(review, ref, users))
    .filter(({ command, asksRoot, asksPrivilege, image }) => command || asksRoot || asksPrivilege || image);
}
