import { describe, expect, it } from 'vitest';
import { binding, controller, judging, namespace, pod, psp, role } from './support.ts';

const SECCOMP = 'seccomp.security.alpha.kubernetes.io/';
const ranged = (rule) => ({ rule, ranges: [{ min: 1000, max: 2000 }] });
const volume = (source) => ({ volumes: [{ name: 'data', ...source }] });
const judge = (policies, object, server = 24) =>
  judging(`kubernetes@1.${server}`, [...policies, role('use'), binding('use')])(object);
const errorsOf = ({ psp }) => /^PodSecurityPolicy: unable to admit pod: \[(.*)\]$/.exec(psp.message)[1];

describe("the server's words", () => {
  const own = 'spec.containers[0].securityContext';
  it.each([
    [
      'hostPID',
      {},
      { hostPID: true },
      'spec.securityContext.hostPID: Invalid value: true: Host PID is not allowed to be used',
    ],
    [
      'privileged',
      {},
      { own: { privileged: true } },
      `${own}.privileged: Invalid value: true: Privileged containers are not allowed`,
    ],
    [
      'hostPorts',
      {
        hostNetwork: true,
        hostPorts: [
          { min: 80, max: 80 },
          { min: 8000, max: 9999 },
        ],
      },
      { hostNetwork: true, container: { ports: [{ containerPort: 53 }] } },
      'spec.containers[0].hostPort: Invalid value: 53: Host port 53 is not allowed to be used. Allowed ports: [80,8000-9999]',
    ],
    [
      'runAsUser',
      { runAsUser: ranged('MustRunAs') },
      { securityContext: { runAsUser: 1 } },
      `${own}.runAsUser: Invalid value: 1: must be in the ranges: [{1000 2000}]`,
    ],
    [
      'runAsGroup',
      { runAsGroup: ranged('MayRunAs') },
      { own: { runAsGroup: 1 } },
      `${own}: Invalid value: []int64{1}: group 1 must be in the ranges: [{1000 2000}]`,
    ],
    [
      'allowedCapabilities',
      { allowedCapabilities: ['ALL'] },
      { own: { capabilities: { add: ['KILL'] } } },
      `${own}.capabilities.add: Invalid value: "KILL": capability may not be added`,
    ],
    [
      'volumes',
      { volumes: ['configMap'] },
      {},
      'spec.volumes[0]: Invalid value: "projected": projected volumes are not allowed to be used',
    ],
    [
      'allowedHostPaths',
      { allowedHostPaths: [{ pathPrefix: '/var/log' }] },
      volume({ hostPath: { path: '/var/logs' } }),
      'spec.volumes[0].hostPath.pathPrefix: Invalid value: "/var/logs": is not allowed to be used',
    ],
    [
      'allowedHostPaths',
      { allowedHostPaths: [{ pathPrefix: '/var/', readOnly: true }] },
      { ...volume({ hostPath: { path: '/var/log' } }), container: { volumeMounts: [{ name: 'data' }] } },
      'spec.containers[0].volumeMounts[0].readOnly: Invalid value: false: must be read-only',
    ],
    [
      'allowedCSIDrivers',
      { allowedCSIDrivers: [{ name: 'a' }] },
      volume({ csi: { driver: 'b' } }),
      'spec.volumes[0].csi.driver: Invalid value: "b": Inline CSI driver is not allowed to be used',
    ],
    [
      'forbiddenSysctls',
      { forbiddenSysctls: ['kernel.*'] },
      { securityContext: { sysctls: [{ name: 'kernel.shm_rmid_forced' }] } },
      'pod.spec.securityContext.sysctls[0]: Forbidden: sysctl "kernel.shm_rmid_forced" is not allowed',
    ],
    [
      'runtimeClass',
      { runtimeClass: { allowedRuntimeClassNames: [] } },
      { runtimeClassName: 'kata' },
      'spec.runtimeClassName: Invalid value: "kata"',
    ],
    [
      'seccomp',
      {},
      { own: { seccompProfile: { type: 'RuntimeDefault' } } },
      `pod.metadata.annotations[container.${SECCOMP}app]: Forbidden: seccomp may not be set`,
    ],
  ])('for %s', async (field, spec, fields, errors) => {
    const verdict = await judge([psp('only', spec)], pod(fields));
    expect([errorsOf(verdict), verdict.rules, verdict.psa]).toEqual([errors, [`psp/${field}`], undefined]);
  });

  it('when no policy is usable, or none can be built', async () => {
    const [unbound, skipped] = [
      await judging('kubernetes@1.24', [psp('a')])(pod()),
      await judge([psp('a', { runAsUser: { rule: 'MustRunAs' } })], pod()),
    ];
    expect([errorsOf(unbound), unbound.rules]).toEqual(['', ['psp/unauthorized']]);
    expect(skipped.psp.message).toBe('PodSecurityPolicy: no providers available to validate pod request');
  });

  it("count a StatefulSet's claims first", async () => {
    const set = controller('StatefulSet', volume({ nfs: {} }), {
      volumeClaimTemplates: [{ metadata: { name: 'claim' } }],
    });
    const verdict = await judge([psp('a', { volumes: ['secret', 'persistentVolumeClaim'] })], set);
    expect(errorsOf(verdict)).toMatch(/^spec\.volumes\[1\]: Invalid value: "nfs"/);
    expect(verdict.violations[0].path).toEqual(['spec', 'volumes', 0, 'nfs']);
  });
});

