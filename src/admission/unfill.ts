// Decides which values of a running pod a PSP or an SCC may have filled in, and which its next request would therefore lack.

import { isDeepStrictEqual } from 'node:util';
import { withoutPath } from '../base/changes.ts';
import { at, isObject, type Json, type JsonObject, objectAt, type Path } from '../base/json.ts';
import { LAST_WITH_PSP, type Platform } from '../cluster/platform.ts';
import type { View } from '../cluster/view.ts';
import { preparedPod } from '../kube/defaulting.ts';
import { containersOf, POD_CONTEXT, type Pod } from '../kube/pod.ts';
import { APPARMOR_PREFIX, annotationPath, SECCOMP_POD_KEY } from '../kube/profiles.ts';
import { readTemplate } from '../kube/template.ts';
import { fieldOf } from '../kube/written.ts';
import type { RunningPod } from '../workloads/running/pods.ts';
import { checkAgainstPsp } from './psp/check.ts';
import { fillFromPsp } from './psp/fill.ts';
import { inNamespace, UNKNOWN_ID } from './scc/allocation.ts';
import { checkAgainstScc } from './scc/check.ts';
import { fillFromScc } from './scc/fill.ts';
import { UNKNOWN_LEVEL } from './shared/se-linux.ts';

const POD_FIELDS = ['fsGroup', 'supplementalGroups', 'seLinuxOptions', 'seccompProfile'];
const CONTAINER_FIELDS: Path[] = [
  ...[
    'runAsUser',
    'runAsGroup',
    'runAsNonRoot',
    'allowPrivilegeEscalation',
    'readOnlyRootFilesystem',
    'seccompProfile',
  ].map((key) => [key]),
  ['capabilities', 'add'],
  ['capabilities', 'drop'],
];
/** OpenShift allocates ids from here. */
const FIRST_ALLOCATED = 1_000_000_000;

/** The fields of a pod that are set and that some policy could have set, with the container that each belongs to. */
export function fillablePaths(pod: Pod): { path: Path; container?: string }[] {
  const ofPod = [
    ...POD_FIELDS.map((key) => [...POD_CONTEXT, key]),
    annotationPath(SECCOMP_POD_KEY),
    ['spec', 'runtimeClassName'],
  ];
  const ofContainers = containersOf(pod).flatMap(({ name, contextPath }) =>
    [...CONTAINER_FIELDS.map((field) => [...contextPath, ...field]), annotationPath(APPARMOR_PREFIX + name)].map(
      (path) => ({ path, container: name }),
    ),
  );
  return [...ofPod.map((path) => ({ path })), ...ofContainers].filter(({ path }) => fieldOf(pod, path) !== undefined);
}

function withoutPaths(object: JsonObject, paths: readonly Path[]): JsonObject {
  return objectAt(paths.reduce<Json>(withoutPath, object));
}

function isAllocated(value: Json | undefined): boolean {
  if (isObject(value)) return Object.keys(value).join() === 'level' && /^s0:c\d+,c\d+$/.test(`${value.level}`);
  return [value].flat().every((id) => typeof id === 'number' && id >= FIRST_ALLOCATED);
}

/** For a policy that is not known: it is taken to fill in nothing that lets a pod do more. */
function couldBeDefault(path: Path, value: Json | undefined): boolean {
  const key = path.at(-1);
  if (key === 'add' || key === 'runtimeClassName' || /unconfined/i.test(JSON.stringify(value))) return false;
  return key === 'allowPrivilegeEscalation' ? value === false : value !== false && value !== 0;
}

/** What the policy that admitted the pod makes of a bare one. Undefined unless it is known, and still admits the pod. */
function refilled(
  pod: Pod,
  bare: Pod,
  { policy }: RunningPod,
  namespace: string,
  view: View,
  { openshift = 20 }: Platform,
): Pod | undefined {
  const definition = policy && view.get(policy.engine, undefined, policy.name);
  if (!definition) return policy?.name.includes('privileged') ? bare : undefined;
  const { content } = definition;
  if (content.engine === 'psp') {
    const isAsItWas = checkAgainstPsp(fillFromPsp(pod, content), content, LAST_WITH_PSP).length === 0;
    return isAsItWas
      ? preparedPod(fillFromPsp(bare, content), { minor: LAST_WITH_PSP, imageVolumes: false })
      : undefined;
  }
  const scc = inNamespace(content, view.get('namespace', undefined, namespace)?.content.allocation ?? {});
  const allocated = fillablePaths(pod).flatMap(({ path }) => (isAllocated(fieldOf(pod, path)) ? [path] : []));
  const { pod: unplaced } = readTemplate(withoutPaths(objectAt(fieldOf(pod, [])), allocated), [], true);
  return checkAgainstScc(fillFromScc(unplaced, scc, openshift), scc, openshift).length === 0
    ? fillFromScc(bare, scc, openshift)
    : undefined;
}

/** @param view the cluster as it was when the pod started, as nearly as that is known. */
export function unfilled(running: RunningPod, namespace: string, view: View, platform: Platform): RunningPod {
  const { policy, added, pod: stored } = running;
  if (!policy) return running;
  const { pod } = readTemplate(stored, [], true);
  const fillable = fillablePaths(pod);
  const bare = readTemplate(
    withoutPaths(
      stored,
      fillable.map(({ path }) => path),
    ),
    [],
    true,
  ).pod;
  const filled = refilled(pod, bare, running, namespace, view, platform);
  // A snapshot has already put the template's own containers right.
  const open = fillable.filter(({ container = '' }) => added?.includes(container) ?? true).map(({ path }) => path);
  const isUnknownId = (path: Path): boolean => {
    const own = filled && fieldOf(filled, path);
    return filled
      ? [own].flat().includes(UNKNOWN_ID) || at(own, 'level') === UNKNOWN_LEVEL
      : isAllocated(fieldOf(pod, path));
  };
  const allocated = policy.engine === 'scc' ? open.filter(isUnknownId) : [];
  const likely = open.filter((path) =>
    filled ? isDeepStrictEqual(fieldOf(filled, path), fieldOf(pod, path)) : couldBeDefault(path, fieldOf(pod, path)),
  );
  const kept = withoutPaths(stored, allocated);
  return likely.length > 0
    ? { ...running, pod: withoutPaths(kept, likely), stored: kept, isGuessed: !filled }
    : { ...running, pod: kept };
}
