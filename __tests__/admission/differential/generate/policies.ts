import { APPARMOR_NAMES, CAPABILITIES, RUNTIME_CLASSES, SECCOMP_NAMES, seLinuxOptions } from './traits.ts';

const ANY = { rule: 'RunAsAny' };
const SECCOMP = 'seccomp.security.alpha.kubernetes.io/';
const APPARMOR = 'apparmor.security.beta.kubernetes.io/';
const RANGES = [
  [1, 65535],
  [0, 100],
  [1000, 2000],
  [1000, 1000],
].map(([min, max]) => ({ min, max }));
const PORT_RANGES = [
  [80, 80],
  [443, 443],
  [8000, 9999],
  [0, 1024],
].map(([min, max]) => ({ min, max }));
const USUAL_VOLUMES = ['configMap', 'emptyDir', 'projected', 'secret', 'downwardAPI', 'persistentVolumeClaim'];
const OTHER_VOLUMES = [
  'hostPath',
  'hostPath',
  'csi',
  'flexVolume',
  'nfs',
  'ephemeral',
  'cephFS',
  'storageos',
  'vsphereVolume',
  'scaleIO',
];

export const OPEN_PSP = {
  privileged: true,
  hostNetwork: true,
  hostPID: true,
  hostIPC: true,
  hostPorts: [{ min: 0, max: 65535 }],
  allowedCapabilities: ['*'],
  volumes: ['*'],
  runAsUser: ANY,
  seLinux: ANY,
  fsGroup: ANY,
  supplementalGroups: ANY,
};

export function psp(name, spec, annotations) {
  return { apiVersion: 'policy/v1beta1', kind: 'PodSecurityPolicy', metadata: { name, annotations }, spec };
}

const idRule = (random, ...rules) => ({ rule: random.pick(rules), ranges: random.some(RANGES, 2) });

/** Each narrows an open policy. Keys with a slash are annotations. */
const LIMITS = [
  () => ({ privileged: false }),
  (random) => ({ hostNetwork: random.chance(0.3), hostPID: undefined, hostIPC: random.chance(0.3) }),
  (random) => ({ hostPorts: random.maybe(0.7, random.some(PORT_RANGES, 3)) }),
  (random) => ({ runAsUser: random.chance(0.5) ? { rule: 'MustRunAsNonRoot' } : idRule(random, 'MustRunAs') }),
  (random) => ({ runAsGroup: random.chance(0.2) ? ANY : idRule(random, 'MustRunAs', 'MayRunAs') }),
  (random) => ({ fsGroup: idRule(random, 'MustRunAs', 'MayRunAs', 'RunAsAny') }),
  (random) => ({ supplementalGroups: idRule(random, 'MustRunAs', 'MayRunAs') }),
  (random) => ({ seLinux: { rule: 'MustRunAs', seLinuxOptions: seLinuxOptions(random) } }),
  (random) => ({
    allowedCapabilities: random.maybe(0.7, random.some(CAPABILITIES.slice(0, -1), 8)),
    requiredDropCapabilities: random.pick([['ALL'], ['ALL'], ['SYS_TIME', 'NET_RAW'], undefined]),
  }),
  (random) => ({ defaultAddCapabilities: random.some(['CHOWN', 'NET_BIND_SERVICE', 'NET_ADMIN'], 2) }),
  (random) => ({ volumes: [...USUAL_VOLUMES.filter(() => random.chance(0.8)), ...random.some(OTHER_VOLUMES, 4)] }),
  (random) => ({
    allowedHostPaths: random.times(1, 3, () => ({
      pathPrefix: random.pick(['/', '/var', '/var/log', '/var/log/']),
      readOnly: random.chance(0.6),
    })),
  }),
  () => ({ allowedFlexVolumes: [{ driver: 'one.example.com' }], allowedCSIDrivers: [{ name: 'two.example.com' }] }),
  () => ({ readOnlyRootFilesystem: true, allowedProcMountTypes: ['Unmasked'] }),
  (random) => ({
    allowPrivilegeEscalation: random.chance(0.3),
    defaultAllowPrivilegeEscalation: random.maybe(0.4, random.chance(0.3)),
  }),
  (random) => ({
    allowedUnsafeSysctls: random.maybe(0.7, random.some(['net.*', 'kernel.msg*', 'net.core.somaxconn', '*'], 2)),
    forbiddenSysctls: random.maybe(0.5, random.some(['kernel.shm*', 'net.ipv4.tcp_syncookies', 'vm.*', '*'], 1)),
  }),
  (random) => ({
    runtimeClass: {
      allowedRuntimeClassNames: random.pick([['*'], ['runc', 'kata'], ['runc'], []]),
      defaultRuntimeClassName: random.maybe(0.4, random.pick(RUNTIME_CLASSES)),
    },
  }),
  (random) => ({
    [`${SECCOMP}allowedProfileNames`]: random.maybe(0.8, random.some([...SECCOMP_NAMES, 'localhost/*'], 4).join()),
    [`${SECCOMP}defaultProfileName`]: random.maybe(0.6, random.pick(SECCOMP_NAMES)),
  }),
  (random) => ({
    [`${APPARMOR}allowedProfileNames`]: random.maybe(0.6, random.some(APPARMOR_NAMES, 4).join()),
    [`${APPARMOR}defaultProfileName`]: random.maybe(0.8, random.pick(APPARMOR_NAMES)),
  }),
];

