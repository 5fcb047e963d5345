import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { scanFiles, stream } from '../../support/objects.ts';
import {
  app,
  CONFINED,
  configMap,
  faults,
  faultsOf,
  finalPods,
  installed,
  namesIn,
  OPENSHIFT,
  podTemplate,
  resource,
  SAFE_POD,
} from '../../workloads/operators/support.ts';

const LEVEL = 'pod-security.kubernetes.io/enforce';
const team = (labels = {}, annotations = {}) => ({
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: { name: 'team', labels, annotations },
});
const annotated = (annotations, context = CONFINED, spec = { securityContext: SAFE_POD }) =>
  app(podTemplate(context, spec, { annotations }));
const mesh = (spec = {}) => resource('install.istio.io/IstioOperator', spec);
const filesWith = (...objects) => ({ 'a.yaml': stream(...objects) });
const scanned = (...objects) => scanFiles(filesWith(...objects), { clusters: ['kubernetes@1.34'] });
const containersAfter = async (objects, cluster) => namesIn((await finalPods(filesWith(...objects), cluster))[0]);

describe('Istio', () => {
  const INJECT = 'sidecar.istio.io/inject';
  const ON = { 'istio-injection': 'enabled' };
  const webhook = (sidecarInjectorWebhook) => ({ sidecarInjectorWebhook });
  const selector = [{ matchLabels: { tier: 'batch' } }];

  it.each([
    [true, ON, {}],
    [false, ON, { labels: { [INJECT]: 'false' } }],
    [false, ON, { annotations: { [INJECT]: 'false' } }],
    [true, ON, { labels: { [INJECT]: 'true' }, annotations: { [INJECT]: 'false' } }],
    [false, { 'istio-injection': 'disabled', 'istio.io/rev': 'a' }, { labels: { [INJECT]: 'true' } }],
    [true, { 'istio.io/rev': 'a' }, {}],
    [true, {}, { labels: { 'istio.io/rev': 'a' } }],
    [true, {}, { labels: { [INJECT]: 'true' } }],
    [false, {}, { annotations: { [INJECT]: 'true' } }],
    [false, { 'istio.io/dataplane-mode': 'ambient' }, {}],
    [true, {}, {}, webhook({ enableNamespacesByDefault: true })],
    [false, ON, { labels: { tier: 'batch' } }, webhook({ neverInjectSelector: selector })],
    [false, ON, {}, { global: { proxy: { autoInject: 'disabled' } } }],
    [
      true,
      ON,
      { labels: { tier: 'batch' } },
      { ...webhook({ alwaysInjectSelector: selector }), global: { proxy: { autoInject: 'disabled' } } },
    ],
  ])('injects: %s, for namespace %j and pod %j', async (isInjected, labels, metadata, values = {}) => {
    const names = await containersAfter([app(podTemplate(undefined, {}, metadata)), team(labels), mesh({ values })]);
    expect(names).toBe(isInjected ? 'istio-init istio-proxy | app' : ' | app');
  });

  it('tells pods apart by their labels only where a selector reads them', async () => {
    const pods = ['batch', 'web'].map((tier) => app(podTemplate(undefined, {}, { labels: { tier } }), { name: tier }));
    const { workloads } = await scanned(
      ...pods,
      team(ON),
      mesh({ values: webhook({ neverInjectSelector: selector }) }),
    );
    expect(workloads.map(({ admitted }) => admitted)).toEqual([true, false]);
  });

  it('skips a pod on the host network, and orders containers by the kind of sidecar', async () => {
    expect(await containersAfter([app(podTemplate(undefined, { hostNetwork: true })), team(ON)])).toBe(' | app');
    const withInit = app(podTemplate(undefined, { initContainers: [{ name: 'own' }] }));
    expect(await containersAfter([withInit, team(ON)], 'kubernetes@1.32')).toBe('own istio-init | app istio-proxy');
  });

  const release = (chart, values, more = {}) =>
    resource('helm.toolkit.fluxcd.io/HelmRelease', {
      chart: { spec: { chart, version: '1.24.2', sourceRef: { name: 'istio' } } },
      values,
      ...more,
    });
  const valuesFrom = [{ kind: 'ConfigMap', name: 'values' }];
  const application = (helm) =>
    resource('argoproj.io/Application', { source: { chart: 'istiod', repoURL: 'https://example.com', helm } });

  it.each([
    ['nothing', [], 'warning'],
    ['a component', [mesh({ components: { cni: { enabled: true } } })], undefined],
    ['the ambient profile of an IstioOperator', [mesh({ profile: 'ambient' })], undefined],
    [
      'values over a component',
      [mesh({ components: { cni: { enabled: true } }, values: { pilot: { cni: { enabled: false } } } })],
      'error',
    ],
    [
      'the rendered ConfigMap',
      [configMap('istio-sidecar-injector-1-24', { values: '{"pilot":{"cni":{"enabled":true}}}' })],
      undefined,
    ],
    ["a release's values", [release('istiod', { pilot: { cni: { enabled: true } } })], undefined],
    ['istio_cni, which 1.24 ignores', [release('istiod', { istio_cni: { enabled: true } })], 'error'],
    ["Helm's ambient profile", [release('istiod', { profile: 'ambient' })], 'error'],
    ['the cni chart', [release('cni', {})], 'warning'],
    ['values that are not in the scan', [release('istiod', {}, { valuesFrom })], 'warning'],
    [
      'values in a ConfigMap',
      [release('istiod', {}, { valuesFrom }), configMap('values', { 'values.yaml': 'cni: { enabled: true }' }, 'team')],
      undefined,
    ],
    [
      "an Application's parameter",
      [application({ parameters: [{ name: 'pilot.cni.enabled', value: 'true' }] })],
      undefined,
    ],
    ["an Application's values file", [application({ valueFiles: ['$values/istiod.yaml'] })], 'warning'],
    ['two installations that differ', [mesh(), release('istiod', { cni: { enabled: true } })], 'warning'],
  ])('reads whether CNI is on from %s', async (_, objects, severity) => {
    const { findings } = await scanned(app(podTemplate()), team(ON), ...objects);
    expect(findings.map((one) => one.severity)).toEqual(severity ? [severity, severity] : []);
  });

  it('is an error where the pod is refused in either mode, and a warning for the rest', async () => {
    const pod = annotated({}, { ...CONFINED, ...SAFE_POD }, {});
    const report = await scanFiles({
      ...filesWith(pod, team({ ...ON, [LEVEL]: 'restricted' })),
      '.podgate.yaml': 'addons: { istio: { version: "1.27" } }',
    });
    expect(faultsOf(report).filter((one) => one.startsWith('error'))).toEqual([
      'error seccompProfile_restricted istio-proxy',
    ]);
    expect(faultsOf(report)).toContain('warning runAsUser istio-init');
    expect(report.workloads).toMatchObject([{ admitted: false }]);
  });

  it("keeps TPROXY's capability with CNI, and lets the pod's own proxy override the template", async () => {
    const cni = mesh({ profile: 'ambient' });
    expect(
      faultsOf(
        await scanned(annotated({ 'sidecar.istio.io/interceptionMode': 'TPROXY' }, undefined, {}), team(ON), cni),
      ),
    ).toEqual(['error capabilities_baseline istio-proxy']);
    const containers = [
      { name: 'istio-proxy', image: 'auto', securityContext: { runAsUser: 0 } },
      { name: 'app', securityContext: CONFINED },
    ];
    const { findings } = await scanned(
      app({ spec: { securityContext: SAFE_POD, containers } }),
      team({ ...ON, [LEVEL]: 'restricted' }),
      cni,
    );
    const onUser = findings.filter(({ rule }) => rule === 'psa/runAsUser');
    expect(onUser.map(({ container, field }) => `${container} ${field.slice(3).join('.')}`)).toEqual(
      ['istio-proxy', 'istio-validation'].map((name) => `${name} containers.0.securityContext.runAsUser`),
    );
  });

  it("runs as the top of the namespace's range on OpenShift, known or not", async () => {
    const ranges = { 'openshift.io/sa.scc.uid-range': '1000620000/10000', 'openshift.io/sa.scc.mcs': 's0:c1,c2' };
    const objects = (annotations) => [app(podTemplate()), team(ON, annotations), mesh({ profile: 'openshift' })];
    const [{ containers }] = await finalPods(filesWith(...objects(ranges)), 'openshift@4.18');
    expect(containers.map(({ securityContext }) => securityContext.runAsUser)).toEqual([1000620000, 1000629999]);
    expect(await scanFiles(filesWith(...objects()), OPENSHIFT)).toMatchObject({
      findings: [],
      workloads: [{ scc: { policy: 'restricted-v2' } }],
    });
  });

  it("says that a template of the cluster's own was not seen", async () => {
    const { clusters, findings } = await scanned(
      annotated({ 'inject.istio.io/templates': 'sidecar,spire' }),
      team(ON),
      mesh(),
    );
    expect(clusters[0].assumptions).toContainEqual(
      expect.stringContaining('Deployment/team/app depends on Istio\'s template "spire"'),
    );
    expect(findings.map(({ severity }) => severity)).toEqual(['warning', 'warning']);
  });
});

