import { at, listAt } from '../../base/json.ts';
import type { Place } from '../../base/origin.ts';
import type { Manifest } from '../../kube/manifest.ts';
import { BUILT_IN_WORKLOADS } from '../../workloads/templates.ts';
import { defineUnit, type RenderSession } from '../session.ts';
import type { Unit } from '../unit.ts';

/** A workload without an image cannot be deployed as it stands. */
function isFragment({ value, kind }: Manifest): boolean {
  const type = BUILT_IN_WORKLOADS.find((one) => one.kind === kind);
  if (!type || kind === 'Rollout') return false;
  const containers = listAt(value, ...type.template, 'spec', 'containers');
  const lacksSelector =
    ['Deployment', 'StatefulSet', 'DaemonSet'].includes(kind) &&
    at(value, 'apiVersion') === 'apps/v1' &&
    !at(value, 'spec', 'selector');
  return (
    containers.length === 0 ||
    lacksSelector ||
    (kind !== 'DeploymentConfig' && containers.some((container) => !at(container, 'image')))
  );
}

/** Sets aside what can only be a patch, though no kustomization uses it. */
function withoutFragments(objects: Manifest[], session: RenderSession): Manifest[] {
  return objects.filter((object) => {
    if (!isFragment(object)) return true;
    const reason = `this incomplete ${object.kind} looks like a patch, and no kustomization uses it`;
    session.setAside(object.origin.locate([]), 'unused-patch', reason);
    return false;
  });
}

/** @param mayBePatch the file lies among kustomizations, or is named like a patch. */
export function manifestUnit(file: string, mayBePatch: boolean): Unit {
  const place = (): Place => ({ file, line: 1 });
  return defineUnit({ id: file, type: 'manifest', place }, async (session) => {
    const { repository } = session;
    const objects = session.read(repository.home(file), repository.require(file, place));
    return mayBePatch ? withoutFragments(objects, session) : objects;
  });
}
