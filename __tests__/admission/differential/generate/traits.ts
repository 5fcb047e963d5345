// Each trait changes one thing about a pod. Together they reach every check of PSA and every field of a PSP.

export const RUNTIME_CLASSES = ['gvisor', 'kata', 'runc'];
export const IDS = [0, 1, 100, 1000, 1500, 2000, 65534];
export const PORTS = [53, 80, 443, 8080, 9100, 10250];
export const CAPABILITIES = [
  ...['NET_BIND_SERVICE', 'NET_BIND_SERVICE', 'AUDIT_WRITE', 'CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'FSETID', 'KILL'],
  ...['MKNOD', 'SETFCAP', 'SETGID', 'SETPCAP', 'SETUID', 'SYS_CHROOT', 'NET_RAW', 'NET_ADMIN', 'SYS_ADMIN'],
  ...['CAP_CHOWN', 'CAP_SYS_ADMIN', 'chown', 'ALL'],
];
export const SYSCTLS = [
  ...['kernel.shm_rmid_forced', 'kernel.msgmax', 'kernel.sem', 'kernel.shmmax', 'fs.mqueue.msg_max', 'vm.swappiness'],
  ...['net.core.somaxconn', 'net/ipv4/tcp_syncookies', 'kernel/shm_rmid_forced', 'kernel.shm_other', 'kernel.msg'],
  ...['ip_local_port_range', 'tcp_syncookies', 'ping_group_range', 'ip_unprivileged_port_start', 'tcp_rmem', 'tcp_wmem']
    .concat('ip_local_reserved_ports', 'tcp_keepalive_time', 'tcp_fin_timeout', 'tcp_keepalive_intvl')
    .concat('tcp_keepalive_probes', 'tcp_notsent_lowat')
    .map((name) => `net.ipv4.${name}`),
];
export const SECCOMP_NAMES = ['runtime/default', 'docker/default', 'unconfined', 'localhost/audit'];
export const APPARMOR_NAMES = ['runtime/default', 'unconfined', 'localhost/audit'];
export const APPARMOR = 'container.apparmor.security.beta.kubernetes.io/';
export const SECCOMP_POD = 'seccomp.security.alpha.kubernetes.io/pod';
export const SECCOMP_CONTAINER = 'container.seccomp.security.alpha.kubernetes.io/';

const PROFILES = [{ type: 'RuntimeDefault' }, { type: 'Unconfined' }, { type: 'Localhost', localhostProfile: 'audit' }];
const HOST_PATHS = ['/', '/var/log', '/var/log/', '/var/logs', '/var/log/pods', '/var//log', '/etc'];
const PROJECTIONS = [
  { serviceAccountToken: { path: 'token' } },
  { serviceAccountToken: { path: 'jwt', audience: 'vault' } },
  { configMap: { name: 'kube-root-ca.crt' } },
  { configMap: { name: 'settings' } },
  { secret: { name: 'keys' } },
  { downwardAPI: { items: [{ path: 'namespace', fieldRef: { fieldPath: 'metadata.namespace' } }] } },
  { downwardAPI: { items: [{ path: 'name', fieldRef: { fieldPath: 'metadata.name' } }] } },
];
export const CLAIM = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };

const SOURCES = {
  awsElasticBlockStore: { volumeID: 'disk' },
  azureDisk: { diskName: 'disk', diskURI: 'https://example.com/disk.vhd' },
  azureFile: { secretName: 'keys', shareName: 'share' },
  cephfs: { monitors: ['ceph:6789'] },
  cinder: { volumeID: 'disk' },
  configMap: { name: 'settings' },
  downwardAPI: {},
  emptyDir: {},
  ephemeral: { volumeClaimTemplate: { spec: CLAIM } },
  fc: { wwids: ['disk'] },
  flocker: { datasetName: 'disk' },
  gcePersistentDisk: { pdName: 'disk', readOnly: true },
  gitRepo: { repository: 'repository' },
  glusterfs: { endpoints: 'gluster', path: 'disk' },
  image: { reference: 'data:1' },
  iscsi: { targetPortal: 'iscsi:3260', iqn: 'iqn.2001-04.com.example:disk', lun: 0 },
  nfs: { server: 'nfs', path: '/' },
  persistentVolumeClaim: { claimName: 'data' },
  photonPersistentDisk: { pdID: 'disk' },
  portworxVolume: { volumeID: 'disk' },
  quobyte: { registry: 'quobyte:7861', volume: 'disk' },
  rbd: { monitors: ['ceph:6789'], image: 'disk' },
  scaleIO: { gateway: 'gateway', system: 'system', volumeName: 'disk', secretRef: { name: 'keys' } },
  secret: { secretName: 'keys' },
  storageos: { volumeName: 'disk' },
  vsphereVolume: { volumePath: 'disk' },
};

export function seLinuxOptions(random) {
  return {
    type: random.maybe(
      0.6,
      random.pick(['container_t', 'container_init_t', 'container_kvm_t', 'container_engine_t', 'spc_t']),
    ),
    level: random.maybe(0.5, random.pick(['s0:c1,c2', 's0:c2,c1', 's0:c3', 's0'])),
    user: random.maybe(0.15, 'system_u'),
    role: random.maybe(0.15, 'system_r'),
  };
}

