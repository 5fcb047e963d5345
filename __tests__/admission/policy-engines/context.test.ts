import { describe, expect, it } from 'vitest';
import { UNKNOWN } from '../../../src/base/unknown.ts';
import { deployment, namespace, scanFiles } from '../../support/objects.ts';
import { clusterPolicy, matching, OWN_REGISTRY, vap } from '../../support/policies.ts';
import { has } from '../../support/programs.ts';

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
