import { at, type Json, type JsonObject, type Path } from '../base/json.ts';
import { type Address, approximately, pinned } from '../base/origin.ts';
import { type Manifest, toManifest, typeOf } from '../kube/manifest.ts';
import { type Binding, LEGACY_RBAC_GROUP, RBAC_GROUP, type Role, readBinding, readRole } from '../kube/rbac.ts';
import type { FieldError } from '../kube/shape.ts';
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
  site: string | undefined;
  family: string | undefined;
  variant: boolean;
}

/** Sees the cluster as a unit that defines nothing would. */
export const NO_OWNER: Owner = { id: '', root: '', site: undefined, family: undefined, variant: false };

export interface Contents {
  namespace: Namespace;
  account: { automount: boolean };
  role: Role;
  binding: Binding;
  psp: Psp;
  scc: Scc;
}
export type DefinitionType = keyof Contents;

/** A lower layer counts only where no higher one defines the object. */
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

const TYPES = new Map<string, DefinitionType>([
  ['/Namespace', 'namespace'],
  ['project.openshift.io/Project', 'namespace'],
  ['/ServiceAccount', 'account'],
  ['policy/PodSecurityPolicy', 'psp'],
  ['extensions/PodSecurityPolicy', 'psp'],
  ['security.openshift.io/SecurityContextConstraints', 'scc'],
  ['/SecurityContextConstraints', 'scc'],
  ...[RBAC_GROUP, LEGACY_RBAC_GROUP].flatMap((group): [string, DefinitionType][] => [
    [`${group}/Role`, 'role'],
    [`${group}/ClusterRole`, 'role'],
    [`${group}/RoleBinding`, 'binding'],
    [`${group}/ClusterRoleBinding`, 'binding'],
  ]),
]);

export const NAMESPACE_KINDS = ['Namespace', 'Project'];
/** What only PSP and SCC read. */
export const GRANT_KINDS = [
  'ServiceAccount',
  'Role',
  'ClusterRole',
  'RoleBinding',
  'ClusterRoleBinding',
  'SecurityContextConstraints',
];

export function keyOf(type: DefinitionType, namespace: string | undefined, name: string): string {
  return `${type}/${namespace ?? ''}/${name}`;
}

/** Undefined for an object that admission does not read. `fallback` is the namespace for one that names none. */
export function define(
  manifest: Manifest,
  fallback: string,
  definedIn: DefinedIn,
  owner?: Owner,
): Definition | undefined {
  const type = TYPES.get(typeOf(manifest));
  if (!type) return undefined;
  const isNamespaced = ['ServiceAccount', 'Role', 'RoleBinding'].includes(manifest.kind);
  const namespace = isNamespaced ? (manifest.namespace ?? fallback) : undefined;
  const fieldErrors: FieldError[] = [];
  const common = { key: keyOf(type, namespace, manifest.name), namespace, manifest, definedIn, owner, fieldErrors };
  switch (type) {
    case 'namespace':
      return { ...common, type, content: readNamespace(manifest, definedIn === 'snapshot') };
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

const NOWHERE = pinned(() => approximately({ file: '', line: 1 }));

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