describe('Linkerd', () => {
  const INJECT = 'linkerd.io/inject';
  const configured = (values) => configMap('linkerd-config', { values: stringify(values) });

  it.each([
    [true, 'enabled', undefined],
    [false, 'enabled', 'disabled'],
    [true, 'disabled', 'ingress'],
    [false, 'true', 'enabled'],
  ])('injects: %s, for namespace %s and pod %s', async (isInjected, outer, own) => {
    expect(await containersAfter([annotated({ [INJECT]: own }), team({}, { [INJECT]: outer })])).toBe(
      isInjected ? 'linkerd-init linkerd-proxy | app' : ' | app',
    );
  });

  it("blames the first container's line for a capability that the proxy copies", async () => {
    const pod = annotated({ [INJECT]: 'enabled' }, { capabilities: { add: ['SYS_TIME'] } });
    const { findings } = await scanned(pod, configured({ cniEnabled: true }));
    expect(findings.map(({ container }) => container)).toEqual(['app', 'linkerd-proxy']);
    expect(findings[1].line).toBe(findings[0].line);
  });

  it('is privileged with a close-wait timeout', async () => {
    const pod = annotated({ [INJECT]: 'enabled', 'config.linkerd.io/close-wait-timeout': '1h' });
    expect(faultsOf(await scanned(pod, configured({ cniEnabled: false })))).toContain('error privileged linkerd-init');
  });
});

