import { describe, expect, it } from 'vitest';
import { UNKNOWN } from '../../../src/base/unknown.ts';
import { scan } from '../../../src/commands/scan.ts';
import { deployment, namespace, scanFiles } from '../../support/objects.ts';
import { clusterPolicy, matching, OWN_REGISTRY, vap } from '../../support/policies.ts';
import { has } from '../../support/programs.ts';
import { repository } from '../../support/repo.ts';

const namespaceSelector = { matchLabels: { tier: 'prod', team: 'a' } };
const POLICIES = [
  ['a binding', vap('false', { binding: { matchResources: { namespaceSelector } } })],
  ['a Kyverno rule', clusterPolicy({ ...OWN_REGISTRY, match: matching({ namespaceSelector }) })],
];

describe.each(POLICIES)('%s that selects namespaces', (_, policy) => {
  it.skipIf(policy.includes('kyverno') && !has('kyverno')).each([
    [[{ tier: UNKNOWN }], ['warning']],
    [[{ tier: UNKNOWN, team: 'b' }], []],
    [[{ tier: 'prod', other: UNKNOWN }], ['error']],
    [[{ tier: 'dev' }, { tier: 'prod' }], ['warning']],
    [[{}, { tier: 'prod' }], ['warning']],
    [[{ tier: 'prod' }, { tier: 'prod', other: 'a' }], ['error']],
  ])('gives, for the labels %j, %j', async (definitions, expected) => {
    const spaces = definitions.map((labels, index) => [
      `n${index}.yaml`,
      namespace('shop', '', { team: 'a', ...labels }),
    ]);
    const files = {
      ...Object.fromEntries(spaces),
      'policy.yaml': policy,
      'web.yaml': deployment({ namespace: 'shop' }),
    };
    expect((await scanFiles(files)).findings.map(({ severity }) => severity)).toEqual(expected);
  });
});

const selector = { matchLabels: { tier: 'prod' } };

describe.each([
  ['a binding', vap('false', { binding: { matchResources: { objectSelector: selector } } })],
  ['a Kyverno rule', clusterPolicy({ ...OWN_REGISTRY, match: matching({ selector }) })],
])('%s that selects pods', (_, policy) => {
  it.skipIf(policy.includes('kyverno') && !has('kyverno')).each([
    [`tier: ${UNKNOWN}`, ['warning']],
    [`tier: dev, other: ${UNKNOWN}`, []],
  ])('gives, for %s, %j', async (labels, expected) => {
    const workload = deployment().replace(/^ {6}labels: \{/m, `$& ${labels},`);
    const { findings } = await scanFiles({ 'policy.yaml': policy, 'web.yaml': workload });
    expect(findings.map(({ severity }) => severity)).toEqual(expected);
  });
});

it.each([
  [
    'its entry is no longer a comment',
    { 'own/kustomization.yaml': 'resources:\n- home.yaml\n# - policy.yaml\n', 'own/home.yaml': namespace('own') },
    { 'own/kustomization.yaml': 'resources:\n- home.yaml\n- policy.yaml\n' },
  ],
  ['it is no longer published', { 'own/artifacthub-pkg.yml': 'name: own' }, { 'own/artifacthub-pkg.yml': null }],
])('counts the refusals of a policy as new once %s', async (_, before, after) => {
  const cwd = repository({ 'own/policy.yaml': vap('false'), 'web.yaml': deployment(), ...before }, after);
  for (const changedOnly of [false, true])
    expect((await scan({ cwd, base: 'HEAD~1', changedOnly, fixes: false })).findings).toMatchObject([
      { rule: 'vap/own', severity: 'error', status: 'new' },
    ]);
});
