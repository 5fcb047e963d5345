import { expect, it } from 'vitest';
import { scan } from '../../../src/commands/scan.ts';
import { deployment, namespace, stream } from '../../support/objects.ts';
import { clusterPolicy, matching, OWN_REGISTRY, policyException, vap, vapObjects } from '../../support/policies.ts';
import { repository } from '../../support/repo.ts';

const skipping = (...values) => ({
  binding: {
    matchResources: { namespaceSelector: { matchExpressions: [{ key: 'team', operator: 'NotIn', values }] } },
  },
});
const atMost = (count) => vap(`object.spec.replicas < ${count}`, { on: 'deployments' });
const excluding = (...namespaces) => clusterPolicy({ ...OWN_REGISTRY, exclude: matching({ namespaces }) });
const ENFORCED = clusterPolicy(OWN_REGISTRY);
const AUDITED = clusterPolicy(OWN_REGISTRY, { spec: { validationFailureAction: 'Audit' } });
const WARNING = vap('true', { binding: { validationActions: ['Warn'] } });

async function loosenings(before, after) {
  const cwd = repository(
    { 'web.yaml': stream(namespace('default'), deployment()), 'policy.yaml': before },
    { 'policy.yaml': after },
  );
  const { findings } = await scan({ cwd, base: 'HEAD~1', changedOnly: true, fixes: false });
  return findings.filter(({ rule }) => rule === 'policy/loosened').map(({ message }) => message);
}

it.each([
  ['from denying', vap('true'), WARNING],
  ['removes ValidatingAdmissionPolicyBinding', vap('true'), stream(vapObjects('true')[0])],
  ['ignore its errors', vap('true'), vap('true', { spec: { failurePolicy: 'Ignore' } })],
  ['narrows', vap('true', skipping('a')), vap('true', skipping('a', 'b'))],
  ['narrows', vap('true', { on: ['pods', 'jobs'] }), vap('true')],
  ['admit Deployment/default/web', atMost(1), atMost(5)],
  ['stops enforcing', ENFORCED, AUDITED],
  ['narrows', excluding('a'), excluding('a', 'b')],
  ['adds PolicyException', ENFORCED, stream(ENFORCED, policyException(['a']))],
  [
    'exempt something that it did not',
    stream(ENFORCED, policyException(['a'])),
    stream(ENFORCED, policyException(['a', 'b'])),
  ],
])('%s is reported, and its reverse is not', { timeout: 120_000 }, async (words, strict, loose) => {
  expect(await loosenings(strict, loose)).toEqual([expect.stringContaining(words)]);
  expect(await loosenings(loose, strict)).toEqual([]);
});

it('removing a policy that refused nothing loosens nothing', async () => {
  expect(await loosenings(WARNING, '# none\n')).toEqual([]);
});