describe('Vault', () => {
  const vault = (more = {}) =>
    annotated(
      Object.fromEntries(
        Object.entries({ inject: 'true', ...more }).map(([key, value]) => [`vault.hashicorp.com/agent-${key}`, value]),
      ),
    );

  it('meets restricted under a pod context, unless its annotations take that away', async () => {
    expect(await faults('restricted', [vault()])).toEqual([]);
    expect(await faults('restricted', [vault({ 'run-as-user': '0', 'pre-populate': 'false' })])).toEqual([
      'error runAsNonRoot vault-agent',
      'error runAsUser vault-agent',
    ]);
    expect(
      await faults('restricted', [vault({ 'set-security-context': 'false', 'pre-populate-only': 'true' })]),
    ).toEqual(['error allowPrivilegeEscalation vault-agent-init', 'error capabilities_restricted vault-agent-init']);
    const patch = JSON.stringify([{ op: 'add', path: '/securityContext/capabilities/add/-', value: 'IPC_LOCK' }]);
    expect(await faults('baseline', [vault({ 'json-patch': patch })])).toEqual([
      'error capabilities_baseline vault-agent',
    ]);
  });

  it('follows a patch of any field, and passes over the items of lists that it does not predict', async () => {
    const range = {
      apiVersion: 'v1',
      kind: 'LimitRange',
      metadata: { name: 'max', namespace: 'team' },
      spec: { limits: [{ type: 'Container', max: { cpu: 1 } }] },
    };
    const patched = (value) => {
      const patch = [
        { op: 'replace', path: '/env/0/value', value: 'debug' },
        { op: 'replace', path: '/resources/limits/cpu', value },
      ];
      return [vault({ 'json-patch': JSON.stringify(patch), 'limits-cpu': '600m' }), range];
    };
    expect(await faults('baseline', patched('900m'))).toEqual([]);
    expect(await faults('baseline', patched('2'))).toEqual([expect.stringMatching(/^error .*limitRange vault-agent$/)]);
  });

  it('fails on OpenShift with its fixed user, and passes with the user that the SCC gave the application', async () => {
    const injector = (env) => installed('hashicorp/vault-k8s:1.7.0', { env });
    const both = (severity) => ['vault-agent', 'vault-agent-init'].map((name) => `${severity} runAsUser ${name}`);
    expect(await faults(undefined, [vault()], OPENSHIFT)).toEqual(both('warning'));
    expect(await faults(undefined, [vault(), injector()], OPENSHIFT)).toEqual(both('error'));
    expect(
      await faults(
        undefined,
        [vault(), injector([{ name: 'AGENT_INJECT_SET_SECURITY_CONTEXT', value: 'false' }])],
        OPENSHIFT,
      ),
    ).toEqual([]);
    expect(await faults(undefined, [vault({ 'run-as-same-user': 'true' })], OPENSHIFT)).toEqual([]);
  });
});

