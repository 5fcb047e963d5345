import type { Manifest } from '../../kube/manifest.ts';
import { InputError } from '../../yaml/errors.ts';
import { formatPath, isObject, type Json, type Path } from '../../yaml/json.ts';

/** Stands in for a value that is encrypted or not in the repository. It is valid in a name, a host or a label. */
export const UNKNOWN = 'podgate-unknown';

const SECURITY_KEY =
  /securityContext|^host(?:Network|PID|IPC|Users|Ports?|Path|Process)$|^privileged$|^runAs|^fsGroup$|^capabilities$|^serviceAccountName$|pod-?security|seccomp|apparmor|required-scc|sa\.scc/i;
const POLICY_KINDS = /^(?:PodSecurityPolicy|SecurityContextConstraints)$/;

export function isSecurityPath(path: Path): boolean {
  return path.some((key) => typeof key === 'string' && SECURITY_KEY.test(key));
}

export function isEncrypted(text: string): boolean {
  return text.startsWith('ENC[');
}

/** The paths of the strings that satisfy `test`. */
export function* stringPaths(value: Json, test: (text: string) => boolean, path: Path = []): Iterable<Path> {
  if (typeof value === 'string' && test(value)) yield path;
  const entries = Array.isArray(value) ? value.entries() : isObject(value) ? Object.entries(value) : [];
  for (const [key, inner] of entries) yield* stringPaths(inner, test, [...path, key]);
}

/** Throws when a field that admission reads holds text for which `isDoubtful` is true. */
export function refuseDoubtful(manifests: Manifest[], isDoubtful: (text: string) => boolean = isUnknown): void {
  for (const { value, origin, kind, name } of manifests) {
    for (const path of kind === 'ConfigMap' || kind === 'Secret' ? [] : stringPaths(value, isDoubtful)) {
      const decides =
        isSecurityPath(path) ||
        POLICY_KINDS.test(kind) ||
        ['metadata.namespace', 'spec.targetNamespace'].includes(path.join('.'));
      if (!decides) continue;
      throw new InputError(
        `${formatPath(path)} of ${kind} ${name} depends on a value that is encrypted or not in the repository`,
        origin.locate(path),
      );
    }
  }
}

function isUnknown(text: string): boolean {
  return text.includes(UNKNOWN) || text.includes('ENC[');
}
