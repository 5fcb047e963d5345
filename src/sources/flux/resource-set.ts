import { InputError } from '../../base/errors.ts';
import { listAt, stringAt } from '../../base/json.ts';
import { BUILT_IN_WORKLOADS } from '../../kube/workload.ts';
import { RELEASE_KINDS } from '../gitops/kinds.ts';
import { type ReleaseObject, releaseUnit } from '../gitops/release.ts';
import type { Unit } from '../unit.ts';

/** Flux Operator's ResourceSet is not rendered, so one that may lead to pods must not pass unseen. */
export function resourceSetUnit(release: ReleaseObject): Unit {
  const { value, name } = release.manifest;
  return releaseUnit(release, {
    async render() {
      const template = stringAt(value, 'spec', 'resourcesTemplate') ?? '';
      const kinds = [
        ...listAt(value, 'spec', 'resources').map((resource) => stringAt(resource, 'kind')),
        ...[...template.matchAll(/\bkind:\s*["']?(\w+)/g)].map(([, kind]) => kind),
      ];
      const held = [...BUILT_IN_WORKLOADS.map(({ kind }) => kind), ...RELEASE_KINDS].find((kind) =>
        kinds.includes(kind),
      );
      if (!held) return;
      throw new InputError(
        `ResourceSet ${name} makes a ${held}, and its templates are not run; scan its output with --generator, and exclude this`,
      );
    },
  });
}