describe('OpenTelemetry', () => {
  const PREFIX = 'instrumentation.opentelemetry.io/';
  const instrumentation = (spec = {}, name = 'x') => resource('opentelemetry.io/Instrumentation', spec, { name });
  const go = annotated({ [`${PREFIX}inject-go`]: 'true', [`${PREFIX}otel-go-auto-target-exe`]: '/app' });

  it('injects a privileged agent for Go, if the operator is known to', async () => {
    const both = (severity) => [
      `${severity} hostPathVolumes pod`,
      `${severity} privileged opentelemetry-auto-instrumentation`,
    ];
    const operator = installed('example.com/opentelemetry-operator:0.150.0', {
      args: ['--enable-go-instrumentation=true'],
    });
    expect(await faults('baseline', [go, instrumentation()])).toEqual(both('warning'));
    expect(await faults('baseline', [go, instrumentation(), operator])).toEqual(both('error'));
    expect(await faults('baseline', [go, instrumentation(), instrumentation({}, 'second'), operator])).toEqual([]);
  });

  it("takes the init container's context from the Instrumentation that the Namespace names", async () => {
    const objects = [
      annotated({ [`${PREFIX}inject-python`]: 'true' }),
      instrumentation(),
      instrumentation({ initContainerSecurityContext: { privileged: true } }, 'named'),
    ];
    expect(faultsOf(await scanned(...objects, team({}, { [`${PREFIX}inject-python`]: 'named' })))).toEqual([
      'error privileged opentelemetry-auto-instrumentation-python',
    ]);
  });

  it('adds a sidecar collector with its own context', async () => {
    const collector = resource('opentelemetry.io/OpenTelemetryCollector', {
      mode: 'sidecar',
      securityContext: { allowPrivilegeEscalation: false },
    });
    expect(await faults('restricted', [annotated({ 'sidecar.opentelemetry.io/inject': 'x' }), collector])).toEqual([
      'error capabilities_restricted otc-container',
    ]);
  });
});

it("drops daprd's capabilities where Dapr is told to", async () => {
  const pod = annotated({ 'dapr.io/enabled': 'true' });
  const config = (value) => ({ config: { addons: { dapr: { sidecarDropALLCapabilities: value } } } });
  expect(await faults('restricted', [pod], config(true))).toEqual([]);
  expect(await faults('restricted', [pod], config(false))).toEqual(['error capabilities_restricted daprd']);
});

it.each([
  ['istoi: {}', /\.podgate\.yaml:2: addons\.istoi is no operator .* did you mean istio\?/],
  ['istio: { cin: true }', /addons\.istio\.cin is no setting .* did you mean cni\?/],
  ['istio: { cni: maybe }', /addons\.istio\.cni must be true or false/],
  ['istio: { version: 1.30 }', /addons\.istio\.version must be a version in quotes/],
  ['strimzi: { provider: open }', /must be one of baseline, restricted/],
])('refuses %s in the configuration', async (entry, message) => {
  await expect(scanFiles({ '.podgate.yaml': `addons:\n  ${entry}\n` })).rejects.toThrow(message);
});
