// Recognises errors that are taken for admission's, and are not.

import { unique } from '../../base/collections.ts';
import { Passage, tightPattern } from './text.ts';

/** Errors that people take for a refusal by PSA, PSP or SCC, and what each really is. `%` is what the pattern caught. */
export const LOOKALIKES: readonly [RegExp, string][] = (
  [
    [
      'no matches for kind "PodSecurityPolicy"',
      'The cluster no longer serves PodSecurityPolicy, which Kubernetes 1.25 removed. See podgate explain psp/removed.',
    ],
    [
      'admission webhook "([\\w.-]{1,253})" denied',
      'The webhook "%" refused this. Kyverno, Gatekeeper and the like have policies of their own, which podgate does not judge.',
    ],
    [
      "ValidatingAdmissionPolicy '([\\w.-]{1,253})'",
      'The ValidatingAdmissionPolicy "%" refused this. podgate does not judge such policies.',
    ],
    [
      'SysctlForbidden|forbidden sysctl: "',
      'The pod was admitted, and the kubelet refused its sysctl. The node must list it in allowedUnsafeSysctls.',
    ],
    [
      'exceeded quota|failed quota|usage per PersistentVolumeClaim',
      'A ResourceQuota or LimitRange refused something other than a pod. podgate judges only what pods take of them.',
    ],
    [
      'User "([^"]{1,253})" cannot|attempting to grant RBAC permissions',
      'RBAC refused a request to the API: the caller lacks a role for that verb and resource.',
    ],
    [
      'SecurityContext\\.\\w{1,30} is forbidden',
      'The SecurityContextDeny plugin, which Kubernetes 1.30 removed, refused this. It forbids any runAsUser, fsGroup, supplementalGroups or seLinuxOptions.',
    ],
    [
      'error looking up service account',
      "The pod's service account does not exist, so it was refused before pod security looked at it.",
    ],
    [
      'cannot set allowPrivilegeEscalation to false and|must be one of privileged, baseline, restricted|must be "latest" or "v1\\.x"',
      'API validation refused the object, before any policy judged it. podgate scan finds the line; see podgate explain kube/invalid.',
    ],
    [
      'unknown field "[^"]{0,300}(?:securityContext|runAs|privileged|capabilities|fsGroup)',
      'A security field is misspelt or at the wrong level. podgate scan finds the line; see podgate explain hint/misplaced-field.',
    ],
    [
      'permission denied|operation not permitted|read-only file system|EACCES',
      'This comes from a container that is running, so admission let the pod in. Check its user against the owner of the files, and its fsGroup, capabilities and readOnlyRootFilesystem. A PSP or SCC may have filled those in: podgate explain KIND/NAME shows it.',
    ],
  ] satisfies [string, string][]
).map(([source, meaning]) => [tightPattern(source, 'i'), meaning]);

/** What text that holds no admission message is instead, as far as that is known. */
export function lookalikesIn(pasted: string): string[] {
  const { tight } = Passage.of(pasted);
  return unique(
    LOOKALIKES.flatMap(([pattern, meaning]) => {
      const found = pattern.exec(tight);
      return found ? meaning.replace('%', () => found[1] ?? '') : [];
    }),
  );
}