const STRATEGIES = [
  ...[
    undefined,
    {},
    { rule: 'MustRunAs' },
    { rule: 'MayRunAs' },
    { rule: 'MustRunAsNonRoot' },
    { rule: 'MustRunAsRange' },
  ],
  ...['MustRunAs', 'MayRunAs', 'RunAsAny'].flatMap((rule) =>
    [{ min: 1, max: 2 }, { min: 2, max: 1 }, { min: -1, max: 1 }, { min: 1 }].map((range) => ({
      rule,
      ranges: [range],
    })),
  ),
];
const ODD_PROFILES = [
  '',
  '*',
  'runtime/default,',
  'runtime/default, unconfined',
  'docker/default',
  'RuntimeDefault',
  'localhost/',
  'localhost/../x',
  'localhost//x',
];
const ODD_VALUES = {
  volumes: [['none'], ['cephfs'], ['storageOS'], ['vsphere'], ['image'], [], '*'],
  hostPorts: [[{ min: 90, max: 80 }], [{ min: -1, max: 70000 }], [{ min: '80', max: '80' }], [80]],
  privileged: ['true'],
  requiredDropCapabilities: [['ALL'], ['CHOWN'], 'ALL'],
  allowedHostPaths: [[{ pathPrefix: '/var/../etc' }], [{ readOnly: true }], [{ pathPrefix: 'var' }], ['/var']],
  allowedFlexVolumes: [[{}]],
  allowedCSIDrivers: [[{}], [{ name: 'not a name' }]],
  allowedProcMountTypes: [['unmasked'], 'Default'],
  allowedUnsafeSysctls: [['net.*.x'], [''], ['Net'], ['net/core/*'], ['*', 'net.*']],
  forbiddenSysctls: [['*.x'], [''], ['*', 'net.*']],
  runtimeClass: [
    {},
    { defaultRuntimeClassName: 'runc' },
    ...[['*', 'runc'], ['runc', 'runc'], ['Not_A_Name']].map((allowedRuntimeClassNames) => ({
      allowedRuntimeClassNames,
    })),
  ],
  ...Object.fromEntries(
    ['runAsUser', 'runAsGroup', 'fsGroup', 'supplementalGroups'].map((field) => [field, STRATEGIES]),
  ),
  seLinux: STRATEGIES.slice(0, 5),
  ...Object.fromEntries(
    [SECCOMP, APPARMOR].flatMap((prefix) =>
      ['allowedProfileNames', 'defaultProfileName'].map((key) => [prefix + key, ODD_PROFILES]),
    ),
  ),
};

/** With the share `mistakes`, one field is odd: the API may refuse the policy, or admission may skip it. */
export function randomPsp(random, name, mistakes) {
  const fields = { ...OPEN_PSP, [`${SECCOMP}allowedProfileNames`]: random.maybe(0.85, '*') };
  Object.assign(fields, ...random.times(0, random.pick([3, 8, 20]), () => random.pick(LIMITS)(random)));
  const [field, values] = random.pick(Object.entries(ODD_VALUES));
  if (random.chance(mistakes)) fields[field] = random.pick(values);
  const part = (isAnnotation) =>
    Object.fromEntries(Object.entries(fields).filter(([key]) => key.includes('/') === isAnnotation));
  return psp(name, part(false), part(true));
}
