import { expect, it } from 'vitest';
import { defaultEngines } from '../../src/admission/engines.ts';
import { defineUnwritten } from '../../src/cluster/definitions.ts';
import { parsePlatform } from '../../src/cluster/platform.ts';
import { PROFILES } from '../../src/cluster/profiles.ts';
import { definition, judging, pod, psp } from '../admission/support.ts';

it.each([
  ['kubernetes@1.34', 'team', 'baseline'],
  ['talos@1.32', 'team', 'baseline'],
  ['talos@1.32', 'kube-system', 'exempt'],
  ['rke2@1.30', 'team', 'privileged'],
  ['rke2-cis@1.30', 'team', 'restricted'],
  ['rke2-cis@1.25.0', 'tigera-operator', 'restricted'],
  ['rke2-cis@1.34.5', 'cis-operator-system', 'exempt'],
  ['rke2-cis@1.34.6', 'cis-operator-system', 'restricted'],
  ['rke2-cis@1.34.6', 'compliance-operator-system', 'exempt'],
  ['rancher-restricted@1.30', 'cattle-fleet-local-system', 'exempt'],
  ['k3s@1.30', 'team', 'privileged'],
  ['eks@1.30', 'team', 'privileged'],
])('%s treats namespace %s as %s', async (profile, name, level) => {
  const { psa } = await judging(profile)(pod({}, name));
  expect(psa.exempt ? 'exempt' : psa.level.split(':')[0]).toBe(level);
});

it.each([
  ['eks@1.24', 'team', 'eks.privileged'],
  ['rke2@1.24', 'team', 'global-unrestricted-psp'],
  ['rke2-cis@1.24', 'team', undefined],
  ['rke2-cis@1.24', 'kube-system', 'system-unrestricted-psp'],
  ['rke1@1.24', 'team', undefined],
  ['rke1@1.24', 'kube-system', 'default-psp'],
])('%s admits a privileged pod in %s under PSP %s', async (profile, name, policy) => {
  expect((await judging(profile, [], { engines: ['psp'] })(pod({ own: { privileged: true } }, name))).psp.policy).toBe(
    policy,
  );
});

it.each([
  ['kubernetes@1.22', false, []],
  ['kubernetes@1.24', true, ['builtin', 'psa', 'psp']],
  ['kubernetes@1.25', true, ['builtin', 'psa']],
  ['eks@1.21', false, ['builtin', 'psp']],
  ['openshift@4.9', true, ['builtin', 'scc']],
  ['openshift@4.10', false, ['builtin', 'psa', 'scc']],
])('%s, knowing a PSP: %s, runs %j', (profile, knowsPsp, engines) => {
  expect(defaultEngines(parsePlatform(profile), knowsPsp ? [definition(psp('a'))] : [])).toEqual(engines);
});

it('ships no object that the API would refuse', () => {
  const profiles = [...Object.keys(PROFILES).map((name) => `${name}@1.24`), 'openshift@4.6', 'openshift@4.22'];
  const definitions = profiles.flatMap((profile) => defineUnwritten(parsePlatform(profile).objects));
  expect(definitions.length).toBeGreaterThan(profiles.length);
  expect(definitions.flatMap(({ fieldErrors }) => fieldErrors)).toEqual([]);
});

it.each([
  ['1.30', 'kubernetes@1.30'],
  ['EKS@v1.29.3-eks-1', 'eks@1.29.3'],
  ['openshift', 'openshift@4.22'],
])('reads %s as %s', (text, label) => {
  expect(parsePlatform(text).label).toBe(label);
});

it.each([
  ['talso@1.30', 'did you mean talos?'],
  ['kubernetes@latest', 'is not PROFILE@VERSION'],
  ['kubernetes@1.12', 'not supported'],
  ['openshift@3.11', 'not supported'],
])('refuses %s', (text, reason) => {
  expect(() => parsePlatform(text)).toThrow(reason);
});
