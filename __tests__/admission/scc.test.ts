import { describe, expect, it } from 'vitest';
import { sccLevel } from '../../src/admission/scc/label-sync.ts';
import { points, sortSccs } from '../../src/admission/scc/order.ts';
import { defineUnwritten } from '../../src/cluster/definitions.ts';
import { openShiftObjects } from '../../src/cluster/openshift.ts';
import { binding, controller, judging, namespace, pod, scc } from './support.ts';

const RANGES = { 'openshift.io/sa.scc.uid-range': '1000650000/10000', 'openshift.io/sa.scc.mcs': 's0:c26,c5' };
const ALLOCATED = namespace({}, { annotations: RANGES });
const SECCOMP = { securityContext: { seccompProfile: { type: 'RuntimeDefault' } } };
const granting = (name) => binding(`system:openshift:scc:${name}`);
const requiring = (name) => ({ annotations: { 'openshift.io/required-scc': name } });
const judge = (release, fields, ...objects) =>
  judging(`openshift@4.${release}`, objects)(controller('Deployment', fields));
const shipped = (release) =>
  defineUnwritten(openShiftObjects(release)).flatMap(({ type, content }) => (type === 'scc' ? content : []));

describe('the default SCCs', () => {
  it('have these points, order and PSA levels on 4.20', () => {
    expect(sortSccs(shipped(20), 20).map((one) => `${one.name} ${points(one, 20)} ${sccLevel(one)}`)).toEqual([
      'anyuid 154950 baseline',
      'restricted-v2 132010 restricted',
      'restricted-v3 132010 restricted',
      'restricted 134800 baseline',
      'nested-container 135020 privileged',
      'nonroot-v2 142010 restricted',
      'nonroot 144800 baseline',
      'hostmount-anyuid 254950 privileged',
      'hostmount-anyuid-v2 284950 privileged',
      'hostnetwork-v2 1332010 privileged',
      'hostnetwork 1334800 privileged',
      'hostaccess 1434800 privileged',
      'privileged 3089000 privileged',
    ]);
  });

  it.each([
    [10, {}, [], 'restricted'],
    [11, {}, [], 'restricted-v2'],
    [16, {}, ['anyuid'], 'anyuid'],
    [16, SECCOMP, ['anyuid'], 'restricted-v2'],
    [16, { own: { runAsUser: 1000 } }, ['privileged', 'nonroot-v2'], 'nonroot-v2'],
    [20, { own: { runAsUser: 1000 }, hostUsers: false }, [], 'restricted-v3'],
  ])('on 4.%i admit %j, granted %j, under %s', async (release, fields, grants, policy) => {
    expect((await judge(release, fields, ...grants.map(granting))).scc.policy).toBe(policy);
  });

  const volume = (source) => ({ volumes: [{ name: 'data', ...source }] });
  const sysctl = (name) => ({ securityContext: { sysctls: [{ name: `net.ipv4.${name}` }] } });
  it.each([
    [8, { own: { runAsUser: 0 } }, ['anyuid']],
    [9, sysctl('ip_unprivileged_port_start'), []],
    [11, SECCOMP, []],
    [12, volume({ ephemeral: {} }), []],
    [13, volume({ csi: { driver: 'a' } }), []],
    [15, volume({ hostPath: { path: '/' } }), ['hostmount-anyuid']],
    [16, sysctl('tcp_keepalive_time'), []],
    [21, sysctl('tcp_rmem'), []],
  ])('4.%i is the first to admit %j, granted %j', async (release, fields, grants) => {
    expect(
      await Promise.all(
        [release - 1, release].map(async (one) => (await judge(one, fields, ...grants.map(granting))).admitted),
      ),
    ).toEqual([false, true]);
  });
});

