// API validation of a pod's resources, which comes after the defaults, and which a default can therefore fail.

import { formatPath } from '../../../base/json.ts';
import { formatQuantity, type Quantity } from '../../../kube/quantity.ts';
import { isExtendedResource, peakOf } from '../../../kube/resources.ts';
import type { AdmissionRequest } from '../../plugin.ts';
import { setting } from '../../violation.ts';
import { type Refusal, refusal } from '../engine.ts';
import { ifApplied } from '../in-force.ts';
import { LIMIT_RANGE_RULE } from '../rules.ts';
import { type ContainerSize, entryPath, type PodSize } from '../sizes.ts';
import { type Default, defaultOf } from './defaults.ts';

const INVALID = 'kube/invalid';
const FIRST_TO_NAME_THE_LIMIT = 27;

function invalidValue(field: string, value: Quantity, detail: string): string {
  return `${field}: Invalid value: "${formatQuantity(value)}": ${detail}`;
}

/** It is the range's doing if one of the values is its default. */
function blamed(request: AdmissionRequest, fault: Refusal, given: Default | undefined): Refusal[] {
  return given
    ? ifApplied(given.range, request, [{ ...fault, rule: LIMIT_RANGE_RULE.id, causes: given.causes }])
    : [fault];
}

function containerFaults(request: AdmissionRequest, size: ContainerSize): Refusal[] {
  const { name, path } = size.ref;
  return [...size.requests].flatMap(([resource, asked]) => {
    const limit = size.limits.get(resource);
    const mustEqual = isExtendedResource(resource) || resource.startsWith('hugepages-');
    if (!limit || (mustEqual ? asked.nanos === limit.nanos : asked.nanos <= limit.nanos)) return [];
    const [wanted, most] = [formatQuantity(asked), formatQuantity(limit)];
    const amount = request.context.cluster.platform.server.minor >= FIRST_TO_NAME_THE_LIMIT ? ` of ${most}` : '';
    const detail = `must be ${mustEqual ? '' : 'less than or '}equal to ${resource} limit${amount}`;
    const given = defaultOf(request, size, 'limits', resource);
    const limitPath = [...path, 'resources', 'limits', resource];
    const fault = refusal(invalidValue(`${formatPath(path)}.resources.requests`, asked, detail), {
      rule: INVALID,
      path: entryPath(request.template.pod, size, 'requests', resource),
      container: name,
      value: `requests.${resource}=${wanted}`,
      found: `container "${name}" requests ${wanted} of ${resource}, and ${given ? 'gets a default' : 'has a'} limit of ${most}`,
      causes: [{ path: limitPath, note: 'its limit' }],
      remedy: given && setting(limitPath, wanted),
    });
    return blamed(request, fault, given);
  });
}

function podFaults(request: AdmissionRequest, { own, containers }: PodSize): Refusal[] {
  if (!own) return [];
  const faultAt = (bound: string, resource: string, said: string, found: string): Refusal =>
    refusal(said, { rule: INVALID, path: ['spec', 'resources', bound, resource], value: said, found });
  const peak = peakOf(containers, 'requests');
  const requests = [...own.requests];
  const aboveLimit = requests.flatMap(([resource, asked]) => {
    const limit = own.limits.get(resource);
    if (!limit || asked.nanos <= limit.nanos) return [];
    const detail = `must be less than or equal to ${resource} limit of ${formatQuantity(limit)}`;
    const said = invalidValue('spec.resources.requests', asked, detail);
    return faultAt('limits', resource, said, `the pod requests more ${resource} than its own limit`);
  });
  const belowContainers = requests.flatMap(([resource, asked]) => {
    const needed = peak.get(resource);
    if (!needed || needed.nanos <= asked.nanos) return [];
    const detail = `must be greater than or equal to aggregate container requests of ${formatQuantity(needed)}`;
    const said = invalidValue(`spec.resources.requests[${resource}]`, asked, detail);
    const fault = faultAt('requests', resource, said, `the pod requests less ${resource} than its containers do`);
    return blamed(request, fault, containers.map((one) => defaultOf(request, one, 'requests', resource)).find(Boolean));
  });
  const abovePod = containers.flatMap((size) =>
    [...(size.role === 'container' ? size.limits : [])].flatMap(([resource, limit]) => {
      const most = own.limits.get(resource);
      if (!most || limit.nanos <= most.nanos) return [];
      const detail = `must be less than or equal to pod limits of ${formatQuantity(most)}`;
      const said = invalidValue(`spec.resources.containers[${size.ref.index}][${resource}].limits`, limit, detail);
      const fault = faultAt(
        'limits',
        resource,
        said,
        `container "${size.ref.name}" has a higher ${resource} limit than its pod`,
      );
      return blamed(request, fault, defaultOf(request, size, 'limits', resource));
    }),
  );
  return [...aboveLimit, ...belowContainers, ...abovePod];
}

/** In the server's order: containers, init containers, then the pod. */
export function invalidResources(request: AdmissionRequest, size: PodSize): Refusal[] {
  return [...containersFirst(size).flatMap((one) => containerFaults(request, one)), ...podFaults(request, size)];
}

export function containersFirst({ containers }: PodSize): ContainerSize[] {
  return containers.toSorted((a, b) => Number(a.role !== 'container') - Number(b.role !== 'container'));
}
