// Decides which of the objects that a platform ships are still in the cluster.

import { at } from '../../base/json.ts';
import { type Definition, defineUnwritten } from '../../cluster/definitions.ts';
import { BUILT_IN_ROLES } from '../../cluster/objects.ts';
import type { Manifest } from '../../kube/manifest.ts';
import { normalizePath } from '../../tree/paths.ts';
import { peekText } from '../../tree/tree.ts';
import type { Rendering } from '../render/render.ts';
import { readNamed } from './named-files.ts';

const SNAPSHOT = /^# Written by podgate snapshot\b/m;
const LISTING = /^(?:kind: *|\s{0,4}"kind": *")\w*List\b/m;

export function isKubectlListing(text: string, objects: readonly Manifest[]): boolean {
  return LISTING.test(text) && objects.every(({ value }) => at(value, 'metadata', 'uid'));
}

/**
 * A snapshot, or a listing from kubectl, holds every object of its kinds. A file that was written by hand only adds to
 * OpenShift's many, but one that names a PSP is taken at its word, as the shipped ones admit nearly anything.
 */
function completeKinds(rendering: Rendering, file: string): string[] {
  const text = peekText(rendering.discovery.revision.tree, normalizePath(file));
  const objects = readNamed(rendering, file, 'state');
  const kinds = objects.map(({ kind }) => kind);
  return SNAPSHOT.test(text) || isKubectlListing(text, objects)
    ? kinds
    : kinds.filter((kind) => kind === 'PodSecurityPolicy');
}

/** @param files the cluster's state files. */
export function shippedDefinitions(rendering: Rendering, files: readonly string[]): Definition[] {
  const { platform, upgradedFrom } = rendering.target;
  const listed = new Set(files.flatMap((file) => completeKinds(rendering, file)));
  const older = upgradedFrom && new Set(defineUnwritten(upgradedFrom.objects).map(({ key }) => key));
  // The API server restores its own roles, and an upgrade brings objects that no snapshot can show yet.
  const restored = new Set(defineUnwritten(BUILT_IN_ROLES).map(({ key }) => key));
  return defineUnwritten(platform.objects).filter(
    ({ key, manifest }) => !listed.has(manifest.kind) || restored.has(key) || older?.has(key) === false,
  );
}
