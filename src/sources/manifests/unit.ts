// Turns a plain file into a unit.

import { InputError } from '../../base/errors.ts';
import { at, listAt } from '../../base/json.ts';
import type { Place } from '../../base/origin.ts';
import type { Manifest } from '../../kube/manifest.ts';
import { isDataFile } from '../../tree/paths.ts';
import { BUILT_IN_WORKLOADS } from '../../workloads/templates.ts';
import { readDocuments } from '../../yaml/source.ts';
import { unknownField } from '../gitops/unknown-values.ts';
import { defineUnit, type RenderSession } from '../session.ts';
import type { Unit } from '../unit.ts';

/** A workload without an image cannot be deployed as it stands. */
function isFragment({ value, kind, group }: Manifest): boolean {
  const type = BUILT_IN_WORKLOADS.find((one) => one.kind === kind && one.group === group);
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

export interface FileTraits {
  /** It lies among kustomizations, or is named like a patch. */
  mayBePatch?: boolean;
  isAssertion?: boolean;
  isNamed?: boolean;
}

function isDeployable(object: Manifest, { mayBePatch }: FileTraits, session: RenderSession): boolean {
  const { kind, value } = object;
  const sealed = at(value, 'sops') ? unknownField(object) : undefined;
  if (sealed) session.report(new InputError(sealed, object.origin.locate([]), 'encrypted'));
  else if (at(value, 'status') && !at(value, 'spec') && isFragment(object))
    session.leaveOut(object, 'test-assertion', `this ${kind} has a status and no spec, as a test's assertion does`);
  else if (mayBePatch && isFragment(object))
    session.leaveOut(
      object,
      'unused-patch',
      `this incomplete ${kind} looks like a patch, and no kustomization uses it`,
    );
  else return true;
  return false;
}

export function manifestUnit(file: string, traits: FileTraits = {}): Unit {
  const place = (): Place => ({ file, line: 1 });
  return defineUnit({ id: file, type: 'manifest', place, isNamed: traits.isNamed }, async (session) => {
    const { repository } = session;
    const blob = repository.require(file, place);
    if (traits.isAssertion) {
      session.setAside(place(), 'test-assertion', 'a kuttl or Chainsaw assertion, which nobody applies');
      return [];
    }
    // Only the user's naming it made this a manifest, so it must at least be YAML.
    if (!isDataFile(file)) readDocuments(repository.home(file), blob.text);
    return session.read(repository.home(file), blob).filter((object) => isDeployable(object, traits, session));
  });
}