export function addVolume({ spec, container, random }, source, mount = {}) {
  spec.volumes ??= [];
  const name = `volume-${9 - spec.volumes.length}`;
  spec.volumes.push({ name, ...source });
  container.volumeMounts ??= [];
  container.volumeMounts.push({
    name,
    mountPath: `/${name}`,
    readOnly: random.pick([true, false, undefined]),
    ...mount,
  });
}

/** No two ports of a pod are alike, which the API would refuse for reasons other than security. */
function addPort({ container, containers, random }, hostPortOf) {
  const taken = containers.flatMap(({ ports }) => ports ?? []).map(({ containerPort }) => containerPort);
  const containerPort = random.pick(PORTS.filter((port) => !taken.includes(port))) ?? 20_000 + taken.length;
  container.ports = [...(container.ports ?? []), { containerPort, hostPort: hostPortOf(containerPort) }];
}

function addHandler({ spec, random }) {
  const container = random.pick(spec.containers);
  const host = random.pick(['', '127.0.0.1', 'localhost', 'db']);
  const handler = { [random.pick(['httpGet', 'tcpSocket'])]: { port: 80, host } };
  const where = random.pick(['livenessProbe', 'readinessProbe', 'startupProbe', 'postStart', 'preStop']);
  if (where.endsWith('Probe')) container[where] = handler;
  else container.lifecycle = { ...container.lifecycle, [where]: handler };
}

const set = Object.assign;
const flag = (random) => random.pick([true, true, false, undefined]);

/** `own` is a container's security context, `whole` the pod's, and `either` one of the two. */
export const TRAITS = [
  ({ spec, random }) => set(spec, { [random.pick(['hostNetwork', 'hostPID', 'hostIPC'])]: flag(random) }),
  (pod) => addPort(pod, () => pod.random.pick([0, undefined])) ?? set(pod.spec, { hostNetwork: true }),
  (pod) => addPort(pod, (port) => pod.random.pick([port, port, port + 1, 0, undefined])),
  addHandler,
  ({ spec, random }) => set(spec, { hostUsers: random.chance(0.2) }),
  ({ spec, own, random }) =>
    set(own, { procMount: random.pick(['Unmasked', 'Unmasked', 'Default']) }) &&
    set(spec, { hostUsers: random.maybe(0.8, false) }),
  ({ spec, random }) => set(spec, { runtimeClassName: random.pick(RUNTIME_CLASSES) }),
  ({ spec, random }) => set(spec, { automountServiceAccountToken: random.chance(0.4) }),
  ({ spec }) => set(spec, { os: spec.os ?? { name: 'linux' } }),
  ({ own, random }) => set(own, { privileged: flag(random), allowPrivilegeEscalation: random.maybe(0.3, true) }),
  ({ own, random }) => set(own, { allowPrivilegeEscalation: flag(random) }),
  ({ own, random }) => set(own, { readOnlyRootFilesystem: random.chance(0.5) }),
  ({ own, random }) =>
    set(own, { capabilities: { ...own.capabilities, add: random.times(1, 3, () => random.pick(CAPABILITIES)) } }),
  ({ own, random }) =>
    set(own, {
      capabilities: {
        ...own.capabilities,
        drop: random.pick([[], ['all'], ['NET_RAW', 'CHOWN'], ['KILL', 'ALL'], null]),
      },
    }),
  ({ either, random }) => set(either, { runAsUser: random.pick([0, ...IDS]) }),
  ({ either, random }) => set(either, { runAsGroup: random.pick(IDS) }),
  ({ either, random }) => set(either, { runAsNonRoot: random.pick([true, false, false, null]) }),
  ({ either, random }) => set(either, { seLinuxOptions: seLinuxOptions(random) }),
  ({ either, random }) => set(either, { seccompProfile: random.pick([...PROFILES, undefined]) }),
  ({ either, random }) => set(either, { appArmorProfile: random.pick(PROFILES) }),
  ({ whole, random }) => set(whole, { fsGroup: random.pick(IDS) }),
  ({ whole, random }) => set(whole, { supplementalGroups: random.times(0, 3, () => random.pick(IDS)) }),
  ({ whole, random }) => set(whole, { sysctls: random.some(SYSCTLS, 3).map((name) => ({ name, value: '1' })) }),
  ({ annotations, whole, random }) =>
    set(annotations, { [SECCOMP_POD]: random.pick(SECCOMP_NAMES) }) &&
    random.chance(0.8) &&
    delete whole.seccompProfile,
  ({ annotations, container, own, random }) =>
    set(annotations, {
      [SECCOMP_CONTAINER + random.pick([container.name, container.name, 'gone'])]: random.pick(SECCOMP_NAMES),
    }) &&
    random.chance(0.8) &&
    delete own.seccompProfile,
  ({ annotations, container, random }) =>
    set(annotations, { [APPARMOR + container.name]: random.pick([...APPARMOR_NAMES, '']) }),
  ({ spec, whole, own, random }) =>
    set(spec, { hostNetwork: random.chance(0.9) }) &&
    set(random.chance(0.7) ? whole : own, { windowsOptions: { hostProcess: flag(random) } }),
  (pod) => addVolume(pod, { hostPath: { path: pod.random.pick(HOST_PATHS) } }),
  (pod) => addVolume(pod, Object.fromEntries([pod.random.pick(Object.entries(SOURCES))])),
  (pod) =>
    addVolume(pod, {
      [pod.random.pick(['csi', 'flexVolume'])]: { driver: pod.random.pick(['one.example.com', 'two.example.com']) },
    }),
  (pod) => addVolume(pod, { projected: { sources: pod.random.maybe(0.9, pod.random.some(PROJECTIONS, 3)) } }),
  (pod) => addVolume(pod, pod.random.pick([{}, { hostPath: null }, { emptyDir: null }, { image: SOURCES.image }])),
  (pod) =>
    pod.container.volumeMounts ??
    addVolume(pod, { emptyDir: {} }, { mountPath: '/var/run/secrets/kubernetes.io/serviceaccount' }),
];

