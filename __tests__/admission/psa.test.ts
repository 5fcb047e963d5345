import { describe, expect, it } from 'vitest';
import { PSA_CHECKS } from '../../src/admission/psa/evaluate.ts';
import { controller, judging, namespace, pod } from './support.ts';

const APPARMOR = 'container.apparmor.security.beta.kubernetes.io/app';
const SECCOMP = 'seccomp.security.alpha.kubernetes.io/pod';
const HARDENED = {
  runAsNonRoot: true,
  allowPrivilegeEscalation: false,
  capabilities: { drop: ['ALL'] },
  seccompProfile: { type: 'RuntimeDefault' },
};
const hardened = (own = {}, spec = {}) => ({ ...spec, own: { ...HARDENED, ...own } });
const sysctl = (name) => ({ securityContext: { sysctls: [{ name, value: '1' }] } });
const volume = (source) => ({ volumes: [{ name: 'data', ...source }] });
const judge = (server, labels, object, settings) =>
  judging(`kubernetes@1.${server}`, [namespace(labels)], settings)(object);
const failures = ({ psa }) => psa.message?.replace(/^violates PodSecurity "[^"]+": /, '');

describe("the server's words", () => {
  it.each([
    [{ hostPID: true, hostNetwork: true }, 'host namespaces (hostNetwork=true, hostPID=true)'],
    [volume({ hostPath: { path: '/' } }), 'hostPath volumes (volume "data")'],
    [
      { container: { ports: [80, 10250, 443].map((port) => ({ containerPort: port, hostPort: port })) } },
      'hostPort (container "app" uses hostPorts 10250, 443, 80)',
    ],
    [{ own: { privileged: true } }, 'privileged (container "app" must not set securityContext.privileged=true)'],
    [
      { own: { capabilities: { add: ['chown', 'CHOWN', 'NET_RAW'] } } },
      'non-default capabilities (container "app" must not include "NET_RAW", "chown" in securityContext.capabilities.add)',
    ],
    [
      { container: { lifecycle: { preStop: { httpGet: { host: 'localhost' } } } } },
      'probe or lifecycle host (container "app" uses probe or lifecycle host "localhost")',
    ],
    [
      { securityContext: { seLinuxOptions: { type: 'spc_t' } }, own: { seLinuxOptions: { role: 'r' } } },
      'seLinuxOptions (pod and container "app" set forbidden securityContext.seLinuxOptions: type "spc_t"; role may not be set)',
    ],
    [sysctl('net/ipv4/tcp_syncookies'), 'forbidden sysctls (net/ipv4/tcp_syncookies)'],
    [
      { securityContext: { seccompProfile: { type: 'Unconfined' } }, own: HARDENED },
      'seccompProfile (pod must not set securityContext.seccompProfile.type to "Unconfined")',
    ],
  ])('baseline, %j', async (fields, message) => {
    expect(failures(await judge(34, { enforce: 'baseline' }, pod(fields)))).toBe(message);
  });

  it('restricted, for a pod that sets nothing', async () => {
    expect((await judge(34, { enforce: 'restricted', 'enforce-version': 'v1.99' }, pod())).psa.message).toBe(
      'violates PodSecurity "restricted:v1.99": allowPrivilegeEscalation != false (container "app" must set securityContext.allowPrivilegeEscalation=false), unrestricted capabilities (container "app" must set securityContext.capabilities.drop=["ALL"]), runAsNonRoot != true (pod or container "app" must set securityContext.runAsNonRoot=true), seccompProfile (pod or container "app" must set securityContext.seccompProfile.type to "RuntimeDefault" or "Localhost")',
    );
  });

  it.each([
    [29, `forbidden AppArmor profile (${APPARMOR}="unconfined")`],
    [
      30,
      `forbidden AppArmor profiles (container "app" and annotation must not set AppArmor profile type to "Unconfined", "${APPARMOR}="unconfined"")`,
    ],
  ])('an AppArmor annotation on 1.%i', async (server, message) => {
    expect(failures(await judge(server, {}, pod({ annotations: { [APPARMOR]: 'unconfined' } })))).toBe(message);
  });

  it('names the annotation that an AppArmor field implies, up to 1.33', async () => {
    const unconfined = pod({ own: { appArmorProfile: { type: 'Unconfined' } } });
    expect(
      await Promise.all(
        [33, 34].map(async (server) => failures(await judge(server, {}, unconfined)).includes(APPARMOR)),
      ),
    ).toEqual([true, false]);
  });

  it('gives no reason for an SELinux user up to 1.25', async () => {
    expect(failures(await judge(25, {}, pod({ own: { seLinuxOptions: { user: 'u' } } })))).toMatch(
      /seLinuxOptions: \)$/,
    );
  });

  it('reports a fault twice on 1.23, and finds it once', async () => {
    const verdict = await judge(23, { enforce: 'restricted' }, pod(hardened({}, volume({ hostPath: { path: '/' } }))));
    expect(failures(verdict)).toMatch(/^hostPath volumes .*, restricted volume types/);
    expect(verdict.rules).toEqual(['psa/restrictedVolumes']);
  });
});

