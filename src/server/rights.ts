// The least RBAC that `--server` needs.

import { sortedUnique } from '../base/collections.ts';
import type { JsonObject } from '../base/json.ts';
import { roleBinding } from '../cluster/objects.ts';
import { RBAC_GROUP } from '../kube/rbac.ts';
import { BUILT_IN_WORKLOADS } from '../workloads/templates.ts';
import { toYaml } from '../yaml/write.ts';

const NAME = 'podgate';

const WARNING = `# The rights that \`podgate scan --server\` needs. Replace the subject with the identity that your workflow uses.
#
# RBAC cannot limit a right to dry runs. Whoever holds these rights can create real pods in any namespace, and so read any
# Secret and take over a node. Through the controllers' accounts they can also delete pods, and they can read every pod's
# environment. Never give them to a workflow that runs code from forks.
`;

export function serverRights(): string {
  const controllers = sortedUnique(BUILT_IN_WORKLOADS.flatMap(({ controller }) => controller ?? []));
  const apiVersion = `${RBAC_GROUP}/v1`;
  const subjects = [{ apiGroup: RBAC_GROUP, kind: 'User', name: NAME }];
  const impersonating = {
    apiGroups: [''],
    resources: ['serviceaccounts'],
    resourceNames: controllers,
    verbs: ['impersonate'],
  };
  const onPods = (verb: string): JsonObject => ({ apiGroups: [''], resources: ['pods'], verbs: [verb] });
  const parts: [string, JsonObject[]][] = [
    [
      "# Sends a workload's pod as its controller would.",
      [
        { apiVersion, kind: 'Role', metadata: { name: NAME, namespace: 'kube-system' }, rules: [impersonating] },
        roleBinding(NAME, { kind: 'Role', name: NAME }, subjects, 'kube-system'),
      ],
    ],
    [
      "# create sends a Pod that has no controller. list tells whether a workload's own pods fill a quota.",
      [
        { apiVersion, kind: 'ClusterRole', metadata: { name: NAME }, rules: [onPods('create'), onPods('list')] },
        roleBinding(NAME, { kind: 'ClusterRole', name: NAME }, subjects),
      ],
    ],
  ];
  return WARNING + parts.map(([comment, objects]) => `---\n${comment}\n${objects.map(toYaml).join('---\n')}`).join('');
}