const BAD_PROFILES = [
  ...[{}, { type: 'runtime/default' }, { type: 'RuntimeDefault', localhostProfile: 'audit' }, { type: 'Localhost' }],
  ...['', '/audit', '../audit', ' audit'].map((localhostProfile) => ({ type: 'Localhost', localhostProfile })),
];
const BAD_NAMES = ['', 'RuntimeDefault', 'docker/default', 'localhost/', 'localhost//audit', 'localhost/../audit'];

/** Most of these make the API refuse the pod, on some versions at least. */
export const MISTAKES = [
  ({ own }) => set(own, { privileged: true, allowPrivilegeEscalation: false }),
  ({ own, random }) =>
    set(own, random.pick([{ privileged: 'false' }, { capabilities: { drop: 'ALL' } }, { procMount: 'unmasked' }])),
  ({ either, random }) =>
    set(either, { [random.pick(['runAsUser', 'runAsGroup'])]: random.pick(['1000', -1, 2 ** 31, 1.5]) }),
  ({ whole, random }) =>
    set(whole, random.pick([{ fsGroup: -1 }, { supplementalGroups: [1, -1] }, { supplementalGroups: 1 }])),
  ({ whole, random }) =>
    set(whole, {
      [random.pick(['fsGroupChangePolicy', 'supplementalGroupsPolicy', 'seLinuxChangePolicy'])]: random.pick([
        'Always',
        'Strict',
        'Recursive',
        'never',
      ]),
    }),
  ({ whole, random }) =>
    set(whole, {
      sysctls: random
        .pick([['Net.Core'], ['net.*'], [''], ['kernel.sem', 'kernel.sem']])
        .map((name) => ({ name, value: '1' })),
    }),
  ({ spec, whole, random }) =>
    set(spec, { [random.pick(['hostNetwork', 'hostIPC'])]: true }) &&
    set(whole, { sysctls: [{ name: random.pick(SYSCTLS), value: '1' }] }),
  ({ either, random }) =>
    set(either, { [random.pick(['seccompProfile', 'appArmorProfile'])]: random.pick(BAD_PROFILES) }),
  ({ annotations, container, random }) =>
    set(annotations, {
      [random.pick([SECCOMP_POD, SECCOMP_CONTAINER + container.name, APPARMOR + container.name])]:
        random.pick(BAD_NAMES),
    }),
  ({ annotations, container, either, random }) =>
    set(annotations, { [APPARMOR + container.name]: random.pick([...APPARMOR_NAMES, '']) }) &&
    set(either, { appArmorProfile: random.pick(PROFILES) }),
  ({ annotations }) => set(annotations, { [`${APPARMOR}gone`]: 'runtime/default' }),
  ({ spec, random }) => set(spec, { hostUsers: false, [random.pick(['hostNetwork', 'hostPID', 'hostIPC'])]: true }),
  ({ spec, random }) => set(spec, { shareProcessNamespace: true, hostPID: random.chance(0.7) }),
  ({ spec, random }) =>
    set(spec, random.pick([{ hostNetwork: 'true' }, { os: { name: 'Linux' } }, { os: { name: 'windows' } }])),
  ({ spec }) => set(spec, { ephemeralContainers: [{ name: 'debug', image: 'debug' }] }),
  (pod) => addPort(pod, (port) => port + 1) ?? set(pod.spec, { hostNetwork: true }),
  (pod) => addPort(pod, () => pod.random.pick([70_000, -1, '80'])),
  (pod) =>
    addVolume(
      pod,
      pod.random.pick([
        { emptyDir: {}, hostPath: { path: '/' } },
        { hostPath: {} },
        { hostPath: { path: '/var/log/../..' } },
      ]),
    ),
  (pod) => addVolume(pod, { emptyDir: {} }, { mountPropagation: 'Bidirectional' }),
];
