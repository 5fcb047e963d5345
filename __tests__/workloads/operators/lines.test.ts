import { expect, it } from 'vitest';
import { parse, parseAllDocuments, stringify } from 'yaml';
import { chart, namespace, quote, scanFiles, stream } from '../../support/objects.ts';
import { folder, podgate, repository } from '../../support/repo.ts';
import { app, CONFINED, configMap, faultsOf, filesOf, fixed, podTemplate, resource, SAFE_POD } from './support.ts';

const prometheus = (spec = {}) => resource('monitoring.coreos.com/Prometheus', spec);
const warehouse = (spec) => resource('depot.example.com/Warehouse', spec);
const documentsIn = (text) => parseAllDocuments(text).map((one) => one.toJS());

it("follows a resource's field into Helm's values, and fixes it there", async () => {
  const template = stringify(prometheus()).replace(
    'spec: {}',
    'spec:\n  securityContext: {{ toJson .Values.context }}\n  hostNetwork: {{ .Values.host }}',
  );
  const files = {
    ...chart('metrics', { template, values: 'host: true\ncontext:\n  fsGroup: 2000\n' }),
    'ns.yaml': namespace('team', 'restricted'),
  };
  const { findings } = await scanFiles(files);
  expect(new Set(findings.map((one) => quote(files, one)))).toEqual(
    new Set(['metrics/values.yaml: host: true', 'metrics/values.yaml: context:']),
  );
  const { exit, changed } = await fixed(files);
  expect({ exit, values: parse(changed['metrics/values.yaml']) }).toEqual({
    exit: 0,
    values: { host: false, context: { fsGroup: 2000, ...SAFE_POD } },
  });
});

it.each([
  ['a model', prometheus({ replicas: 1 }), '/spec/hostNetwork', true, 'error'],
  ['a shape', warehouse({ size: 1 }), '/spec/securityContext', { privileged: true }, 'warning'],
])("blames Kustomize's patch for %s", async (_, object, path, value, severity) => {
  const patches = [{ target: { kind: object.kind }, path: 'patch.yaml' }];
  const files = {
    'base/kustomization.yaml': 'resources: [a.yaml]\n',
    'base/a.yaml': stringify(object),
    'prod/kustomization.yaml': stringify({ resources: ['../base'], patches }),
    'prod/patch.yaml': stringify([{ op: 'add', path, value }]),
  };
  const [first] = (await scanFiles(files)).findings;
  expect(first).toMatchObject({ severity, file: 'prod/patch.yaml', approximate: undefined });
});

it('keeps the defaults that a written context would replace', async () => {
  const kibana = resource('kibana.k8s.elastic.co/Kibana', { version: '8.15.0' });
  const { exit, changed } = await fixed(filesOf('restricted', [kibana], { addons: { eck: { version: '3.5.0' } } }));
  expect({ exit, context: parse(changed['a.yaml']).spec.podTemplate.spec.securityContext }).toEqual({
    exit: 0,
    context: { fsGroup: 1000, ...SAFE_POD },
  });
});

it("adds an entry for each of the operator's containers that needs one", async () => {
  const { exit, changed } = await fixed(
    filesOf('restricted', [prometheus({ securityContext: SAFE_POD })], { addons: { prometheus: { version: '0.50' } } }),
  );
  const { containers, initContainers } = parse(changed['a.yaml']).spec;
  expect(exit).toBe(0);
  expect([...initContainers, ...containers]).toEqual(
    ['init-config-reloader', 'prometheus', 'config-reloader'].map((name) => ({ name, securityContext: CONFINED })),
  );
});

it("empties RabbitMQ's pod context for OpenShift", async () => {
  const { exit, changed } = await fixed(
    filesOf(undefined, [resource('rabbitmq.com/RabbitmqCluster', { replicas: 3 })]),
    ['--cluster', 'openshift@4.18'],
  );
  expect({ exit, spec: parse(changed['a.yaml']).spec.override.statefulSet.spec.template.spec }).toMatchObject({
    exit: 0,
    spec: { securityContext: {} },
  });
});

it.each([
  [
    resource('tekton.dev/Task', { steps: [{ name: 'a', securityContext: CONFINED }] }),
    configMap('feature-flags', { 'set-security-context': 'false' }, 'tekton-pipelines'),
    { data: { 'set-security-context': 'true' } },
  ],
  [
    resource('argoproj.io/Workflow', {
      securityContext: SAFE_POD,
      templates: [{ container: { securityContext: CONFINED } }],
    }),
    configMap('workflow-controller-configmap', { executor: 'image: executor\nargs: []\n' }),
    { data: { executor: expect.stringContaining('allowPrivilegeEscalation: false') } },
  ],
  [
    app(podTemplate(CONFINED, { securityContext: SAFE_POD }, { labels: { 'sidecar.istio.io/inject': 'true' } })),
    resource('install.istio.io/IstioOperator', { profile: 'minimal' }),
    { spec: { components: { cni: { enabled: true } } } },
  ],
])("edits the operator's setting where only that helps: %#", async (object, setting, wanted) => {
  const { exit, changed } = await fixed({ ...filesOf('restricted', [object]), 'setting.yaml': stringify(setting) });
  expect({ exit, files: Object.keys(changed) }).toEqual({ exit: 0, files: ['setting.yaml'] });
  expect(documentsIn(changed['setting.yaml'])).toMatchObject([wanted]);
});

