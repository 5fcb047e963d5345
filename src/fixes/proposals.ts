import { admit } from '../admission/chain.ts';
import type { Remedy } from '../admission/violation.ts';
import { uniqueBy } from '../base/collections.ts';
import { assign, at, formatPath, type Json, listAt, objectAt, type Path, startsWith, stringAt } from '../base/json.ts';
import type { Change } from '../base/origin.ts';
import { listed } from '../base/words.ts';
import type { PodReview } from '../findings/review.ts';
import { readTemplate } from '../kube/template.ts';
import type { PodRequest } from '../workloads/pod-source.ts';

function without(value: Json | undefined, [key, ...rest]: Path): Json {
  if (key === undefined || at(value, key) === undefined) return value ?? null;
  if (rest.length > 0) return assign(value, [key], without(at(value, key), rest));
  return typeof key === 'number'
    ? listAt(value).toSpliced(key, 1)
    : Object.fromEntries(Object.entries(objectAt(value)).filter(([name]) => name !== key));
}

/** A copy of a value with the changes made. Paths are those of the value as it was. */
export function changed(value: Json, changes: readonly Change[]): Json {
  const set = changes.reduce(
    (current, change) => (change.value === undefined ? current : assign(current, change.path, change.value)),
    value,
  );
  const removals = changes.filter((change) => change.value === undefined).map(({ path }) => path);
  removals.sort((a, b) => b.join('/').localeCompare(a.join('/'), 'en', { numeric: true }));
  return removals.reduce(without, set);
}

/** Without repeats, and without changes inside something that another one removes. */
function distinct(changes: Change[]): Change[] {
  const once = uniqueBy(changes, ({ path }) => path.join('\0'));
  return once.filter(
    (change) =>
      !once.some((other) => other !== change && other.value === undefined && startsWith(change.path, other.path)),
  );
}

/** The same request, for the pod with some changes made. */
export function requestWith(request: PodRequest, changes: readonly Change[]): PodRequest {
  return { ...request, pod: objectAt(changed(request.pod, changes)) };
}

/** PSA sees a pod only once PSP or SCC admits it, so curing one refusal can reveal the next. */
function withFollowUps({ request, verdict }: PodReview, changes: Change[]): Change[] {
  if (verdict.results.psa || !verdict.context.engine) return changes;
  const { pod, claims = [], bare } = requestWith(request, changes);
  const { results, violations } = admit(readTemplate(pod, claims, bare), verdict.context);
  const shifted = changes
    .filter(({ path, value: set }) => set === undefined && typeof path.at(-1) === 'number')
    .map(({ path }) => path.slice(0, -1));
  const more = violations.flatMap(({ severity, remedy }) =>
    results.psa && severity === 'error' ? (remedy?.changes ?? []) : [],
  );
  return distinct([...changes, ...more.filter(({ path }) => !shifted.some((list) => startsWith(path, list)))]);
}

/** The ways to carry out some remedies, as changes to the pod: on the pod where that can be done, or on each container. */
export function proposals(review: PodReview, remedies: readonly Remedy[]): Change[][] {
  const onContainers = distinct(remedies.flatMap(({ changes }) => changes));
  const onPod = distinct(remedies.flatMap(({ changes, podLevel }) => podLevel ?? changes));
  const ordered = onPod.length < onContainers.length ? [onPod, onContainers] : [onContainers, onPod];
  const options = uniqueBy(ordered, (changes) => JSON.stringify(changes));
  return remedies.every(({ hardening }) => hardening)
    ? options
    : options.map((changes) => withFollowUps(review, changes));
}

function fieldName(document: Json, path: Path): string {
  const list = path.at(-2);
  if (list === 'volumes') return `volume "${stringAt(document, ...path, 'name')}"`;
  if (list === 'add') return `capability ${stringAt(document, ...path)}`;
  if (list === 'sysctls') return `sysctl ${stringAt(document, ...path, 'name')}`;
  const context = path.lastIndexOf('securityContext');
  return formatPath(context >= 0 && context < path.length - 1 ? path.slice(context + 1) : path.slice(-1));
}

/** `Set runAsNonRoot: true; remove volume "host"`. */
export function describeProposal(document: Json, changes: readonly Change[]): string {
  const shown = (value: Json | undefined): string => (Array.isArray(value) ? `[${value.join(', ')}]` : `${value}`);
  const named = changes.filter(({ path }) => path.at(-2) !== 'volumeMounts');
  const settings = named
    .filter(({ value }) => value !== undefined)
    .map(({ path, value }) => `${fieldName(document, path)}: ${shown(value)}`);
  const removals = named.filter(({ value }) => value === undefined).map(({ path }) => fieldName(document, path));
  const parts = [
    settings.length > 0 && `set ${listed([...new Set(settings)], 5)}`,
    removals.length > 0 && `remove ${listed([...new Set(removals)], 5)}`,
  ];
  return parts
    .filter(Boolean)
    .join('; ')
    .replace(/^./, (first) => first.toUpperCase());
}
