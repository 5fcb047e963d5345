// Describes the rules that PSP and SCC share.

import type { JsonObject } from '../../base/json.ts';
import { APPARMOR_PREFIX } from '../../kube/profiles.ts';
import type { PolicyEngine } from '../../kube/rbac.ts';
import { EXAMPLE_CLUSTERS, inContainer, inPod, podSpec, withVolume } from '../examples.ts';
import type { Example, Rule } from '../rule.ts';

/** A rule that PSP, SCC or both have: its id under each, and the policy fields that make the example fail. */
interface Entry {
  summary: string;
  remedy: string;
  failing: JsonObject;
  passing?: JsonObject;
  scenes?: Example['scenes'];
  psp?: [field: string, policy: JsonObject, versions?: string];
  scc?: [field: string, policy: JsonObject, versions?: string];
}

const RANGE = { ranges: [{ min: 1000, max: 1999 }] };
const LEVEL = { seLinuxOptions: { level: 's0:c1,c2' } };
const FLEX = { allowedFlexVolumes: [{ driver: 'example/nfs' }] };
const OMIT = 'Leave the field out so that the policy fills it in, or grant a policy that allows the value.';

function hostNamespace(field: string, sccField: string): Entry {
  const policies = {
    psp: [field, { [field]: false }],
    scc: [sccField, { [sccField]: false }],
  } satisfies Partial<Entry>;
  return {
    ...policies,
    summary: `A pod may set ${field} only if the policy allows it.`,
    remedy: `Set ${field} to false, or grant a policy that allows it.`,
    failing: podSpec({ [field]: true }),
  };
}

function alike(field: string, policy: JsonObject): Pick<Entry, 'psp' | 'scc'> {
  return { psp: [field, policy], scc: [field, policy] };
}

function groups(field: string, value: number | number[]): Entry {
  const psp = { [field]: { rule: 'MustRunAs', ...RANGE } };
  const scc = { [field]: { type: 'MustRunAs', ...RANGE } };
  return {
    summary: `${field} must lie in the policy's ranges.`,
    remedy: OMIT,
    failing: inPod({ [field]: value }),
    psp: [field, psp],
    scc: [field, scc, "With no ranges of its own, an SCC takes the namespace's."],
  };
}

