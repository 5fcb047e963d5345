import { expect, it } from 'vitest';
import { controller, judging, namespace, pod } from './support.ts';

const APPARMOR = 'container.apparmor.security.beta.kubernetes.io/';
const SECCOMP = 'seccomp.security.alpha.kubernetes.io/pod';
const whole = (securityContext, spec) => ({ securityContext, ...spec });
const sysctls = (...names) => ({ sysctls: names.map((name) => ({ name, value: '1' })) });
const localhost = (localhostProfile) => ({ type: 'Localhost', localhostProfile });
const rulesOn = async (server, object) =>
  (await judging(`kubernetes@1.${server}`, [namespace({ enforce: 'privileged' })])(object)).rules;

it.each([
  { own: { privileged: 'false' } },
  { own: { runAsUser: '1000' } },
  { own: { capabilities: { drop: 'ALL' } } },
  { own: { privileged: true, allowPrivilegeEscalation: false } },
  { own: { capabilities: { add: ['CAP_SYS_ADMIN'] }, allowPrivilegeEscalation: false } },
  { own: { runAsGroup: 2 ** 31 } },
  { own: { seccompProfile: { type: 'runtime/default' } } },
  { own: { seccompProfile: localhost('../audit') } },
  { own: { appArmorProfile: localhost('') } },
  { own: { windowsOptions: { hostProcess: true } } },
  whole({ supplementalGroups: [1, -1] }),
  whole({ fsGroupChangePolicy: 'never' }),
  whole(sysctls('kernel.sem', 'kernel.sem')),
  whole(sysctls('net.*')),
  { hostUsers: false, hostPID: true },
  { shareProcessNamespace: true, hostPID: true },
  { os: { name: 'Linux' } },
  { os: { name: 'windows' }, own: { runAsUser: 1 } },
  { hostNetwork: true, container: { ports: [{ containerPort: 80, hostPort: 81 }] } },
  { container: { ports: [{ containerPort: 80, hostPort: 70_000 }] } },
  { volumes: [{ name: 'data', hostPath: { path: '/var/..' } }] },
  { volumes: [{ name: 'data' }], container: { volumeMounts: [{ name: 'data', mountPropagation: 'Bidirectional' }] } },
  { annotations: { [`${APPARMOR}gone`]: 'runtime/default' } },
  { annotations: { [SECCOMP]: 'localhost//audit' } },
  whole({ seccompProfile: { type: 'Unconfined' } }, { annotations: { [SECCOMP]: 'runtime/default' } }),
  { ephemeralContainers: [{ name: 'debug' }] },
])('the API refuses %j', async (fields) => {
  expect(await rulesOn(34, pod(fields))).toEqual(['kube/invalid']);
});

it.each([
  { own: { capabilities: { add: ['SYS_ADMIN'] }, allowPrivilegeEscalation: false } },
  { own: { privileged: null, misplaced: 1 } },
  whole(sysctls('kernel.shm_other'), { hostIPC: true }),
  whole({ seccompProfile: { type: 'RuntimeDefault' } }, { annotations: { [SECCOMP]: 'docker/default' } }),
  { annotations: { [`${APPARMOR}app`]: 'localhost/' } },
])('the API accepts %j', async (fields) => {
  expect(await rulesOn(34, pod(fields))).toEqual([]);
});

it.each([
  [32, 33, { own: { procMount: 'Unmasked' } }],
  [32, 33, whole({ supplementalGroupsPolicy: 'never' })],
  [25, 29, whole(sysctls('net.core.somaxconn'), { hostNetwork: true })],
  [22, 23, { ephemeralContainers: [{ name: 'debug' }] }],
  [21, 22, { own: { windowsOptions: { hostProcess: false } } }],
  [25, 24, whole(sysctls('net/core/somaxconn'))],
])('1.%i accepts what 1.%i refuses: %j', async (accepting, refusing, fields) => {
  expect([await rulesOn(accepting, pod(fields)), await rulesOn(refusing, pod(fields))]).toEqual([[], ['kube/invalid']]);
});

it('validates a template before its AppArmor annotation has become a field', async () => {
  const fields = whole(
    { appArmorProfile: { type: 'RuntimeDefault' } },
    { annotations: { [`${APPARMOR}app`]: 'unconfined' } },
  );
  expect(await rulesOn(34, pod(fields))).toEqual([]);
  expect(await rulesOn(34, controller('Deployment', fields))).toEqual(['kube/invalid']);
  expect(await Promise.all([33, 34].map((server) => rulesOn(server, controller('StatefulSet', fields))))).toEqual([
    [],
    ['kube/invalid'],
  ]);
});

it("holds a Windows template's empty list against it", async () => {
  const fields = whole({ supplementalGroups: [] }, { os: { name: 'windows' } });
  expect(await rulesOn(24, controller('Deployment', fields))).toEqual(['kube/invalid']);
});

it('overlooks a bad volume that a claim replaces', async () => {
  const volumeClaimTemplates = [{ metadata: { name: 'data' } }];
  expect(
    await rulesOn(
      34,
      controller('StatefulSet', { volumes: [{ name: 'data', hostPath: {} }] }, { volumeClaimTemplates }),
    ),
  ).toEqual([]);
});