describe('a verdict changes with the policy version', () => {
  const windows = { os: { name: 'windows' }, own: { runAsNonRoot: true } };
  it.each([
    ['restricted', 8, 'refuses', hardened({ allowPrivilegeEscalation: null })],
    ['restricted', 19, 'refuses', hardened({ seccompProfile: null })],
    ['baseline', 19, 'admits', { annotations: { [SECCOMP]: 'unconfined' } }],
    ['restricted', 22, 'refuses', hardened({ capabilities: { drop: ['all'] } })],
    ['restricted', 23, 'refuses', hardened({ runAsUser: 0 })],
    ['restricted', 25, 'admits', windows],
    ['baseline', 27, 'admits', sysctl('net.ipv4.ip_local_reserved_ports')],
    ['baseline', 29, 'admits', sysctl('net.ipv4.tcp_keepalive_time')],
    ['baseline', 31, 'admits', { own: { seLinuxOptions: { type: 'container_engine_t' } } }],
    ['baseline', 32, 'admits', sysctl('net.ipv4.tcp_rmem')],
    ['baseline', 34, 'refuses', { container: { livenessProbe: { tcpSocket: { host: 'db' } } } }],
    ['baseline', 35, 'admits', { hostUsers: false, own: { procMount: 'Unmasked' } }],
    ['restricted', 35, 'admits', hardened({ runAsUser: 0, runAsNonRoot: false }, { hostUsers: false })],
    ['baseline', 37, 'admits', sysctl('net.ipv4.tcp_notsent_lowat')],
  ])('%s v1.%i newly %s %j', async (enforce, minor, verb, fields) => {
    const admitted = async (version) =>
      (await judge(37, { enforce, 'enforce-version': `v1.${version}` }, pod(fields))).admitted;
    expect([await admitted(minor - 1), await admitted(minor)]).toEqual([verb === 'refuses', verb === 'admits']);
  });

  it("never goes beyond the server's", async () => {
    expect((await judge(31, { 'enforce-version': 'v1.37' }, pod(sysctl('net.ipv4.tcp_rmem')))).rules).toEqual([
      'psa/sysctls',
    ]);
  });
});

