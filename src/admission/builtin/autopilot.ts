// GKE Autopilot's constraints on a pod, from Google's documentation and the messages of its admission webhook.

import { groupBy } from '../../base/collections.ts';
import type { JsonObject } from '../../base/json.ts';
import { containersOf, HOST_NAMESPACES, hostPortsOf, type Pod, volumeType } from '../../kube/pod.ts';
import { inContainer, podSpec, withVolume } from '../examples.ts';
import { type AdmissionPlugin, type AdmissionRequest, type AdmissionResponse, oneByOne } from '../plugin.ts';
import type { Rule } from '../rule.ts';
import { isError } from '../uncertainty.ts';
import { removing, removingHostPort, removingVolume, setting, type Violation } from '../violation.ts';
import { answer, BUILTIN } from './engine.ts';

const PROFILE = 'gke-autopilot';
const CAPABILITIES = [
  ...['AUDIT_WRITE', 'CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'FSETID', 'KILL', 'MKNOD', 'NET_BIND_SERVICE', 'NET_RAW'],
  ...['SETFCAP', 'SETGID', 'SETPCAP', 'SETUID', 'SYS_CHROOT', 'SYS_PTRACE'],
];
const VOLUME_TYPES = [
  ...['configMap', 'csi', 'downwardAPI', 'emptyDir', 'ephemeral', 'gcePersistentDisk', 'hostPath', 'image', 'nfs'],
  ...['persistentVolumeClaim', 'projected', 'secret'],
];
const LOGS = '/var/log/';
const MANAGED_NAMESPACE = /^(?:kube-system|gke-gmp-system|gke-managed-.*)$/;

type Fault = Omit<Violation, 'rule' | 'severity'>;

interface Constraint extends Pick<Rule, 'summary' | 'remedy'> {
  /** The webhook's name for it. */
  name: string;
  /** Google publishes the rule, but not how it is refused. */
  isWarning?: boolean;
  failing: JsonObject;
  check(pod: Pod): Fault[];
}

function hostPathFaults(pod: Pod): Fault[] {
  return (pod.spec.volumes ?? []).flatMap(({ name, hostPath }, index) =>
    containersOf(hostPath ? pod : { ...pod, spec: {} }).flatMap((ref) =>
      (ref.container.volumeMounts ?? []).flatMap((mount, position): Fault[] => {
        const path = hostPath?.path ?? '';
        if (mount.name !== name) return [];
        if (!`${path}/`.startsWith(LOGS)) {
          const found = `hostPath volume ${name} used in container ${ref.name} uses path ${path} which is not allowed in Autopilot. Allowed path prefixes for hostPath volumes are: [${LOGS}].`;
          return [
            {
              path: ['spec', 'volumes', index, 'hostPath', 'path'],
              value: path,
              found,
              remedy: removingVolume(pod, index),
            },
          ];
        }
        const at = [...ref.path, 'volumeMounts', position, 'readOnly'];
        const found = `hostPath volume ${name} in container ${ref.name} is accessed in write mode; disallowed in Autopilot.`;
        return mount.readOnly ? [] : [{ path: at, container: ref.name, value: path, found, remedy: setting(at, true) }];
      }),
    ),
  );
}

const CONSTRAINTS: Constraint[] = [
  {
    name: 'autogke-default-linux-capabilities',
    summary: "A container may add only the runtime's default capabilities and SYS_PTRACE.",
    remedy: 'Remove the capability. For NET_ADMIN on a cluster with allow-net-admin, add a waiver.',
    failing: inContainer({ capabilities: { add: ['SYS_ADMIN'] } }),
    check: (pod) =>
      containersOf(pod).flatMap(({ name, context, contextPath }) =>
        (context.capabilities?.add ?? []).flatMap((value, index) => {
          const path = [...contextPath, 'capabilities', 'add', index];
          const found = `linux capability '${value}' on container '${name}' not allowed; Autopilot only allows the capabilities: '${CAPABILITIES}'.`;
          return CAPABILITIES.includes(value) ? [] : { path, container: name, value, found, remedy: removing(path) };
        }),
      ),
  },
  {
    name: 'autogke-disallow-hostnamespaces',
    summary: "A pod may not share the node's network, process or IPC namespace.",
    remedy: 'Remove hostNetwork, hostPID and hostIPC.',
    failing: podSpec({ hostPID: true }),
    check: ({ spec }) =>
      HOST_NAMESPACES.filter((field) => spec[field]).map((field) => ({
        path: ['spec', field],
        value: field,
        found: `enabling ${field} is not allowed in Autopilot.`,
        remedy: setting(['spec', field], false),
      })),
  },
  {
    name: 'autogke-disallow-privilege',
    summary: 'No container may be privileged.',
    remedy: "Remove privileged, or run the workload under one of Google's allowlists and add a waiver.",
    failing: inContainer({ privileged: true }),
    check: (pod) =>
      containersOf(pod).flatMap(({ name, context, contextPath }) => {
        const path = [...contextPath, 'privileged'];
        const found = `container ${name} is privileged; not allowed in Autopilot`;
        return context.privileged ? { path, container: name, value: 'true', found, remedy: setting(path, false) } : [];
      }),
  },
  {
    name: 'autogke-no-host-port',
    summary: 'A container may not choose a port of the node.',
    remedy: 'Remove hostPort, and use a Service.',
    failing: podSpec({}, { ports: [{ containerPort: 80, hostPort: 80 }] }),
    check: (pod) =>
      // With this annotation, Autopilot assigns the ports itself.
      (pod.metadata.annotations['autopilot.gke.io/host-port-assignment'] ? [] : containersOf(pod)).flatMap((ref) =>
        hostPortsOf(ref).map(({ port, path }, _, all) => ({
          path,
          container: ref.name,
          value: `${port}`,
          found: `container ${ref.name} specifies host ports [${all.map((one) => one.port).join(' ')}], which are disallowed in Autopilot.`,
          remedy: removingHostPort(pod, path),
        })),
      ),
  },
  {
    name: 'autogke-no-write-mode-hostpath',
    summary: 'A host path must lie under /var/log, and be mounted read-only.',
    remedy: 'Use another type of volume, or set readOnly on the mount.',
    failing: podSpec(
      { volumes: [{ name: 'data', hostPath: { path: '/var/lib' } }] },
      { volumeMounts: [{ name: 'data', mountPath: '/data' }] },
    ),
    check: hostPathFaults,
  },
  {
    name: 'volume-types',
    summary: 'A volume should be of a type that the restricted level allows, or gcePersistentDisk, nfs or hostPath.',
    remedy: 'Use a PersistentVolumeClaim or a CSI volume.',
    isWarning: true,
    failing: withVolume({ gitRepo: { repository: 'https://example.com/app.git' } }),
    check: ({ spec }) =>
      (spec.volumes ?? []).flatMap((volume, index) => {
        const value = volumeType(volume);
        const found = `volume "${volume.name}" is of type ${value}, which Autopilot does not support`;
        return VOLUME_TYPES.includes(value) ? [] : { path: ['spec', 'volumes', index, value], value, found };
      }),
  },
];

const MANAGED: Rule = {
  id: 'autopilot/managed-namespaces-limitation',
  summary: 'Nothing may be deployed into kube-system, or another namespace that GKE manages.',
  remedy: 'Deploy it into a namespace of its own.',
  versions: `On ${PROFILE}.`,
  example: {
    cluster: PROFILE,
    failing: podSpec(),
    passing: podSpec(),
    scenes: {
      failing: {
        objects: [
          { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'agent', namespace: 'kube-system' }, spec: podSpec() },
        ],
      },
    },
  },
};

