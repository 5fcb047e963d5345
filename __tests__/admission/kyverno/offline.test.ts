import { expect, it } from 'vitest';
import { callsOut, offlineRule } from '../../../src/admission/kyverno/offline.ts';
import { matching } from '../../support/policies.ts';

it.each([
  ["http.Get('a') != null", true],
  ["[http][0].Get('a') != null", true],
  [".resource\n.List('v1', 'pods', '') != null", true],
  ["'a' in .http.Get('a')", true],
  ["image.GetMetadata('a') != null", true],
  ["object.spec.http.port == 80 && request.?resource.hasValue() && 'http' != ''", false],
])('%j calls out: %s', (expression, expected) => {
  expect(callsOut({ validations: [{ expression }] })).toBe(expected);
});

it.each([
  { context: [{ name: 'a', apiCall: { urlPath: '/marker' } }] },
  { foreach: [{ list: 'a', Context: [{ name: 'a', APICall: { urlPath: '/marker' } }] }] },
])('a call in a loop never reaches the CLI', (loop) => {
  const body = { match: matching(), validate: { foreach: [{ list: 'a', ...loop }] } };
  const rule = { policy: { manifest: { kind: 'ClusterPolicy' } }, name: 'main', stage: 'validate', body };
  expect(offlineRule(rule, true).offline).toEqual({ name: 'main', match: matching(), validate: { deny: {} } });
});
