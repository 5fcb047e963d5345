import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { parse } from 'yaml';
import { PSA_SERVER } from '../../../scripts/tools/catalog.mjs';
import { snapshot } from '../../../src/commands/snapshot.ts';
import { until } from '../../admission/differential/server/client.ts';
import { startControlPlane } from '../../admission/differential/server/control-plane.ts';
import { deployment, namespace, scanFiles, stream } from '../../support/objects.ts';
import { clusterPolicy, matching, OWN_REGISTRY, resourceRules, vapObjects } from '../../support/policies.ts';
import { has } from '../../support/programs.ts';

const PRIVATE = 'hunter2';
const ADMISSION = '/apis/admissionregistration.k8s.io/v1';
const FROM_REGISTRY = 'object.spec.containers.all(c, c.image.startsWith(params.data.registry))';
const NAMESPACES = ['good', 'bad', 'missing', 'custom', 'secret', 'annotated', 'filtered', 'unfiltered'];

const core = (kind, name, home, more) => ({ apiVersion: 'v1', kind, metadata: { name, namespace: home }, ...more });

/** A policy for one namespace. */
function policyFor(name, expression, paramKind, parameter = 'allowed') {
  const matchResources = { namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': name } } };
  const paramRef = paramKind && { name: parameter, parameterNotFoundAction: 'Deny' };
  return vapObjects(expression, { name, spec: { paramKind }, binding: { matchResources, paramRef } });
}

function definition(group, kind, plural) {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: 'v1', served: true, storage: true, schema }];
  return {
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope: 'Cluster', names: { kind, plural }, versions },
  };
}

describe.skipIf(!has(`kube-apiserver-${PSA_SERVER}`) || !has('kubectl'))("a snapshot of a cluster's policies", () => {
  const run = { warnings: [] };
  const CONFIG_MAP = { apiVersion: 'v1', kind: 'ConfigMap' };

  beforeAll(async () => {
    run.plane = await startControlPlane(PSA_SERVER, {});
    const { api, kubeconfig } = run.plane;
    const post = (path, object) => until(path, async () => (await api.send('POST', path, object)).status === 201);
    const spaces = NAMESPACES.map((name) => parse(namespace(name)));
    for (const { metadata } of spaces) metadata.annotations = { 'example.com/owner': 'a', 'example.com/key': PRIVATE };
    await api.mustCreate(
      ...spaces,
      core('ConfigMap', 'allowed', 'good', { data: { registry: 'example.com/' } }),
      core('ConfigMap', 'allowed', 'bad', { data: { registry: 'other/' } }),
      core('ConfigMap', 'unrelated', 'missing', { data: { password: PRIVATE } }),
      core('ConfigMap', 'kyverno', 'default', { data: { resourceFilters: '[*/*,filtered,*]', other: PRIVATE } }),
      core('Secret', 'allowed', 'secret', { stringData: { registry: PRIVATE } }),
    );
    for (const one of [
      definition('example.com', 'Index', 'indices'),
      definition('kyverno.io', 'ClusterPolicy', 'clusterpolicies'),
    ])
      await post('/apis/apiextensions.k8s.io/v1/customresourcedefinitions', one);
    const index = { apiVersion: 'example.com/v1', kind: 'Index' };
    await post('/apis/example.com/v1/indices', {
      ...index,
      metadata: { name: 'allowed' },
      data: { registry: 'other/' },
    });
    const rule = { ...OWN_REGISTRY, match: matching({ namespaces: ['*filtered'] }) };
    await post('/apis/kyverno.io/v1/clusterpolicies', parse(clusterPolicy(rule)));
    for (const [policy, binding] of [
      ...['good', 'bad', 'missing'].map((name) => policyFor(name, FROM_REGISTRY, CONFIG_MAP)),
      policyFor('custom', FROM_REGISTRY, index),
      policyFor('secret', FROM_REGISTRY, { apiVersion: 'v1', kind: 'Secret' }),
      policyFor('annotated', "namespaceObject.metadata.annotations['example.com/owner'] == 'a'"),
    ]) {
      await post(`${ADMISSION}/validatingadmissionpolicies`, policy);
      await post(`${ADMISSION}/validatingadmissionpolicybindings`, binding);
    }
    const webhook = {
      name: 'guard.example.com',
      clientConfig: { service: { namespace: 'default', name: 'guard', path: `/${PRIVATE}` } },
      rules: resourceRules('pods'),
      sideEffects: 'None',
      admissionReviewVersions: ['v1'],
    };
    await post(`${ADMISSION}/validatingwebhookconfigurations`, { metadata: { name: 'guard' }, webhooks: [webhook] });
    vi.stubEnv('KUBECONFIG', kubeconfig);
    run.state = await snapshot({ onWarning: (message) => run.warnings.push(message) });
  }, 120_000);
  afterAll(() => run.plane?.stop());

  const scanned = (home, ...more) =>
    scanFiles({
      '.podgate.yaml': 'state: [state.yaml]',
      'state.yaml': run.state,
      'web.yaml': stream(deployment({ namespace: home }), ...more),
    });
  const outcomes = ({ findings }) => findings.map(({ rule, severity }) => `${severity} ${rule}`);

  it.each([
    ['good', []],
    ['bad', ['error vap/bad']],
    ['missing', ['error vap/missing']],
    ['custom', ['error vap/custom']],
    ['secret', ['warning vap/secret']],
    ['annotated', []],
  ])('gives the verdict in namespace %s', async (home, expected) => {
    expect(outcomes(await scanned(home))).toEqual(expected);
  });

  it("proves nothing of a parameter that only the repository's binding names", async () => {
    const report = await scanned('good', ...policyFor('good', FROM_REGISTRY, CONFIG_MAP, 'another'));
    expect(outcomes(report)).toEqual(['warning vap/good']);
  });

  it.skipIf(!has('kyverno'))("holds Kyverno's policies and filters", async () => {
    expect(outcomes(await scanned('unfiltered'))).toEqual(['error kyverno/own']);
    expect(outcomes(await scanned('filtered'))).toEqual([]);
  });

  it('names the webhooks', async () => {
    expect(JSON.stringify(await scanned('good'))).toContain('ValidatingWebhookConfiguration guard');
  });

  it('holds no Secret, and nothing else that no policy reads', () => {
    for (const text of [PRIVATE, btoa(PRIVATE)]) expect(run.state).not.toContain(text);
    expect(run.warnings).toEqual([expect.stringContaining('binding secret')]);
  });
});