function ruleOf({ name, summary, remedy, failing }: Constraint): Rule {
  const example = { cluster: PROFILE, failing, passing: podSpec() };
  return { id: `autopilot/${name.replace('autogke-', '')}`, summary, remedy, versions: `On ${PROFILE}.`, example };
}

function judge({ pod, context, template }: AdmissionRequest): AdmissionResponse {
  const { namespace } = context.request;
  if (context.cluster.platform.profile !== PROFILE) return answer(pod, []);
  if (MANAGED_NAMESPACE.test(namespace)) {
    // What already runs there is GKE's own.
    if (template.isPartial) return answer(pod, []);
    const found = `GKE Warden authz [denied by managed-namespaces-limitation]: the namespace "${namespace}" is managed and the request's verb "create" is denied`;
    const at = template.owner && { origin: template.owner.origin, path: ['metadata', 'namespace'] };
    return answer(pod, [{ rule: MANAGED.id, severity: 'error', path: [], at, value: namespace, found }]);
  }
  const violations = CONSTRAINTS.flatMap((constraint) =>
    constraint.check(pod).map((fault) => ({
      ...fault,
      rule: ruleOf(constraint).id,
      severity: constraint.isWarning ? ('warning' as const) : ('error' as const),
      constraint: constraint.name,
    })),
  );
  const details = [...groupBy(violations.filter(isError), ({ constraint }) => `[denied by ${constraint}]`)].map(
    ([key, same]) => [key, [...new Set(same.map(({ found }) => found))]],
  );
  const message = `GKE Warden rejected the request because it violates one or more constraints.\nViolations details: ${JSON.stringify(Object.fromEntries(details))}`;
  return answer(pod, violations, message);
}

export const autopilotPlugin: AdmissionPlugin = {
  id: 'GKE Warden',
  phase: 'validate',
  engine: BUILTIN,
  kinds: [],
  rules: [...CONSTRAINTS.map(ruleOf), MANAGED],
  run: oneByOne(judge),
};