it('never edits the configuration, or switches CNI on without installing it', async () => {
  const pod = app(podTemplate(undefined, {}, { labels: { 'sidecar.istio.io/inject': 'true' } }));
  const rendered = configMap('istio-sidecar-injector', { values: 'pilot:\n  cni:\n    enabled: false\n' });
  expect(await fixed(filesOf('baseline', [pod], { addons: { istio: { cni: false } } }))).toEqual({
    exit: 1,
    changed: {},
  });
  expect(await fixed(filesOf('baseline', [pod, rendered]))).toEqual({ exit: 1, changed: {} });
});

it("links an operator's pod name to its resource", async () => {
  const root = folder(
    filesOf('restricted', [prometheus(), { ...prometheus(), metadata: { name: 'x-two', namespace: 'team' } }]),
  );
  const input = `pods "prometheus-x-two-0" is forbidden: violates PodSecurity "restricted:latest": seccompProfile (pod or containers "init-config-reloader", "prometheus", "config-reloader" must set securityContext.seccompProfile.type to "RuntimeDefault" or "Localhost")`;
  const { stdout } = await podgate(root, ['explain', '-'], { input });
  expect(stdout).toContain('Prometheus/team/x-two');
  expect(stdout).not.toMatch(/Prometheus\/team\/x\b(?!-)|container names alone/);
});

it("does not call a pool's line unjudged when it reaches its Kafka's pods", async () => {
  const pool = (pod) =>
    stringify(
      resource('kafka.strimzi.io/KafkaNodePool', { template: { pod } }, { labels: { 'strimzi.io/cluster': 'x' } }),
    );
  const root = repository(
    { ...filesOf('baseline', [resource('kafka.strimzi.io/Kafka', { kafka: {} })]), 'pool.yaml': pool({}) },
    { 'pool.yaml': pool({ securityContext: { runAsUser: 1000 } }) },
  );
  expect(JSON.parse((await podgate(root, ['scan', '--base', 'HEAD~1', '--format', 'json'])).stdout).findings).toEqual(
    [],
  );
});

it.each([
  [{ securityContext: { privileged: true } }, ['warning privileged spec']],
  [
    { agent: { containerSecurityContext: { runAsUser: 0 }, podSecurityContext: { runAsNonRoot: false } } },
    ['warning runAsNonRoot pod', 'warning runAsUser agent'],
  ],
  [
    { podTemplate: { spec: { hostPID: true, volumes: [{ name: 'v', hostPath: { path: '/' } }] } } },
    ['warning hostNamespaces pod', 'warning restrictedVolumes pod'],
  ],
  [{ sidecars: [{ name: 's', image: 's', ports: [{ containerPort: 1, hostPort: 1 }] }] }, ['warning hostPorts s']],
  [{ image: 'a', hostNetwork: true }, ['warning hostNamespaces pod']],
  [{ template: podTemplate({ runAsUser: 1000 }) }, []],
  [{ securityContext: { runAsUser: '{{ .uid }}' } }, []],
  [{ agent: { enabled: false, securityContext: { privileged: true } } }, []],
  [{ selector: { hostNetwork: true } }, []],
  [{ steps: [{ assert: { template: podTemplate({ privileged: true }) } }] }, []],
])('warns by shape of the written fields of %j', async (spec, found) => {
  const report = await scanFiles(filesOf('restricted', [warehouse(spec)]));
  expect(faultsOf(report)).toEqual(found);
  expect(report.workloads).toEqual([]);
});

it('finds no pod in a policy or a schema, and the same with every document parsed', async () => {
  const spec = { template: podTemplate({ privileged: true }) };
  const kinds = [
    'kyverno.io/ClusterPolicy',
    'mutations.gatekeeper.sh/Assign',
    'example.com/SandboxPolicy',
    'apiextensions.k8s.io/CustomResourceDefinition',
    'chainsaw.kyverno.io/Test',
  ];
  const files = {
    'a.yaml': stream(...kinds.map((type) => resource(type, spec))),
    'b.json': JSON.stringify(warehouse(spec)),
  };
  const report = await scanFiles(files);
  expect(report.findings.map(({ file }) => file)).toEqual(['b.json']);
  expect(await scanFiles(files, { shortcuts: false })).toEqual(report);
});

it('leaves alone the broken documents of other tools that share a name with a modelled kind', async () => {
  const files = {
    'a.yaml': 'kind: Task\nmetadata: { name: a }\nspec: {}\n',
    'b.yaml': 'kind: Pipeline\nsteps: [\n',
    'c.yaml': 'apiVersion: example.com/v1\nkind: Thing\nsecurityContext: [\n',
  };
  expect((await scanFiles(files)).unchecked).toEqual([]);
  expect((await scanFiles({ 'a.yaml': 'apiVersion: tekton.dev/v1\nkind: Task\nspec: [\n' })).unchecked).toHaveLength(1);
});
