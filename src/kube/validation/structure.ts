// Validates a pod's containers and volumes as such.

import { containersOf, type Pod, sourcesOf } from '../pod.ts';
import type { FieldError } from '../shape.ts';
import { specError } from './field-error.ts';

function* volumeErrors({ spec }: Pod): Iterable<FieldError> {
  for (const [index, volume] of (spec.volumes ?? []).entries()) {
    const path = ['spec', 'volumes', index];
    const sources = sourcesOf(volume);
    const { name, hostPath } = volume;
    if (volume.writtenAt !== undefined && !name) yield { path, message: 'a volume has no name' };
    if (sources.length > 1)
      yield { path, message: `volume "${name}" is both ${sources.join(' and ')}; it may have one type` };
    if (hostPath && (!hostPath.path || hostPath.path.split('/').includes('..'))) {
      yield {
        path: [...path, 'hostPath', 'path'],
        message: `the host path of volume "${name}" must be set, and must not hold ".."`,
      };
    }
  }
}

/** What leaves a pod without the parts that admission reads. */
export function* structureErrors(pod: Pod): Iterable<FieldError> {
  const { containers, ephemeralContainers } = pod.spec;
  if (!containers?.length) yield specError(['containers'], 'has no containers');
  if (ephemeralContainers?.length) {
    yield { path: ['spec', 'ephemeralContainers'], message: 'ephemeralContainers cannot be set when a pod is created' };
  }
  for (const { name, path, container } of containersOf(pod)) {
    if (!name) yield { path, message: 'a container has no name' };
    for (const [index, { containerPort, hostPort = 0 }] of (container.ports ?? []).entries()) {
      const port = [...path, 'ports', index];
      if (!containerPort) yield { path: port, message: `a port of container "${name}" has no containerPort` };
      if (hostPort < 0 || hostPort > 65535) {
        yield {
          path: [...port, 'hostPort'],
          message: `container "${name}" uses host port ${hostPort}, which is no port`,
          container: name,
        };
      }
    }
  }
  yield* volumeErrors(pod);
}
