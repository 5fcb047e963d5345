// Holds one container or one pod to a LimitRange's minimum, maximum or ratio, in the server's words.

import { formatQuantity, MILLI, type Quantity } from '../../../kube/quantity.ts';
import type { Bound } from '../../../kube/resources.ts';

export const CONSTRAINTS = ['min', 'max', 'maxLimitRequestRatio'] as const;
export type Constraint = (typeof CONSTRAINTS)[number];

export interface Measured {
  type: 'Container' | 'Pod';
  resource: string;
  requests: Quantity | undefined;
  limits: Quantity | undefined;
}

export interface Breach {
  /** The entry at fault. */
  bound: Bound;
  said: string;
}

function minimum({ type, resource, requests, limits }: Measured, least: Quantity): Breach | undefined {
  const rule = `minimum ${resource} usage per ${type} is ${formatQuantity(least)}`;
  if (!requests) return { bound: 'requests', said: `${rule}.  No request is specified` };
  if (requests.nanos < least.nanos)
    return { bound: 'requests', said: `${rule}, but request is ${formatQuantity(requests)}` };
  return limits && limits.nanos < least.nanos
    ? { bound: 'limits', said: `${rule}, but limit is ${formatQuantity(limits)}` }
    : undefined;
}

function maximum({ type, resource, requests, limits }: Measured, most: Quantity): Breach | undefined {
  const rule = `maximum ${resource} usage per ${type} is ${formatQuantity(most)}`;
  if (!limits) return { bound: 'limits', said: `${rule}.  No limit is specified` };
  if (limits.nanos > most.nanos) return { bound: 'limits', said: `${rule}, but limit is ${formatQuantity(limits)}` };
  return requests && requests.nanos > most.nanos
    ? { bound: 'requests', said: `${rule}, but request is ${formatQuantity(requests)}` }
    : undefined;
}

/** Go rounds a tie to the even digit, and JavaScript rounds it up. */
function sixDecimals(value: number): string {
  const exact = value.toFixed(40);
  return /\.\d{5}[02468]50*$/.test(exact) ? exact.slice(0, -34) : value.toFixed(6);
}

function ratio({ type, resource, requests, limits }: Measured, most: Quantity): Breach | undefined {
  const rule = `${resource} max limit to request ratio per ${type} is ${formatQuantity(most)}`;
  if (!requests?.nanos) return { bound: 'requests', said: `${rule}, but no request is specified or request is 0` };
  if (!limits?.nanos) return { bound: 'limits', said: `${rule}, but no limit is specified or limit is 0` };
  // The server itself divides in floating point here, and its rounding decides at the edge.
  const provided = Number(limits.nanos / MILLI) / Number(requests.nanos / MILLI);
  return provided * 1000 > Number(most.nanos / MILLI)
    ? { bound: 'limits', said: `${rule}, but provided ratio is ${sixDecimals(provided)}` }
    : undefined;
}

export function breachOf(constraint: Constraint, measured: Measured, enforced: Quantity): Breach | undefined {
  return { min: minimum, max: maximum, maxLimitRequestRatio: ratio }[constraint](measured, enforced);
}