const ENTRIES: Entry[] = [
  {
    summary: 'A container may be privileged only if the policy allows it.',
    remedy: 'Set privileged to false, or grant a policy that allows it.',
    failing: inContainer({ privileged: true }),
    psp: ['privileged', { privileged: false }],
    scc: ['allowPrivilegedContainer', { allowPrivilegedContainer: false }],
  },
  hostNamespace('hostNetwork', 'allowHostNetwork'),
  hostNamespace('hostPID', 'allowHostPID'),
  hostNamespace('hostIPC', 'allowHostIPC'),
  {
    summary: 'Host ports must be allowed by the policy. With hostNetwork, every containerPort is one.',
    remedy: 'Remove the host port, or allow it in the policy.',
    failing: podSpec({}, { ports: [{ containerPort: 8080, hostPort: 8080 }] }),
    psp: ['hostPorts', { hostPorts: [{ min: 9000, max: 9000 }] }],
    scc: ['allowHostPorts', { allowHostPorts: false }],
  },
  {
    summary: "Each volume's type must be on the policy's list, the service account token's too.",
    remedy: 'Use a listed type, or grant a policy that lists this one.',
    failing: withVolume({ hostPath: { path: '/var/lib/app' } }),
    psp: ['volumes', { volumes: ['emptyDir', 'secret'] }],
    scc: ['volumes', { allowHostDirVolumePlugin: false }, 'allowHostDirVolumePlugin overrules the list for hostPath.'],
  },
  {
    summary: 'A host path must lie under an allowed prefix, and be mounted read-only if the policy says so.',
    remedy: 'Use an allowed path, or add its prefix to the policy.',
    failing: withVolume({ hostPath: { path: '/etc' } }),
    passing: withVolume({ hostPath: { path: '/var/log/app' } }),
    psp: ['allowedHostPaths', { allowedHostPaths: [{ pathPrefix: '/var/log' }] }],
  },
  {
    summary: "A flex volume's driver must be listed, if any is.",
    remedy: 'Use a listed driver, or list this one.',
    failing: withVolume({ flexVolume: { driver: 'example/lvm' } }),
    ...alike('allowedFlexVolumes', FLEX),
  },
  {
    summary: "An inline CSI volume's driver must be listed, if any is.",
    remedy: 'Use a listed driver, or list this one.',
    failing: withVolume({ csi: { driver: 'other.example.com' } }),
    psp: ['allowedCSIDrivers', { allowedCSIDrivers: [{ name: 'csi.example.com' }] }],
  },
  {
    summary: 'A container may add only the capabilities that the policy allows or adds by default.',
    remedy: 'Remove the capability, or grant a policy that allows it.',
    failing: inContainer({ capabilities: { add: ['NET_ADMIN'] } }),
    ...alike('allowedCapabilities', { allowedCapabilities: [] }),
  },
  {
    summary: "The user must lie in the policy's range, or not be root, as the policy says.",
    remedy: OMIT,
    failing: inContainer({ runAsUser: 0 }),
    psp: ['runAsUser', { runAsUser: { rule: 'MustRunAs', ...RANGE } }],
    scc: [
      'runAsUser',
      { runAsUser: { type: 'MustRunAsRange' } },
      "With no range of its own, an SCC takes the namespace's.",
    ],
  },
  {
    summary: "runAsGroup must lie in the policy's ranges.",
    remedy: OMIT,
    failing: inContainer({ runAsGroup: 0 }),
    psp: ['runAsGroup', { runAsGroup: { rule: 'MustRunAs', ...RANGE } }],
  },
  groups('fsGroup', 5),
  groups('supplementalGroups', [5]),
  {
    summary: "Under MustRunAs, SELinux options must equal the policy's.",
    remedy: OMIT,
    failing: inPod({ seLinuxOptions: { level: 's0:c5,c6' } }),
    psp: ['seLinux', { seLinux: { rule: 'MustRunAs', ...LEVEL } }],
    scc: ['seLinuxContext', { seLinuxContext: { type: 'MustRunAs', ...LEVEL } }],
  },
  {
    summary:
      'A seccomp profile must be one that the policy lists. With no list, none may be set, not even RuntimeDefault.',
    remedy: 'Remove the profile, or list it in the policy.',
    failing: inPod({ seccompProfile: { type: 'RuntimeDefault' } }),
    psp: ['seccomp', {}],
    scc: ['seccompProfiles', { seccompProfiles: [] }, 'Up to 4.10 no default SCC but privileged lists any.'],
  },
  {
    summary: 'If the policy lists AppArmor profiles, each container must have one of them.',
    remedy: 'Set the annotation to a listed profile, or give the policy a default.',
    failing: podSpec(),
    scenes: { passing: { annotations: { [`${APPARMOR_PREFIX}app`]: 'runtime/default' } } },
    psp: [
      'apparmor',
      { annotations: { 'apparmor.security.beta.kubernetes.io/allowedProfileNames': 'runtime/default' } },
    ],
  },
  {
    summary: 'If the policy requires a read-only root file system, a container must not refuse it.',
    remedy: 'Set readOnlyRootFilesystem to true, and mount an emptyDir where the program writes.',
    failing: inContainer({ readOnlyRootFilesystem: false }),
    ...alike('readOnlyRootFilesystem', { readOnlyRootFilesystem: true }),
  },
  {
    summary: 'If the policy forbids privilege escalation, a container must not ask for it.',
    remedy: 'Set allowPrivilegeEscalation to false.',
    failing: inContainer({ allowPrivilegeEscalation: true }),
    ...alike('allowPrivilegeEscalation', { allowPrivilegeEscalation: false }),
  },
  {
    summary: 'A bare Pod may have only the Default procMount, whatever the policy lists.',
    remedy: 'Remove procMount.',
    failing: inContainer({ procMount: 'Unmasked' }),
    psp: ['allowedProcMountTypes', {}],
  },
  {
    summary: 'A sysctl must not be one that the policy forbids.',
    remedy: 'Remove the sysctl.',
    failing: inPod({ sysctls: [{ name: 'kernel.shm_rmid_forced', value: '1' }] }),
    ...alike('forbiddenSysctls', { forbiddenSysctls: ['kernel.*'], allowedUnsafeSysctls: [] }),
  },
  {
    summary: 'An unsafe sysctl must be listed by the policy.',
    remedy: 'Remove the sysctl, or list it in the policy.',
    failing: inPod({ sysctls: [{ name: 'net.core.somaxconn', value: '1024' }] }),
    ...alike('allowedUnsafeSysctls', { allowedUnsafeSysctls: [] }),
  },
  {
    summary: 'A runtime class must be one that the policy lists.',
    remedy: 'Use a listed runtime class, or list this one.',
    failing: podSpec({ runtimeClassName: 'kata' }),
    psp: ['runtimeClass', { runtimeClass: { allowedRuntimeClassNames: ['gvisor'] } }],
  },
  {
    summary: 'Under RequirePodLevel, the pod must run in a user namespace.',
    remedy: 'Set hostUsers to false.',
    failing: podSpec(),
    passing: podSpec({ hostUsers: false }),
    scc: ['userNamespaceLevel', { userNamespaceLevel: 'RequirePodLevel' }, 'From 4.20.'],
  },
];

export function policyRules(engine: PolicyEngine): Rule[] {
  return ENTRIES.flatMap(({ summary, remedy, failing, passing = podSpec(), scenes, [engine]: own }) => {
    if (!own) return [];
    const [field, policy, versions = ''] = own;
    return [
      {
        id: `${engine}/${field}`,
        summary,
        remedy,
        versions,
        example: { ...EXAMPLE_CLUSTERS[engine], policy, failing, passing, scenes },
      },
    ];
  });
}
