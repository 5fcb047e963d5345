// The LimitRanger plugin: defaults first, then each container and the whole pod against the namespace's ranges.

import { at } from '../../../base/json.ts';
import { addressOf, type Definition } from '../../../cluster/definitions.ts';
import { formatQuantity, MILLI, ONE, type Quantity, roundedUp } from '../../../kube/quantity.ts';
import { BOUNDS, type Bound, maxOf, type ResourceList, readResourceList } from '../../../kube/resources.ts';
import { type AdmissionPlugin, type AdmissionRequest, type AdmissionResponse, oneByOne } from '../../plugin.ts';
import { isError } from '../../uncertainty.ts';
import { type Cause, causeAt, setting } from '../../violation.ts';
import { aggregate, answer, BUILTIN, LIMIT_RANGE, RESOURCE_QUOTA, type Refusal, refusal } from '../engine.ts';
import { ifApplied, inForce } from '../in-force.ts';
import { LIMIT_RANGE_RULE } from '../rules.ts';
import {
  type ContainerSize,
  entryPath,
  isKnown,
  largestPath,
  type PodSize,
  sizeOf,
  totalOf,
  unpredictedNotices,
  unreadableWarnings,
} from '../sizes.ts';
import { breachOf, CONSTRAINTS, type Constraint } from './bounds.ts';
import { defaultOf, itemsOf, withDefaults } from './defaults.ts';
import { containersFirst, invalidResources } from './validation.ts';

const FIRST_TO_SUM_AS_THE_SCHEDULER = 27;

/** One number of a range. */
interface Limit {
  type: unknown;
  constraint: Constraint;
  resource: string;
  enforced: Quantity;
  causes: Cause[];
}

function limitsOf(range: Definition): Limit[][] {
  return itemsOf(range).map((item, index) =>
    CONSTRAINTS.flatMap((constraint) =>
      [...readResourceList(at(item, constraint))].map(([resource, enforced]) => {
        const address = addressOf(range, ['spec', 'limits', index, constraint, resource]);
        const note = `LimitRange "${range.manifest.name}" sets ${constraint} ${resource} to ${formatQuantity(enforced)}`;
        return { type: at(item, 'type'), constraint, resource, enforced, causes: causeAt(address, note) };
      }),
    ),
  );
}

function describeEntry(bound: Bound, resource: string, quantity: Quantity | undefined): string {
  const entry = `${resource} ${bound.slice(0, -1)}`;
  return quantity ? `a ${entry} of ${formatQuantity(quantity)}` : `no ${entry}`;
}

function containerBreaches(request: AdmissionRequest, size: ContainerSize, limit: Limit): Refusal[] {
  const { constraint, resource, enforced, causes } = limit;
  const [requests, limits] = BOUNDS.map((bound) => size[bound].get(resource));
  const breach = breachOf(constraint, { type: 'Container', resource, requests, limits }, enforced);
  if (!breach || !isKnown(size, breach.bound, resource)) return [];
  const { bound, said } = breach;
  const { name, path } = size.ref;
  const entry = describeEntry(bound, resource, size[bound].get(resource));
  const isOutside = (quantity: Quantity | undefined): boolean =>
    quantity !== undefined &&
    (constraint === 'min' ? quantity.nanos < enforced.nanos : quantity.nanos > enforced.nanos);
  const changes = BOUNDS.filter((one) => isOutside(size[one].get(resource))).map(
    (one) => setting([...path, 'resources', one, resource], formatQuantity(enforced)).changes,
  );
  // A container that requests more than the maximum needs it, and a ratio can be met from either side.
  const isCurable = constraint === 'min' || (constraint === 'max' && !isOutside(requests));
  return [
    refusal(said, {
      rule: LIMIT_RANGE_RULE.id,
      path: entryPath(request.template.pod, size, bound, resource),
      container: name,
      value: `${constraint} ${entry}`,
      found: `container "${name}" has ${entry}`,
      causes: [...causes, ...(defaultOf(request, size, bound, resource)?.causes ?? [])],
      remedy: isCurable && changes.length > 0 ? { changes: changes.flat(), hardening: false } : undefined,
    }),
  ];
}