describe('the choice of policy', () => {
  const anySeccomp = { [`${SECCOMP}allowedProfileNames`]: '*' };
  const [filling, plain] = [psp('a', { fsGroup: ranged('MustRunAs') }, anySeccomp), psp('b', {}, anySeccomp)];

  it.each([
    ['goes by byte order', [psp('9-a'), psp('10-a')], {}, '10-a'],
    ['prefers one that changes nothing', [filling, plain], {}, 'b'],
    [
      'is the first when a pod-level seccomp field makes all change it',
      [filling, plain],
      { securityContext: { seccompProfile: { type: 'RuntimeDefault' } } },
      'a',
    ],
  ])('%s', async (_, policies, fields, policy) => {
    expect((await judge(policies, pod(fields))).psp.policy).toBe(policy);
  });

  it('gives findings from the closest, and the errors of all', async () => {
    const verdict = await judge([psp('a'), psp('b', { hostPID: true })], pod({ hostPID: true, hostIPC: true }));
    expect([verdict.psp.closest, verdict.rules, errorsOf(verdict).match(/Invalid value/g).length]).toEqual([
      'b',
      ['psp/hostIPC'],
      3,
    ]);
  });
});

describe('what PSP sees', () => {
  it.each([[{ own: { procMount: 'Unmasked' } }], [{ securityContext: { supplementalGroups: [] } }]])(
    'a stored template has lost %j, and a bare pod has not',
    async (fields) => {
      const policies = [psp('a', { supplementalGroups: ranged('MustRunAs') })];
      expect(
        await Promise.all(
          [controller('Deployment', fields), pod(fields)].map(
            async (object) => (await judge(policies, object)).admitted,
          ),
        ),
      ).toEqual([true, false]);
    },
  );

  it('no token volume when the account mounts none, unless the pod asks', async () => {
    const account = {
      apiVersion: 'v1',
      kind: 'ServiceAccount',
      metadata: { name: 'default' },
      automountServiceAccountToken: false,
    };
    const admitted = async (fields) => (await judge([psp('a', { volumes: [] }), account], pod(fields))).admitted;
    expect([await admitted({}), await admitted({ automountServiceAccountToken: true })]).toEqual([true, false]);
  });

  it('no host port in a negative one, which is left to validation', async () => {
    const verdict = await judge([psp('a')], pod({ container: { ports: [{ containerPort: 80, hostPort: -1 }] } }));
    expect([verdict.psp.allowed, verdict.rules.includes('kube/invalid')]).toEqual([true, true]);
  });

  it('one more safe sysctl from 1.22', async () => {
    const object = pod({ securityContext: { sysctls: [{ name: 'net.ipv4.ip_unprivileged_port_start' }] } });
    expect(
      await Promise.all([21, 22].map(async (server) => (await judge([psp('a')], object, server)).admitted)),
    ).toEqual([false, true]);
  });
});

describe('after PSP has filled the pod', () => {
  it('PSA may admit what it would have refused', async () => {
    const spec = {
      runAsUser: { rule: 'MustRunAsNonRoot' },
      allowPrivilegeEscalation: false,
      requiredDropCapabilities: ['ALL'],
    };
    const seccomp = { [`${SECCOMP}allowedProfileNames`]: '*', [`${SECCOMP}defaultProfileName`]: 'runtime/default' };
    const verdict = await judge([psp('a', spec, seccomp), namespace({ enforce: 'restricted' })], pod());
    expect(verdict.admitted).toBe(true);
    expect(verdict.psp.filled).toContain('spec.containers[0].securityContext.capabilities.drop=[ALL]');
  });

  it('PSA may refuse what the policy added', async () => {
    const { violations } = await judge([psp('a', { defaultAddCapabilities: ['NET_ADMIN'] })], pod());
    expect(violations).toMatchObject([
      { rule: 'psa/capabilities_baseline', message: expect.stringContaining('filled in by PSP "a"') },
    ]);
  });

  it('the API may refuse it, and no other policy is tried', async () => {
    const policies = ['a', 'b'].map((name) =>
      psp(name, { privileged: true, defaultAllowPrivilegeEscalation: name === 'b' }),
    );
    expect(
      (await judge([...policies, namespace({ enforce: 'privileged' })], pod({ own: { privileged: true } }))).rules,
    ).toEqual(['kube/invalid']);
  });
});
