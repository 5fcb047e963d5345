// Decides who added the field behind a violation on an injected pod, and which line of the template can change it.

import type { Json, Path } from '../../base/json.ts';
import { containersOf, type Pod } from '../../kube/pod.ts';
import { fieldOf, inTemplate } from '../../kube/written.ts';
import type { Field, Route } from '../../workloads/fields/field.ts';
import { asUncertain } from '../uncertainty.ts';
import type { TracedViolation } from '../verdict.ts';
import { causeAt, type Violation } from '../violation.ts';
import type { Injection } from './injection.ts';
import { INCOMING } from './injector.ts';

/** The container or the volume that a path lies in. */
function partName(pod: Pod, path: Path): Json | undefined {
  return typeof path[2] === 'number' ? fieldOf(pod, [...path.slice(0, 3), 'name']) : undefined;
}

/** The same field in the pod as an injector left it, where later ones may have moved its container. */
function pathIn(injected: Field, pod: Pod, path: Path): Path | undefined {
  if (typeof path[2] !== 'number') return path;
  const name = partName(pod, path);
  const index = injected.at(...path.slice(0, 2)).items.findIndex((one) => one.at('name').value === name);
  if (index < 0) return undefined;
  const own = [...path.slice(0, 2), index, ...path.slice(3)];
  if (path.at(-2) !== 'add') return own;
  // A policy sorts the capabilities.
  const added = injected.at(...own.slice(0, -1)).items.findIndex(({ value }) => value === fieldOf(pod, path));
  return [...own.slice(0, -1), Math.max(added, 0)];
}

function isAddedBy({ before, pod: injected }: Injection, pod: Pod, path: Path): boolean {
  const name = partName(pod, path);
  const had = [...containersOf(before), ...(before.spec.volumes ?? [])].some((one) => one.name === name);
  const own = pathIn(injected, pod, path);
  return (
    own !== undefined &&
    ((name !== undefined && !had) || (injected.at(...own).isSet && injected.route(own).address?.origin !== INCOMING))
  );
}

/** Undefined for a violation that the pod would have without any injector. */
export function injectedViolation(
  violation: Violation,
  template: Pod,
  pod: Pod,
  injections: readonly Injection[],
): Violation | undefined {
  const injection = injections.find((one) => isAddedBy(one, pod, violation.path));
  if (!injection) return undefined;
  const { addon, optIn, before, pod: injected, uncertainty } = injection;
  const routeOf = (path: Path): Route => injected.route(pathIn(injected, pod, path) ?? []);
  const copiedFrom = (path: Path): Path | undefined => {
    const { address } = routeOf(path);
    return address?.origin === INCOMING ? inTemplate(template, before, address.path) : undefined;
  };
  const { address, written, decidedAt, cure } = routeOf(violation.path);
  const copied = copiedFrom(violation.path);
  const { changes = [], podLevel, hardening = false } = violation.remedy ?? {};
  const moved = copied
    ? changes
        .map((change) => ({ ...change, path: copiedFrom(change.path) ?? [] }))
        .filter(({ path }) => path.length > 0)
    : [];
  const cured = cure ? { changes: [cure], hardening: false } : undefined;
  const asking = optIn && 'path' in optIn ? optIn.path : undefined;
  const path = copied ?? podLevel?.[0]?.path ?? asking ?? ['spec'];
  const part =
    violation.path[1] === 'volumes' ? 'volume' : typeof violation.path[2] === 'number' ? 'container' : 'field';
  const who = addon ? `${part} injected by ${addon.title}` : `only the running pod has this ${part}`;
  const own: TracedViolation = {
    ...violation,
    isInjected: addon ? 'modelled' : 'observed',
    path,
    aside: copied ? `${who}, which copies this field` : who,
    causes: [
      ...(optIn && path !== asking ? [optIn] : []),
      ...injection.causes,
      ...causeAt(written && !copied ? address : decidedAt, `${addon?.title} takes it from here`),
      ...(violation.causes ?? []),
    ],
    remedy:
      moved.length > 0
        ? { changes: moved, podLevel, hardening }
        : podLevel
          ? { changes: podLevel, podLevel, hardening }
          : cured,
  };
  return uncertainty ? asUncertain(own, uncertainty) : own;
}
