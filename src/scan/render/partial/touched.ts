// Decides which units a change touches, and where it changes what the cluster lets in.

import { isDeepStrictEqual } from 'node:util';
import { lazy } from '../../../base/collections.ts';
import { ADMISSION_KINDS } from '../../../cluster/admission-config.ts';
import type { Definition } from '../../../cluster/definitions.ts';
import { evidenceKind, suggestsBuilds } from '../../../images/evidence/files.ts';
import type { RenderedUnit } from '../../../sources/rendered-unit.ts';
import { folderOf, isDataFile, normalizePath } from '../../../tree/paths.ts';
import { peekText } from '../../../tree/tree.ts';
import { definitionsOf } from '../../admit/cluster.ts';
import type { ScanInput } from '../../settings/settings.ts';

/** Where pods may fare otherwise than at the base, although their own units are as they were. */
export interface PolicyChange {
  everywhere: boolean;
  namespaces: ReadonlySet<string>;
  /** A role, a binding or a policy differs. */
  ofGrants: boolean;
}

const DOCKERFILE = /dockerfile|containerfile|\.docker$/i;
const DECIDES_USER = /^[ \t]*(?:FROM|USER|ARG|ENV|ONBUILD)\b(?:.*\\\r?\n)*.*|^#.*escape.*/gim;
const MENTIONS_BUILD = /build|bake|dockerfile|kaniko|target/i;

function isSame(a: RenderedUnit, b: RenderedUnit): boolean {
  const traitsOf = ({
    definition,
    namespace,
    site,
    unlistedBy,
    references,
    root,
    variant,
    output,
  }: RenderedUnit): unknown[] => [
    ...[definition.type, definition.request, namespace, site, unlistedBy, references, root, variant],
    output.inputs,
  ];
  return isDeepStrictEqual(traitsOf(a), traitsOf(b));
}

/** The ids of the units that read a changed file, are asked for otherwise, or exist on one side only. */
export function touchedIds(
  head: readonly RenderedUnit[],
  base: readonly RenderedUnit[],
  changed: ReadonlySet<string>,
): Set<string> {
  const before = new Map(base.map((unit) => [unit.id, unit]));
  const touched = new Set(before.keys());
  for (const unit of head) {
    const twin = before.get(unit.id);
    const readsChange = (): boolean => [...unit.output.inputs, ...unit.output.claims].some((file) => changed.has(file));
    if (twin && isSame(unit, twin) && !readsChange() && unit.top.type !== 'generated') touched.delete(unit.id);
    else touched.add(unit.id);
  }
  return touched;
}

/** What a role without a say in any policy is bound to makes no difference. */
function isIdle(definition: Definition): boolean {
  return definition.type === 'role' && definition.content.permissions.length === 0 && !definition.content.selectors;
}

function signatureOf({ key, content, fieldErrors, owner }: Definition): string {
  return JSON.stringify([key, content, fieldErrors.length, owner?.root, owner?.site]);
}

/** @param head and `base` hold the touched units of each side, rendered. */
export function policyChangeOf(head: readonly RenderedUnit[], base: readonly RenderedUnit[]): PolicyChange {
  const sides = [head, base].map((units) => units.filter(({ variant }) => !variant));
  const [after = [], before = []] = sides.map((units) => definitionsOf(units).filter((one) => !isIdle(one)));
  const only = (own: Definition[], others: Definition[]): Definition[] => {
    const known = new Set(others.map(signatureOf));
    return own.filter((one) => !known.has(signatureOf(one)));
  };
  const differing = [...only(after, before), ...only(before, after)];
  const homes = differing.map(({ type, namespace, manifest }) =>
    type === 'namespace' ? manifest.name : type === 'object' ? undefined : namespace,
  );
  const [defaultsAfter, defaultsBefore] = sides.map((units) =>
    units.flatMap(({ output }) =>
      output.objects.filter(({ kind }) => ADMISSION_KINDS.some((one) => one.kind === kind)).map(({ value }) => value),
    ),
  );
  return {
    everywhere: homes.includes(undefined) || !isDeepStrictEqual(defaultsAfter, defaultsBefore),
    namespaces: new Set(homes.filter((name) => name !== undefined)),
    ofGrants: differing.some(({ type }) => ['role', 'binding', 'psp', 'scc'].includes(type)),
  };
}

/** A change to these can alter the findings of any unit, in a way that no unit's inputs show. */
export function changesEverything({ head, base }: Pick<ScanInput, 'head' | 'base'>): boolean {
  const { settings } = head.config;
  if (!base || !isDeepStrictEqual(settings, base.config.settings)) return true;
  const clusters = [settings, ...(settings.clusters ?? [])];
  const named = [
    ...clusters.flatMap(({ state = [] }) => state),
    ...(settings.dockerfiles ?? []).map(({ path }) => path),
  ].map(normalizePath);
  // An AdmissionConfiguration may lead to another file beside it.
  const folders = clusters.flatMap(({ admissionConfiguration: file }) => (file ? folderOf(normalizePath(file)) : []));
  const hasBuilds = lazy(
    () => settings.dockerfiles !== undefined || head.tree.files().some((file) => DOCKERFILE.test(file)),
  );
  const mayChangeUser = (file: string): boolean => {
    if (!(suggestsBuilds(file) || evidenceKind(file)) || !hasBuilds()) return false;
    const [after = '', before = ''] = [head, base].map(({ tree }) => peekText(tree, file));
    if (!DOCKERFILE.test(file)) return MENTIONS_BUILD.test(after + before) || !isDataFile(file);
    return !isDeepStrictEqual(after.match(DECIDES_USER), before.match(DECIDES_USER));
  };
  return [...base.changed].some(
    (file) => named.includes(file) || folders.includes(folderOf(file)) || mayChangeUser(file),
  );
}
