// Adjusts the verdict on a pod that an operator's model predicts: drops violations on fields that the model cannot see, and
// names who sets the others.

import { at, type Path } from '../base/json.ts';
import type { Address, Change } from '../base/origin.ts';
import { listed, plural } from '../base/words.ts';
import { surroundingsOf } from '../cluster/addons/surroundings.ts';
import type { Addon } from '../workloads/addons/addon.ts';
import { SETTINGS_ROOT } from '../workloads/addons/settings.ts';
import type { Field } from '../workloads/fields/field.ts';
import { TranslatedOrigin } from '../workloads/fields/origin.ts';
import type { PodRequest } from '../workloads/pod-source.ts';
import { INVALID } from './chain.ts';
import { dependingOn, isError, withViolations } from './uncertainty.ts';
import type { TracedViolation, Verdict } from './verdict.ts';
import { causeAt, type Remedy, type Violation } from './violation.ts';

function isWritten({ model, pod }: PodRequest, path: Path): boolean {
  return path.length > 1 && (model ? model.pod.route(path).written : at(pod, ...path) !== undefined);
}

export function isOfPolicy({ rule }: Violation): boolean {
  return rule.startsWith('psp/') || rule.startsWith('scc/');
}

function isSeen(request: PodRequest, violation: Violation): boolean {
  const { rule, path, remedy } = violation;
  if (request.unseen === 'policy') return !isOfPolicy(violation);
  if (request.unseen === 'podContext') return !remedy?.podLevel;
  if (request.unseen !== 'unwritten') return true;
  // A part of a pod is neither valid nor authorised by itself.
  const needsWhole = rule === INVALID || rule === 'psp/unauthorized' || rule === 'scc/unauthorized';
  return !needsWhole && isWritten(request, path) && (isError(violation) || !request.isGuess);
}

/** Edits the resource where it can, and the operator's setting where only that helps. */
function remedyIn(pod: Field, { path, remedy }: Violation, isAdded: boolean): Remedy | undefined {
  if (!remedy) return undefined;
  const canEdit = (changes: Change[] | undefined): changes is Change[] =>
    changes?.slice(0, 1).every((change) => {
      const { address, inSettings, written, removal } = pod.route(change.path);
      return !inSettings && (change.value === undefined ? written || removal : address);
    }) ?? false;
  const podLevel = canEdit(remedy.podLevel) ? remedy.podLevel : undefined;
  // The pod's own context covers whatever containers the next release adds.
  if (canEdit(remedy.changes) && !(podLevel && isAdded)) return { ...remedy, podLevel };
  if (podLevel) return { ...remedy, changes: podLevel };
  const { cure, inSettings } = pod.route(path);
  // A setting reaches every pod of the operator, so changing it is never mere hardening.
  return cure
    ? { changes: [cure], hardening: false }
    : inSettings
      ? { changes: remedy.changes, hardening: false }
      : undefined;
}

function attributed(request: PodRequest, violation: Violation, { title }: Addon, pod: Field): TracedViolation {
  const { path, causes = [] } = violation;
  const isAdded = (part: Path): boolean => typeof part[2] === 'number' && !pod.route(part.slice(0, 3)).written;
  const route = pod.route(path);
  const isSet = pod.at(...path).isSet && !route.written && path.length > 1;
  const aside = [
    isAdded(path) ? `${path[1] === 'volumes' ? 'volume' : 'container'} added by ${title}` : isSet && `set by ${title}`,
    request.namespace && `the pod runs in namespace "${request.namespace}"`,
  ].filter(Boolean);
  const added = ['initContainers', 'containers'].flatMap((list) =>
    pod
      .at('spec', list)
      .items.flatMap((one, index) => (isAdded(['spec', list, index]) ? `"${one.at('name').text}"` : [])),
  );
  const remedy = remedyIn(pod, violation, isAdded(path));
  const setting = route.decidedAt ?? (route.inSettings && !route.written ? route.address : undefined);
  const inContainer = isAdded(path) && path[1] !== 'volumes';
  const note = inContainer
    ? `${title} adds ${plural(added.length, 'container')} ${listed(added, 5)}`
    : `${title} takes this from here`;
  const [written] = causes.flatMap((cause) => ('path' in cause && isWritten(request, cause.path) ? [cause.path] : []));
  return {
    ...violation,
    // What the operator adds has no line, so the field that brings it about, or would mend it, stands for it.
    path: isAdded(path) && !route.written ? (written ?? remedy?.podLevel?.[0]?.path ?? path) : path,
    aside: aside.join('; '),
    causes: [
      ...causeAt(setting ?? (inContainer && added.length > 1 ? request.origin.route([]) : undefined), note),
      ...causes,
    ],
    remedy,
  };
}

/** A verdict on a pod that is written out is returned as it is. */
export function predictedVerdict(request: PodRequest, verdict: Verdict): Verdict {
  const { model, unseen, uncertainties = [], isRunning, observed } = request;
  if (!model && !unseen && !isRunning && !observed && uncertainties.length === 0) return verdict;
  const violations = verdict.violations
    .filter((one) => isSeen(request, one))
    .map((violation) => {
      const own = model && !violation.isInjected ? attributed(request, violation, model.addon, model.pod) : violation;
      const reason =
        isError(own) &&
        uncertainties.find(
          ({ scope, fields }) =>
            (fields?.some((name) => violation.path.includes(name)) ?? true) &&
            (scope === 'all' || (scope === 'grants' ? isOfPolicy(own) : own.rule.startsWith('psa/'))),
        );
      const seenIn = violation.isInjected === 'observed' ? causeAt(observed?.address, 'the running pod') : [];
      const placed = { ...own, causes: [...seenIn, ...(own.causes ?? [])], remedy: isRunning ? undefined : own.remedy };
      return reason ? dependingOn(placed, reason) : placed;
    });
  // Only a built-in workload or a Pod gets a warning when it is applied.
  const { psa } = verdict.results;
  const results =
    psa?.warning && (model || isRunning)
      ? { ...verdict.results, psa: { ...psa, warning: undefined } }
      : verdict.results;
  return withViolations(verdict, violations, results);
}

/** The request, with an origin that also leads the changes of a setting to that setting. */
export function withSettingEdits(request: PodRequest, { violations, context }: Verdict): PodRequest {
  const isOfSetting = ({ path }: Change): boolean => path[0] === SETTINGS_ROOT;
  if (!violations.some(({ remedy }) => remedy?.changes.some(isOfSetting))) return request;
  const { origin } = request;
  const { settings } = surroundingsOf(context.view, context.cluster.platform);
  const route = (path: Path): Address =>
    (isOfSetting({ path }) ? settings(`${path[1]}`, `${path[2]}`)[0]?.address : undefined) ?? origin.route(path);
  const routeAll = (changes: Change[]): (Address & Change)[] =>
    changes.map((change) => ({ ...change, ...route(change.path) }));
  const translate = (changes: Change[]): (Address & Change)[] | undefined => {
    const rest = changes.filter((change) => !isOfSetting(change));
    const own = origin instanceof TranslatedOrigin ? origin.translate(rest) : routeAll(rest);
    return own && [...routeAll(changes.filter(isOfSetting)), ...own];
  };
  return { ...request, origin: new TranslatedOrigin(route, translate) };
}
