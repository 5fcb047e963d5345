// Decides what may be done about a container that rests on root or privilege: undo the user's setting, switch the
// container off, take the privilege where it can do without, or only give advice.

import { NOBODY, type Remedy } from '../admission/violation.ts';
import { lazy } from '../base/collections.ts';
import { type Path, startsWith } from '../base/json.ts';
import { byWay, type Change } from '../base/origin.ts';
import { describeUser } from '../findings/kubelet.ts';
import type { PendingFinding } from '../findings/pending.ts';
import type { PodReview } from '../findings/review.ts';
import { type ImageUser, isRootImage } from '../images/user.ts';
import { containersOf, effective } from '../kube/pod.ts';
import { dropNote, needAdvice } from './advice.ts';
import type { Need } from './needs.ts';
import { isNodeAgent, isPurpose } from './node-agents.ts';
import { proposals } from './proposals.ts';
import { type Option, optionsFor, type Task, withNote } from './task.ts';

export function remedyOf({ violation }: PendingFinding): Remedy {
  return violation?.remedy ?? { changes: [], hardening: false };
}

function pathOf({ violation }: PendingFinding): Path {
  return violation?.path ?? [];
}

function sets(finding: PendingFinding, ...fields: string[]): boolean {
  return remedyOf(finding).changes.some(({ path }) => fields.includes(`${path.at(-1)}`));
}

/** The findings on the fields by which it asks for root, here or on the pod. */
function rootFindings(
  { verdict }: PodReview,
  { ref, asksRoot }: Need,
  errors: readonly PendingFinding[],
): PendingFinding[] {
  const fields = (['runAsUser', 'runAsNonRoot'] as const).flatMap((field) => {
    const { context, contextPath } = effective(verdict.template.pod, ref, field);
    return asksRoot && (context[field] === 0 || context[field] === false) ? [[...contextPath, field]] : [];
  });
  return errors.filter((finding) => fields.some((field) => startsWith(pathOf(finding), field)));
}

/** Those on its securityContext, and on the volumes that it alone mounts. */
function ownFindings({ verdict }: PodReview, { ref }: Need, errors: readonly PendingFinding[]): PendingFinding[] {
  const { pod } = verdict.template;
  const isOwnVolume = ([, list, index]: Path): boolean => {
    const name = list === 'volumes' ? pod.spec.volumes?.[Number(index)]?.name : undefined;
    const users = containersOf(pod).filter(({ container }) =>
      container.volumeMounts?.some((one) => name && one.name === name),
    );
    return users.length === 1 && users[0]?.name === ref.name;
  };
  return errors.filter((one) => startsWith(pathOf(one), ref.contextPath) || isOwnVolume(pathOf(one)));
}

/** Only the user's own setting is taken back: the container then runs as its chart means it to. */
function undoOptions(review: PodReview, findings: readonly PendingFinding[]): Option[] {
  const changes = findings.map((finding): Change => {
    const path = pathOf(finding);
    return { path, value: path.at(-1) === 'runAsUser' ? undefined : remedyOf(finding).changes[0]?.value };
  });
  return optionsFor(review, changes).filter(({ way }) => way === 'undo');
}

function dropOptions(review: PodReview, need: Need, own: readonly PendingFinding[]): Option[] {
  const { ref } = need;
  const isMain = ref.list === 'containers' && ref.index === 0;
  if (isMain || (!need.command && !need.asksRoot && !need.asksPrivilege)) return [];
  const volumes = own.flatMap((one) => remedyOf(one).changes).filter(({ path }) => path[1] === 'volumes');
  return optionsFor(review, [{ path: ref.path }, ...volumes])
    .filter(({ way }) => way === 'undo' || way === 'switch')
    .map((option) => withNote(option, dropNote(review, need)));
}

/** A root image gets its own unprivileged user or an ordinary one, and a named user its own number. */
function uidFor(image: ImageUser): number | undefined {
  return isRootImage(image) ? (image.unprivilegedUid ?? NOBODY) : image.uid;
}

function imageNote(image: ImageUser, uid: number): string {
  const where = image.place ? ` (${image.place.file}:${image.place.line})` : '';
  const caveat = isRootImage(image) ? `; it must work as user ${uid}` : '';
  return `The image ${describeUser(image)}${where}, so runAsNonRoot alone would keep it from starting${caveat}.`;
}

/** Empty where the edit would stop the container, or give it another user than it asks for. */
function inPlaceOptions(
  review: PodReview,
  need: Need,
  findings: readonly PendingFinding[],
  isUndone: boolean,
): Option[] {
  const { command, asksRoot, isPrivilegedRoot, image, ref } = need;
  const setsUser = findings.some((finding) => sets(finding, 'runAsUser', 'runAsNonRoot'));
  if (command || (setsUser && (asksRoot || isPrivilegedRoot) && !isUndone)) return [];
  const uid = image && setsUser ? uidFor(image) : undefined;
  if (image && setsUser && uid === undefined) return [];
  const user = uid === undefined ? [] : [{ path: [...ref.contextPath, 'runAsUser'], value: uid }];
  const remedies = findings.map((finding) => ({ ...remedyOf(finding), podLevel: undefined }));
  return proposals(remedies, user)
    .flatMap((changes) => optionsFor(review, changes).filter((option) => !isPurpose(review, changes, option)))
    .map((option) => withNote(option, image && uid !== undefined ? imageNote(image, uid) : undefined))
    .sort(byWay);
}

/** The tasks for one container's findings. A finding on the pod's own user goes to the first container that inherits it. */
export function containerTasks(
  review: PodReview,
  need: Need,
  errors: readonly PendingFinding[],
  open: ReadonlySet<PendingFinding>,
): Task[] {
  const root = rootFindings(review, need, errors);
  const own = ownFindings(review, need, errors).filter((one) => open.has(one) && !root.includes(one));
  const findings = [...root.filter((one) => open.has(one)), ...own];
  if (findings.length === 0) return [];
  const isVague = isNodeAgent(review) || (!need.command && (need.asksRoot || need.asksPrivilege));
  const common = { review, touches: [need.ref.name], isVague, advice: () => needAdvice(review, need) };
  const asking = [...root, ...own.filter((one) => !remedyOf(one).hardening && !sets(one, 'allowPrivilegeEscalation'))];
  const isUndone = !need.command && undoOptions(review, asking).length > 0;
  const inPlace = lazy((): Task[] => {
    const mayEdit = isUndone || root.length === 0;
    const options = mayEdit ? inPlaceOptions(review, need, own, isUndone) : [];
    if (root.length === 0 || !mayEdit)
      return [{ ...common, findings, options, advice: options.length > 0 ? undefined : common.advice }];
    const undone = { ...common, findings: root.filter((one) => open.has(one)), options: undoOptions(review, root) };
    return [undone, { ...common, findings: own, options }].filter((task) => task.findings.length > 0);
  });
  const isOnPod = root.some((one) => one.container === undefined);
  const drops = isUndone || isOnPod ? [] : dropOptions(review, need, own);
  return drops.length > 0 ? [{ ...common, findings, options: drops, fallback: inPlace }] : inPlace();
}