describe('the pod that is judged', () => {
  it.each([
    [
      'counts a seccomp annotation',
      26,
      27,
      hardened({ seccompProfile: null }, { annotations: { [SECCOMP]: 'runtime/default' } }),
    ],
    ['loses procMount', 32, 33, hardened({ procMount: 'Unmasked' }, { hostUsers: false })],
    ['loses appArmorProfile', 29, 30, hardened({ appArmorProfile: { type: 'Unconfined' } })],
  ])('%s on 1.%i, and not on 1.%i', async (_, before, after, fields) => {
    expect(
      await Promise.all(
        [before, after].map(async (server) => (await judge(server, { enforce: 'restricted' }, pod(fields))).admitted),
      ),
    ).toEqual([true, false]);
  });

  it('has a host port for each port under hostNetwork, which the warning omits from 1.28', async () => {
    const agent = controller('DaemonSet', { hostNetwork: true, container: { ports: [{ containerPort: 53 }] } });
    const [old, recent] = await Promise.all([25, 29].map((server) => judge(server, { warn: 'baseline' }, agent)));
    expect(
      [old.psa.warning, recent.psa.warning, recent.psa.message].map((text) => text.includes('hostPort 53')),
    ).toEqual([true, false, true]);
    expect(recent.violations[1]).toMatchObject({
      path: ['spec', 'containers', 0, 'ports', 0, 'containerPort'],
      message: expect.stringContaining('hostNetwork'),
    });
  });

  it('has a claim in place of the volume of the same name', async () => {
    const volumeClaimTemplates = [{ metadata: { name: 'data' } }];
    expect(
      (await judge(34, {}, controller('StatefulSet', volume({ hostPath: { path: '/' } }), { volumeClaimTemplates })))
        .admitted,
    ).toBe(true);
  });

  it('has an emptyDir for a null source', async () => {
    expect((await judge(34, {}, pod(volume({ hostPath: null })))).admitted).toBe(true);
  });
});

describe('which policy applies', () => {
  const privileged = controller('Deployment', { own: { privileged: true } });
  const exempting = (lists) => ({
    psa: { exemptions: { namespaces: [], runtimeClasses: [], usernames: [], ...lists } },
  });

  it('takes each setting from the cluster on its own, and has warn follow an enforce label from 1.26', async () => {
    const settings = { psa: { defaults: { 'enforce-version': 'v1.22', 'warn-version': 'v1.24' } } };
    expect((await judge(29, { enforce: 'baseline' }, privileged, settings)).psa).toMatchObject({
      level: 'baseline:v1.22',
      warning: expect.stringContaining('"baseline:v1.22"'),
    });
    expect((await judge(25, { enforce: 'baseline' }, privileged, settings)).psa.warning).toBeUndefined();
    expect((await judge(29, {}, privileged)).psa.warning).toBeUndefined();
  });

  it.each([
    ['warn', 'warning'],
    ['audit', 'notice'],
  ])('admits under %s, with a %s', async (mode, severity) => {
    expect(await judge(34, { enforce: 'privileged', [mode]: 'baseline' }, privileged)).toMatchObject({
      admitted: true,
      violations: [{ severity }],
    });
  });

  it('skips all modes for an exempt namespace or runtime class', async () => {
    const sandboxed = controller('Deployment', { runtimeClassName: 'kata', hostPID: true });
    for (const lists of [{ namespaces: ['team'] }, { runtimeClasses: ['kata'] }]) {
      const { psa, violations } = await judge(34, { enforce: 'restricted' }, sandboxed, exempting(lists));
      expect([psa.exempt, psa.warning, violations]).toEqual([true, undefined, []]);
    }
  });

  it("exempts by the pod's creator, and still warns whoever applies the object", async () => {
    const as = (name) =>
      judge(
        34,
        { enforce: 'baseline' },
        privileged,
        exempting({ usernames: [`system:serviceaccount:kube-system:${name}`] }),
      );
    expect((await as('deployment-controller')).admitted).toBe(false);
    expect(await as('replicaset-controller')).toMatchObject({
      admitted: true,
      psa: { warning: expect.stringContaining('privileged') },
    });
  });
});

it.each(PSA_CHECKS.map((check) => [check.id, check]))('%s tells its examples apart', async (id, { example }) => {
  const verdictOf = judging(example.cluster ?? 'kubernetes', [namespace({ enforce: example.level ?? 'baseline' })]);
  expect((await verdictOf(pod(example.failing))).rules).toContain(id);
  expect((await verdictOf(pod(example.passing))).rules).toEqual([]);
});
