// Decides whether the account or class that a pod names is missing. Without evidence of that, it is taken to exist.

import { uniqueBy } from '../../base/collections.ts';
import { type Json, objectAt, type Path } from '../../base/json.ts';
import type { RuleId } from '../../base/rule-id.ts';
import { isUnknown } from '../../base/unknown.ts';
import { nearest } from '../../base/words.ts';
import { absenceKey } from '../../cluster/absence.ts';
import { addressOf, type Definition } from '../../cluster/definitions.ts';
import type { Workload } from '../../workloads/pod-source.ts';
import type { AdmissionRequest } from '../plugin.ts';
import type { TracedViolation } from '../verdict.ts';
import { causeAt, setting } from '../violation.ts';
import { refusal } from './engine.ts';

const MAX_EDITS = 3;
const NAME = /^[a-z0-9][a-z0-9.-]*$/;

export interface Reference {
  rule: RuleId;
  kind: string;
  /** Undefined for a class. */
  namespace?: string;
  name: string;
  /** The pod's field that names it. */
  path: Path;
  found: Definition | undefined;
  /** The others of its kind that the pod could name. */
  others(): Definition[];
  /** The server's words if it is missing. */
  said: string;
}

function evidenceOf({ kind, namespace, name, found }: Reference, request: AdmissionRequest): string | undefined {
  const shows = (key: string): boolean => request.context.view.closest('absence', key).length > 0;
  if (found && found.definedIn !== 'snapshot') return undefined;
  if (shows(absenceKey(kind, namespace, name))) return 'which this change removes';
  // An operator makes the accounts of its pods itself.
  if (found || (namespace && request.template.isPartial)) return undefined;
  const isListed = shows(absenceKey(kind)) || shows(absenceKey(kind, namespace));
  return isListed ? "which is neither in the cluster's snapshot nor in the repository" : undefined;
}

/** The name that was probably meant: a slip away, or the same but for a prefix or a suffix. */
function likelyMeant(name: string, others: readonly Definition[]): Definition | undefined {
  const names = others.map(({ manifest }) => manifest.name).filter((one) => one !== name && one !== 'default');
  const related = names.filter((one) => one.includes(name) || name.includes(one));
  const meant = nearest(name, names, Math.min(MAX_EDITS, Math.floor(name.length / 3))) ?? nearest(name, related);
  return others.find(({ manifest }) => manifest.name === meant);
}

/** @param isExpected the repository should declare it, so that even without evidence its absence is a warning. */
export function missingViolations(
  reference: Reference,
  request: AdmissionRequest,
  isExpected = false,
): TracedViolation[] {
  const { rule, kind, name, path, found, said } = reference;
  const evidence = evidenceOf(reference, request);
  if ((!evidence && (found || !isExpected)) || !NAME.test(name) || isUnknown(name)) return [];
  const others = reference.others();
  // One whose name is not known may be this one.
  if (others.some(({ manifest }) => isUnknown(manifest.name))) return [];
  const meant = likelyMeant(name, others);
  const candidates = others.map(({ manifest }) => manifest.name).filter((one) => one !== name && one !== 'default');
  const closest = meant ?? others.find(({ manifest }) => manifest.name === nearest(name, candidates));
  const hint = closest ? ` (the nearest name is "${closest.manifest.name}")` : '';
  const why = evidence ?? `which nothing in the repository declares in namespace "${reference.namespace}"`;
  const violation = refusal(said, {
    rule,
    path,
    value: name,
    found: `the pod names ${kind} "${name}", ${why}${hint}`,
    causes: causeAt(addressOf(closest, ['metadata', 'name']), `${kind} "${closest?.manifest.name}" is declared here`),
    remedy: meant && setting(path, meant.manifest.name),
  });
  return [
    evidence
      ? violation
      : {
          ...violation,
          severity: 'warning',
          mayRefuse: true,
          allowed: `unless it is made some other way, the server says: ${said}`,
        },
  ];
}

/** One of several differing definitions of an object, such as those of two environments. Each is tried in turn. */
export function oneOf(definitions: Definition[], { choose }: Pick<AdmissionRequest, 'choose'>): Definition | undefined {
  if (definitions.length < 2) return definitions[0];
  const distinct = uniqueBy(definitions, ({ manifest }) => JSON.stringify({ ...manifest.value, metadata: null }));
  const { kind, name } = definitions[0]?.manifest ?? {};
  const about = `which of the definitions of ${kind} "${name}" is deployed with it`;
  return distinct[distinct.length > 1 ? choose({ about, count: distinct.length, isOpen: true }) : 0];
}

/** Every value under one of these keys, at any depth of the workloads' specs. */
export function valuesUnder(workloads: readonly Workload[], keys: RegExp): Json[] {
  const within = (value: Json): Json[] =>
    typeof value === 'object' && value
      ? Object.entries(value).flatMap(([key, inner]) => (keys.test(key) && inner ? [inner] : within(inner)))
      : [];
  return workloads.flatMap(({ manifest }) => within(objectAt(manifest.value)));
}
