// Gathers the evidence that an account, a class or a parameter does not exist: a snapshot lists its kind, or the change removes it.

import { VAP_BINDING_KIND, VAP_KIND } from '../../admission/policy-engines/kinds.ts';
import { at } from '../../base/json.ts';
import { listedKind, NAMED_KINDS, removedObjects } from '../../cluster/absence.ts';
import type { Definition } from '../../cluster/definitions.ts';
import { listedKindsIn } from '../../cluster/snapshot-header.ts';
import type { Manifest } from '../../kube/manifest.ts';
import { normalizePath } from '../../tree/paths.ts';
import { peekText } from '../../tree/tree.ts';
import type { Rendering } from '../render/render.ts';
import { ownSetting } from './cluster.ts';
import { readNamed } from './named-files.ts';
import { parameterKinds } from './own-policies.ts';
import { isKubectlListing } from './shipped.ts';

interface Revision {
  rendering: Rendering;
  definitions: readonly Definition[];
}

/** Only the cluster makes these, so a file that holds one was listed from it. */
function isMadeByCluster({ kind, name, value }: Manifest): boolean {
  if (kind === 'PriorityClass') return name === 'system-node-critical' || name === 'system-cluster-critical';
  // A snapshot without a list of kinds holds only the accounts that get no token.
  return kind === 'ServiceAccount' && name === 'default' && at(value, 'automountServiceAccountToken') !== false;
}

function kindsNeeded(definitions: readonly Definition[]): string[] {
  return [...NAMED_KINDS, ...parameterKinds(definitions).map(({ kind }) => kind)];
}

function listedIn(rendering: Rendering, file: string, kinds: readonly string[]): Definition[] {
  const text = peekText(rendering.discovery.revision.tree, normalizePath(file));
  const objects = readNamed(rendering, file, 'state');
  const isListing = isKubectlListing(text, objects);
  const shown = objects.filter((one) => (isListing && kinds.includes(one.kind)) || isMadeByCluster(one));
  const stated = listedKindsIn(text).filter((kind) => kinds.includes(kind));
  return [
    ...objects.slice(0, 1).flatMap((first) => stated.map((kind) => listedKind(kind, undefined, first))),
    ...shown.map((one) => listedKind(one.kind, one.namespace, one)),
  ];
}

export function snapshotAbsences({ rendering, definitions }: Revision): Definition[] {
  const files = ownSetting(rendering.discovery.revision.config.settings, rendering.target, 'state').value ?? [];
  return files.flatMap((file) => listedIn(rendering, file, kindsNeeded(definitions)));
}

export function removals(head: Revision, base: Revision): Definition[] {
  const failing = ({ rendering }: Revision): string[] =>
    rendering.all.flatMap(({ id, output }) => (output.problems.length > 0 ? id : []));
  const failedBefore = new Set(failing(base));
  // What the change leaves unchecked may still hold the object.
  if (failing(head).some((id) => !failedBefore.has(id))) return [];
  const unlisted = new Set(base.rendering.all.flatMap(({ id, unlistedBy }) => (unlistedBy ? id : [])));
  const kinds = [...kindsNeeded(head.definitions), VAP_KIND.kind, VAP_BINDING_KIND.kind];
  return removedObjects(base.definitions, head.definitions, kinds).filter(
    ({ owner }) => !unlisted.has(owner?.id ?? ''),
  );
}
