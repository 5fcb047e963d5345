// Decides how much a policy or a service account allows.

import { points } from '../../admission/scc/order.ts';
import { listAt, stringsAt } from '../../base/json.ts';
import { roleNamespaceOf } from '../../cluster/definitions.ts';
import type { PolicyDefinition, View } from '../../cluster/view.ts';
import { serviceAccountUser } from '../../kube/rbac.ts';

/** What `reach` gives for one broad power, such as the node's network. Ports and single capabilities weigh far less. */
export const POWER = 10_000;

const HARMLESS_VERBS = ['use', 'get', 'list', 'watch'];

/** Lower grants less. For SCCs this is OpenShift's own measure. */
export function reach({ content }: Pick<PolicyDefinition, 'content'>, release: number): number {
  if (content.engine === 'scc') return points(content, release);
  const { privileged, hostNetwork, hostPID, hostIPC, volumes, allowedCapabilities, runAsUser, hostPorts } = content;
  const hasHostPath = volumes.includes('*') || volumes.includes('hostPath');
  const powers = [
    hostNetwork,
    hostPID,
    hostIPC,
    hasHostPath,
    hasHostPath && content.allowedHostPaths.length === 0,
    allowedCapabilities.some((name) => name === '*' || name === 'SYS_ADMIN'),
    runAsUser.rule === 'RunAsAny',
  ];
  const ports = hostPorts.reduce((sum, { min, max }) => sum + max - min + 1, 0);
  const small = Math.min(POWER - 1, ports / 100 + 100 * allowedCapabilities.length);
  return POWER * ((privileged ? powers.length : 0) + powers.filter(Boolean).length) + small;
}

/** Whether an account may do more than use policies by name and read what is not secret. A role that is not seen may. */
export function hasBroadRights(view: View, namespace: string, account: string): boolean {
  const subject = `user:${serviceAccountUser(namespace, account)}`;
  const bindings = view.state.all('binding').filter(({ content }) => content.subjects.includes(subject));
  return bindings.some((binding) => {
    const role = view.get('role', roleNamespaceOf(binding), binding.content.role.name);
    if (!role || role.content.selectors) return true;
    return (
      role.content.permissions.some(({ names }) => names.length === 0) ||
      listAt(role.manifest.value, 'rules').some(
        (rule) =>
          stringsAt(rule, 'verbs').some((verb) => !HARMLESS_VERBS.includes(verb)) ||
          stringsAt(rule, 'resources').some((name) => /\*|^secrets$|\/(?:proxy|exec|attach)$/.test(name)),
      )
    );
  });
}