/** Older servers sum a resource only if every container states it, and print the sum in decimal. */
function legacyTotalOf({ containers }: PodSize, bound: Bound): ResourceList {
  const running = containers.flatMap((one) => (one.role === 'container' ? [one[bound]] : []));
  const sums = [...(running[0]?.keys() ?? [])]
    .filter((resource) => running.every((list) => list.has(resource)))
    .map((resource): [string, Quantity] => {
      const parts = running.map((list) => roundedUp(list.get(resource)?.nanos ?? 0n, resource === 'cpu' ? MILLI : ONE));
      return [resource, { nanos: parts.reduce((a, b) => a + b), format: 'decimal' }];
    });
  return maxOf(new Map(sums), ...containers.flatMap((one) => (one.role === 'container' ? [] : [one[bound]])));
}

function podBreaches({ template, context }: AdmissionRequest, size: PodSize, limit: Limit): Refusal[] {
  const { constraint, resource, enforced, causes } = limit;
  const sum = context.cluster.platform.server.minor >= FIRST_TO_SUM_AS_THE_SCHEDULER ? totalOf : legacyTotalOf;
  const totals = { requests: sum(size, 'requests').get(resource), limits: sum(size, 'limits').get(resource) };
  const breach = breachOf(constraint, { type: 'Pod', resource, ...totals }, enforced);
  if (!breach) return [];
  const { bound, said } = breach;
  const isWhole = size.containers.every((one) => BOUNDS.every((each) => isKnown(one, each, resource)));
  // What is not known can only add to the sum.
  if (!isWhole && !(constraint === 'max' && totals[bound])) return [];
  const entry = describeEntry(bound, resource, totals[bound]);
  return [
    refusal(said, {
      rule: LIMIT_RANGE_RULE.id,
      path: largestPath(template.pod, size, bound, resource),
      value: `${constraint} ${entry}`,
      found: `the pod as a whole has ${entry}`,
      causes,
    }),
  ];
}

function breaches(request: AdmissionRequest, size: PodSize, range: Definition): Refusal[] {
  const found = limitsOf(range).flatMap((limits) => [
    ...containersFirst(size).flatMap((one) =>
      limits.flatMap((limit) => (limit.type === 'Container' ? containerBreaches(request, one, limit) : [])),
    ),
    ...limits.flatMap((limit) => (limit.type === 'Pod' ? podBreaches(request, size, limit) : [])),
  ]);
  return ifApplied(range, request, found);
}

function validate(request: AdmissionRequest): AdmissionResponse {
  const { pod, template } = request;
  const ranges = inForce(LIMIT_RANGE, request);
  // Without a range, what an injector's settings leave open cannot matter.
  const size = sizeOf(ranges.length > 0 ? request : { ...request, choose: () => 1 });
  const groups = [invalidResources(request, size), ...ranges.map((range) => breaches(request, size, range))];
  const first = groups.map((group) => group.filter(isError)).find(({ length }) => length > 0) ?? [];
  const limits = ranges.flatMap(limitsOf).flat();
  const unread = unreadableWarnings(size, template.pod, LIMIT_RANGE_RULE.id, (_, resource) =>
    limits.flatMap((one) => (one.resource === resource && one.type !== 'PersistentVolumeClaim' ? one.causes : [])),
  );
  // A trial of a fix sees one unit, so it could not tell that a larger pod takes the namespace past its quota.
  const mayGrow = first.length === 0 || inForce(RESOURCE_QUOTA, request).length === 0;
  const violations = groups
    .flat()
    .map((one) => (mayGrow || one.value.startsWith('max ') ? one : { ...one, remedy: undefined }));
  return answer(
    pod,
    [...violations, ...unread, ...unpredictedNotices(request, LIMIT_RANGE_RULE.id, ranges[0])],
    aggregate(first.map(({ said }) => said)),
  );
}

export const limitDefaultsPlugin: AdmissionPlugin = {
  id: 'LimitRanger',
  phase: 'mutate',
  engine: BUILTIN,
  kinds: [LIMIT_RANGE],
  rules: [LIMIT_RANGE_RULE],
  run: oneByOne(withDefaults),
};

export const limitRangePlugin: AdmissionPlugin = {
  ...limitDefaultsPlugin,
  phase: 'validate',
  rules: [],
  run: oneByOne(validate),
};