describe("the server's words", () => {
  it.each([
    [
      16,
      { own: { runAsUser: 1 } },
      'provider restricted-v2: .containers[0].runAsUser: Invalid value: 1: must be in the ranges: [1000650000, 1000659999]',
    ],
    [9, { own: { runAsUser: 1 } }, ', spec.containers[0].securityContext.runAsUser: Invalid value: 1:'],
    [7, { own: { runAsUser: 1 } }, 'constraint: [spec.containers[0].securityContext.runAsUser'],
    [
      20,
      { securityContext: { fsGroup: 1000650001 } },
      '.fsGroup: Invalid value: []int64{1000650001}: 1000650001 is not an allowed group',
    ],
    [21, { securityContext: { fsGroup: 1 } }, '.fsGroup: Invalid value: [1]: 1 is not an allowed group'],
    [20, { hostPID: true }, '.hostUsers: Invalid value: "null": Host Users must be set to false'],
    [
      16,
      { container: { ports: [{ containerPort: 80, hostPort: 80 }] } },
      '.containers[0].containers[0].hostPort: Invalid value: 80: Host ports are not allowed to be used',
    ],
    [
      16,
      { own: { allowPrivilegeEscalation: true } },
      'would validate successfully against the `restricted` security context constraint]',
    ],
  ])('on 4.%i for %j', async (release, fields, words) => {
    expect((await judge(release, fields, ALLOCATED)).scc.message).toContain(words);
  });

  it('come from the second pass on 4.10, joined by spaces', async () => {
    const { scc: result, rules } = await judge(10, SECCOMP, ALLOCATED);
    expect(result.message).toMatch(
      /: \[pod\.metadata\.annotations\.seccomp\S+: Forbidden: seccomp may not be set pod\.metadata/,
    );
    expect(rules).toEqual(['scc/seccompProfiles']);
  });

  it("keep the first pass's winner when another SCC passes the second", async () => {
    expect((await judge(10, SECCOMP, ALLOCATED, granting('privileged'))).scc).toMatchObject({
      allowed: true,
      policy: 'restricted',
    });
  });
});

describe('required-scc', () => {
  it('counts from 4.14', async () => {
    const policies = await Promise.all(
      [13, 14].map(
        async (release) => (await judge(release, requiring('restricted-v2'), granting('anyuid'))).scc.policy,
      ),
    );
    expect(policies).toEqual(['anyuid', 'restricted-v2']);
  });

  it.each([
    [
      'anyuid',
      'unable to validate against any security context constraint: provider "anyuid": Forbidden: not usable by user or serviceaccount',
    ],
    [
      'nope',
      'failed to retrieve the required SCC "nope": securitycontextconstraints.security.openshift.io "nope" not found',
    ],
  ])('grants nothing: %s', async (name, message) => {
    expect(await judge(16, requiring(name))).toMatchObject({ scc: { message }, rules: ['scc/unauthorized'] });
  });
});

describe('bypass', () => {
  it.each([
    ['default', undefined, true],
    ['openshift-infra', undefined, true],
    ['openshift-monitoring', undefined, false],
    ['team', '1', true],
    ['team', '2', false],
  ])('in namespace %s at run level %s: %s', async (name, level, bypassed) => {
    const objects = [namespace({}, { name, labels: { 'openshift.io/run-level': level } })];
    const { scc: result } = await judging('openshift@4.16', objects)(pod({ hostPID: true }, name));
    expect([result.allowed, result.policy]).toEqual([bypassed, undefined]);
  });

  it('spares Windows pods from 4.11', async () => {
    expect(
      await Promise.all(
        [10, 11].map(
          async (release) => (await judge(release, { os: { name: 'windows' }, hostNetwork: true })).scc.allowed,
        ),
      ),
    ).toEqual([false, true]);
  });
});

describe("the namespace's ranges", () => {
  it.each([
    [1000, 'leave this one out, and OpenShift assigns one'],
    [1000650000, 'this one fits a single namespace'],
  ])('are not invented for user %i', async (runAsUser, words) => {
    const { scc: result, violations } = await judge(16, { own: { runAsUser } });
    expect(result.message).toContain("[<the namespace's range>]");
    expect(violations[0].message).toContain(words);
  });

  it('are filled in, by number only where known', async () => {
    const filled = async (...objects) =>
      (await judge(16, {}, ...objects)).scc.filled.find((line) => line.includes('runAsUser'));
    expect([await filled(ALLOCATED), await filled()].map((line) => line.split('=')[1])).toEqual([
      '1000650000',
      "<from the namespace's range>",
    ]);
  });

  it('match a level with its categories in any order', async () => {
    expect((await judge(16, { own: { seLinuxOptions: { level: 's0:c5,c26' } } }, ALLOCATED)).admitted).toBe(true);
  });

  it('refuse every pod when uid-range comes without mcs', async () => {
    const half = namespace({}, { annotations: { 'openshift.io/sa.scc.uid-range': '1000/10' } });
    expect((await judge(16, {}, half)).scc.message).toBe(
      'error fetching namespace "team": unable to find annotation openshift.io/sa.scc.mcs',
    );
  });
});

describe('custom SCCs', () => {
  it("refuse a bare pod's empty list of groups, which a template would lose", async () => {
    const fields = { hostPID: true, securityContext: { supplementalGroups: [] } };
    const custom = scc('custom', { allowHostPID: true, supplementalGroups: { type: 'MustRunAs' } });
    expect((await judging('openshift@4.16', [custom])(pod(fields))).scc.message).toContain(
      '[]int64{}: unable to validate empty groups',
    );
    expect((await judge(16, fields, custom)).admitted).toBe(true);
  });

  it('go by priority before points', async () => {
    expect(
      await Promise.all([0, 1].map(async (priority) => (await judge(16, {}, scc('custom', { priority }))).scc.policy)),
    ).toEqual(['restricted-v2', 'custom']);
  });

  it('allow host paths by allowHostDirVolumePlugin alone', async () => {
    const admitted = async (fields) =>
      (await judge(16, { volumes: [{ name: 'data', hostPath: { path: '/' } }] }, scc('custom', fields))).admitted;
    expect([
      await admitted({ volumes: ['*'] }),
      await admitted({ volumes: ['secret'], allowHostDirVolumePlugin: true }),
    ]).toEqual([false, true]);
  });

  it('refuse every pod when one cannot be built, usable or not', async () => {
    const broken = scc('broken', { runAsUser: { type: 'MustRunAs' }, groups: [] });
    expect((await judge(16, {}, broken)).scc.message).toBe(
      'error creating provider for SCC broken in namespace team: MustRunAs requires a UID',
    );
    expect((await judge(16, requiring('restricted-v2'), broken)).admitted).toBe(true);
  });
});

describe('PSA on OpenShift', () => {
  it('judges the filled pod', async () => {
    const restricted = namespace({ enforce: 'restricted' });
    expect([
      (await judge(16, {}, restricted)).admitted,
      (await judge(16, {}, restricted, granting('anyuid'))).admitted,
    ]).toEqual([true, false]);
  });

  it('warns at the level of the loosest usable SCC, unless the syncer is off', async () => {
    const unsynced = namespace({}, { labels: { 'security.openshift.io/scc.podSecurityLabelSync': 'false' } });
    expect((await judge(16, {}, granting('anyuid'))).psa.warning).toBeUndefined();
    expect((await judge(16, {}, granting('anyuid'), unsynced)).psa.warning).toContain('"restricted:latest"');
  });

  it('takes an SCC for what it allows, not for what it adds, nor for a range that holds root', () => {
    const [restricted] = shipped(16).filter(({ name }) => name === 'restricted-v2');
    expect(sccLevel({ ...restricted, defaultAddCapabilities: ['NET_ADMIN'] })).toBe('restricted');
    expect(sccLevel(restricted, '0/10000')).toBe('baseline');
  });

  it('has the syncer overwrite a warn label up to 4.13', async () => {
    const warned = async (release) =>
      (await judge(release, {}, granting('anyuid'), namespace({ warn: 'restricted' }))).psa.warning !== undefined;
    expect([await warned(13), await warned(14)]).toEqual([false, true]);
  });

  it('enforces the synced level only from 4.23', async () => {
    expect(
      await Promise.all([22, 23].map(async (release) => (await judge(release, {}, granting('anyuid'))).psa.level)),
    ).toEqual(['privileged:latest', 'baseline:latest']);
  });
});
