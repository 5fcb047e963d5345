// Turns an object into what admission reads of it.

import { at, type Json, type JsonObject, type Path } from '../base/json.ts';
import { type Address, NOWHERE } from '../base/origin.ts';
import type { GroupKind } from '../kube/kinds.ts';
import { kindsOf, type RegisteredKind } from '../kube/kinds.ts';
import { type Manifest, toManifest, typeOf } from '../kube/manifest.ts';
import { type Binding, LEGACY_RBAC_GROUP, RBAC_GROUP, type Role, readBinding, readRole } from '../kube/rbac.ts';
import type { FieldError } from '../kube/shape.ts';
import type { OptInReader } from '../workloads/addons/addon.ts';
import type { SettingValue } from '../workloads/addons/settings.ts';
import type { RunningPod } from '../workloads/running/pods.ts';
import { type Namespace, readNamespace } from './namespace.ts';
import { type Psp, readPsp } from './psp.ts';
import { pspErrors } from './psp-validation.ts';
import { readScc, type Scc } from './scc.ts';

/** The unit that deploys an object, as far as it decides who sees the object. */
export interface Owner {
  id: string;
  /** The unit at the top of its chain of releases. */
  root: string;
  /** The Flux `clusters/NAME` that it belongs to. */
  clusterId: string | undefined;
  family: string | undefined;
  variant: boolean;
  /** For a plain manifest, which nothing else deploys: its file. */
  file?: string;
  /** The kustomization that a release deploys its folder through, and that does not list its file. */
  unlistedBy?: string;
}

/** Sees the cluster as a unit that defines nothing would. */
export const NO_OWNER: Owner = { id: '', root: '', clusterId: undefined, family: undefined, variant: false };

export interface Contents {
  namespace: Namespace;
  account: { automount: boolean };
  role: Role;
  binding: Binding;
  psp: Psp;
  scc: Scc;
  /** One setting of an operator or an injector. Its manifest's origin is that of the value. */
  setting: Omit<SettingValue, 'address'>;
  /** An object that a plugin, an operator or an injector looks up. */
  object: JsonObject;
  running: RunningPod;
  /** Evidence that an object, or every other of its kind, does not exist. */
  absence: Record<string, never>;
}
export type DefinitionType = keyof Contents;

/** An earlier place counts only where no later one defines the object. */
export const PRECEDENCE = ['platform', 'snapshot', 'repository'] as const;
export type DefinedIn = (typeof PRECEDENCE)[number];

/** One object that admission reads. Several definitions can share a key. */
export type Definition<S extends DefinitionType = DefinitionType> = {
  [Each in S]: {
    type: Each;
    key: string;
    /** Undefined for cluster-wide objects. */
    namespace: string | undefined;
    content: Contents[Each];
    manifest: Manifest;
    definedIn: DefinedIn;
    owner: Owner | undefined;
    /** With any, the API refuses the object, so it never takes effect. */
    fieldErrors: FieldError[];
  };
}[S];

export const NAMESPACE_KINDS = [
  ...kindsOf('namespace', '', 'Namespace'),
  ...kindsOf('namespace', 'project.openshift.io', 'Project'),
];
export const PSP_KINDS = kindsOf('policy', ['policy', 'extensions'], 'PodSecurityPolicy');
export const SCC_KINDS = kindsOf('policy', ['security.openshift.io', ''], 'SecurityContextConstraints');
export const ACCOUNT_KINDS = kindsOf('policy', '', 'ServiceAccount');
const ROLE_KINDS = kindsOf('policy', [RBAC_GROUP, LEGACY_RBAC_GROUP], 'Role', 'ClusterRole');
const BINDING_KINDS = kindsOf('policy', [RBAC_GROUP, LEGACY_RBAC_GROUP], 'RoleBinding', 'ClusterRoleBinding');
/** What decides who may use a PSP or an SCC. */
export const GRANT_KINDS = [...ACCOUNT_KINDS, ...ROLE_KINDS, ...BINDING_KINDS];

const KINDS: [Exclude<DefinitionType, 'setting' | 'object' | 'running' | 'absence'>, RegisteredKind[]][] = [
  ['namespace', NAMESPACE_KINDS],
  ['account', ACCOUNT_KINDS],
  ['role', ROLE_KINDS],
  ['binding', BINDING_KINDS],
  ['psp', PSP_KINDS],
  ['scc', SCC_KINDS],
];
const TYPES = new Map(KINDS.flatMap(([type, kinds]) => kinds.map((kind) => [typeOf(kind), type] as const)));

/** Any other kind that a plugin reads is defined as a plain `object`. */
export function hasOwnDefinition(type: GroupKind): boolean {
  return TYPES.has(typeOf(type));
}

export function keyOf(type: DefinitionType, namespace: string | undefined, name: string): string {
  return `${type}/${namespace ?? ''}/${name}`;
}

/** Undefined for an object that admission does not read. `fallback` is the namespace for one that names none. */
export function define(
  manifest: Manifest,
  fallback: string,
  definedIn: DefinedIn,
  owner?: Owner,
  optInsOf?: OptInReader,
): Definition | undefined {
  const type = TYPES.get(typeOf(manifest));
  if (!type) return undefined;
  const isNamespaced = ['ServiceAccount', 'Role', 'RoleBinding'].includes(manifest.kind);
  const namespace = isNamespaced ? (manifest.namespace ?? fallback) : undefined;
  const fieldErrors: FieldError[] = [];
  const common = { key: keyOf(type, namespace, manifest.name), namespace, manifest, definedIn, owner, fieldErrors };
  switch (type) {
    case 'namespace':
      return { ...common, type, content: readNamespace(manifest, definedIn === 'snapshot', optInsOf) };
    case 'account':
      return {
        ...common,
        type,
        content: { automount: at(manifest.value, 'automountServiceAccountToken') !== false },
      };
    case 'role':
      return { ...common, type, content: readRole(manifest, fieldErrors) };
    case 'binding':
      return { ...common, type, content: readBinding(manifest, namespace, fieldErrors) };
    case 'psp': {
      const content = readPsp(manifest, fieldErrors);
      fieldErrors.push(...pspErrors(content, at(manifest.value, 'spec')));
      return { ...common, type, content };
    }
    case 'scc':
      return { ...common, type, content: readScc(manifest, fieldErrors) };
  }
}

/** An object that is in no file: the platform ships it, the cluster holds it, or it is being tried. */
export function unwritten(object: Json): Manifest | undefined {
  return toManifest(object, NOWHERE);
}

export function defineUnwritten(objects: readonly JsonObject[], definedIn: DefinedIn = 'platform'): Definition[] {
  return objects.flatMap((object) => {
    const manifest = unwritten(object);
    return (manifest && define(manifest, 'default', definedIn)) ?? [];
  });
}

/** Where a field of a definition is written, unless it is in no file. */
export function addressOf(definition: Definition | undefined, path: Path): Address | undefined {
  return definition && definition.definedIn !== 'platform' ? { origin: definition.manifest.origin, path } : undefined;
}

export function describeDefinition({ manifest, namespace }: Definition): string {
  return `${manifest.kind} "${namespace ? `${namespace}/` : ''}${manifest.name}"`;
}

/** Where a binding's role is: a Role beside the binding, a ClusterRole in no namespace. */
export function roleNamespaceOf({ content, namespace }: Definition<'binding'>): string | undefined {
  return content.role.kind === 'Role' ? namespace : undefined;
}
