import { expect, it, onTestFinished, vi } from 'vitest';
import { sizingKeys } from '../../../src/admission/injectors/injector.ts';
import { INJECTORS, optInsOf } from '../../../src/admission/injectors/injectors.ts';
import { shapeOf } from '../../../src/workloads/running/shape.ts';
import { deployment, namespace, scanFiles, stream } from '../../support/objects.ts';

const ISTIO = namespace('shop', 'privileged', { 'istio-injection': 'enabled' });
const withMarks = (labels, annotations) =>
  deployment({ namespace: 'shop' }).replace(
    /^ {6}labels: .*/m,
    `      labels: ${JSON.stringify({ app: 'web', ...labels })}\n      annotations: ${JSON.stringify(annotations)}`,
  );

it('finds every label and annotation that an injector reads among those that it declares', async () => {
  const unlisted = new Set();
  const watched =
    ({ keys, sizing }, read) =>
    (field, key) => {
      if (!keys[field]?.test(key) && !(sizing && sizingKeys(sizing).includes(key))) unlisted.add(key);
      return read(field, key);
    };
  onTestFinished(() => vi.restoreAllMocks());
  for (const injector of INJECTORS)
    for (const step of ['optIn', 'inject']) {
      const original = injector[step];
      vi.spyOn(injector, step).mockImplementation((request) =>
        original({
          ...request,
          onPod: watched(injector, request.onPod),
          onNamespace: watched(injector, request.onNamespace),
        }),
      );
    }
  const annotations = {
    'dapr.io/enabled': 'true',
    'linkerd.io/inject': 'enabled',
    'vault.hashicorp.com/agent-inject': 'true',
    'instrumentation.opentelemetry.io/inject-java': 'true',
    'instrumentation.opentelemetry.io/inject-go': 'true',
  };
  const workload = withMarks({ 'admission.datadoghq.com/enabled': 'true' }, annotations);
  // Linkerd leaves alone a pod that Istio has injected.
  for (const home of [ISTIO, namespace('shop')]) await scanFiles({ 'a.yaml': stream(home, workload) });
  for (const { addon, inject } of INJECTORS) expect(inject, addon.name).toHaveBeenCalled();
  expect([...unlisted]).toEqual([]);
});

it.each([
  ['istio-proxy', 'sidecar.istio.io/proxyCPULimit', { 'sidecar.istio.io/inject': 'true' }],
  ['daprd', 'dapr.io/sidecar-cpu-limit', { 'dapr.io/enabled': 'true' }],
  ['linkerd-proxy', 'config.linkerd.io/proxy-cpu-limit', { 'linkerd.io/inject': 'enabled' }],
  ['vault-agent', 'vault.hashicorp.com/agent-limits-cpu', { 'vault.hashicorp.com/agent-inject': 'true' }],
])('sizes a recorded %s by %s', async (sidecar, key, asking) => {
  const range = {
    metadata: { name: 'max', namespace: 'shop' },
    spec: { limits: [{ type: 'Container', max: { cpu: 1 } }] },
  };
  const recorded = (cpu) => {
    const containers = [{ name: 'app' }, { name: sidecar, resources: { limits: { cpu } } }];
    const { spec, ...marks } = shapeOf(
      {
        metadata: { labels: asking, annotations: { ...asking, [key]: cpu } },
        spec: { containers },
      },
      optInsOf,
    );
    const ownerReferences = [{ apiVersion: 'apps/v1', kind: 'Deployment', name: 'web', controller: true }];
    return stream({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: 'web', namespace: 'shop', ...marks, ownerReferences },
      spec,
    });
  };
  const refusedUnder = async (files) => {
    const { findings } = await scanFiles({
      '.podgate.yaml': 'running: [pods.yaml]',
      'shop.yaml': stream(namespace('shop', 'privileged'), { apiVersion: 'v1', kind: 'LimitRange', ...range }),
      ...files,
    });
    return findings.some(({ severity, message }) => severity === 'error' && message.includes(`"${sidecar}"`));
  };
  const template = (cpu) => withMarks(asking, { ...asking, [key]: cpu });
  expect(await refusedUnder({ 'pods.yaml': recorded('2') })).toBe(true);
  expect(await refusedUnder({ 'pods.yaml': recorded('1'), 'web.yaml': template('2') })).toBe(true);
  expect(await refusedUnder({ 'pods.yaml': recorded('2'), 'web.yaml': template('1') })).toBe(false);
});
