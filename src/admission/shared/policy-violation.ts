// A violation of a PSP or SCC, with the entry that the policy would need.

import { type Json, LIST_END, type Path } from '../../base/json.ts';
import type { Change } from '../../base/origin.ts';
import type { Constraints, Range } from '../../cluster/constraints.ts';
import type { Violation } from '../violation.ts';

/** One way in which a pod breaks one PSP or SCC. */
export interface PolicyViolation extends Omit<Violation, 'rule' | 'severity' | 'causes'> {
  /** The policy field that refuses, which is also the rule's name. */
  field: string;
  /** Where that is in the policy object, when it is not the field itself. */
  policyPath?: Path;
  /** The server's words. */
  error: string;
  /** What follows the policy's name, such as `allows none`. */
  allowed: string;
  /** Changes to the policy object that would let this through. */
  widen?: Change[];
}

/** Go's rendering of a field error's value. */
export class Raw {
  constructor(readonly text: string) {}
}

export function invalid(path: string, value: string | number | boolean | Raw, text?: string): string {
  const shown = value instanceof Raw ? value.text : JSON.stringify(value);
  return `${path}: Invalid value: ${shown}${text === undefined ? '' : `: ${text}`}`;
}

export function forbidden(path: string, text: string): string {
  return `${path}: Forbidden: ${text}`;
}

export function int64List(ids: readonly number[]): Raw {
  return new Raw(`[]int64{${ids.join(', ')}}`);
}

export function describeRanges(ranges: readonly Range[], separator = ', '): string {
  return ranges.map(({ min, max }) => (min === max ? `${min}` : `${min}-${max}`)).join(separator);
}

/** A PSP keeps its fields under `spec`; an SCC has them at the top. */
export function policyField({ engine }: Pick<Constraints, 'engine'>, ...path: Path): Path {
  return engine === 'psp' ? ['spec', ...path] : path;
}

export function allowing(policy: Constraints, field: string, value: Json): Change[] {
  return [{ path: policyField(policy, field), value }];
}

export function appending(policy: Constraints, field: Path, item: Json): Change[] {
  return [{ path: policyField(policy, ...field, LIST_END), value: item }];
}
