import { describe, expect, it } from 'vitest';
import { isStandIn } from '../../../src/admission/policy-engines/context.ts';
import { kindsNamedIn } from '../../../src/admission/policy-engines/kinds.ts';
import { scan } from '../../../src/commands/scan.ts';
import { findRules } from '../../../src/explain/rule.ts';
import { UNKNOWN } from '../../../src/sources/gitops/unknown-values.ts';
import { chart, deployment, namespace, quote, scanFiles, stream } from '../../support/objects.ts';
import { resourceRules, vap } from '../../support/policies.ts';
import { repository } from '../../support/repo.ts';

const OWN_REGISTRY = "object.spec.containers.all(c, c.image.startsWith('registry.example/'))";
const BY_PARAMETER = 'object.spec.containers.all(c, c.image.startsWith(params.data.registry))';
const WITH_PARAMETER = {
  spec: { paramKind: { apiVersion: 'v1', kind: 'ConfigMap' } },
  binding: { paramRef: { name: 'allowed', parameterNotFoundAction: 'Deny' } },
};
const configMap = (registry, name = 'allowed') =>
  stream({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace: 'default' }, data: { registry } });
const findingsOf = async (policy, more = {}) =>
  (await scanFiles({ 'policy.yaml': policy, 'web.yaml': deployment(), ...more })).findings;
const severities = (findings) => findings.map(({ severity }) => severity);

describe('the line', () => {
  it('is the value that the policy read, with the policy as related', async () => {
    const template = deployment().replace('example.com/app:1', '{{ .Values.image }}');
    const files = {
      'policy.yaml': vap(OWN_REGISTRY),
      ...chart('app', { values: 'a: 1\nimage: other/app\n', template }),
    };
    const [finding, ...more] = (await scanFiles(files)).findings;
    expect([finding.rule, quote(files, finding), more]).toEqual(['vap/own', 'app/values.yaml: image: other/app', []]);
    expect(quote(files, finding.related[0])).toContain('policy.yaml: - expression:');
  });

  it('is found for each container that fails, however the policy gathers them', async () => {
    const others = ['registry.example/b', 'other/c'].map(
      (image, index) => `        - name: c${index}\n          image: ${image}\n`,
    );
    const variables = [
      { name: 'bad', expression: "object.spec.containers.filter(c, !c.image.startsWith('registry.'))" },
    ];
    const files = {
      'policy.yaml': vap('size(variables.bad) == 0', { spec: { variables } }),
      'web.yaml': deployment() + others.join(''),
    };
    const { findings } = await scanFiles(files);
    expect(findings.map((one) => [one.container, quote(files, one)])).toEqual([
      ['app', 'web.yaml: image: example.com/app:1'],
      ['c1', 'web.yaml: image: other/c'],
    ]);
  });

  it('is the workload, as approximate, where no field is read', async () => {
    expect(await findingsOf(vap('false'))).toMatchObject([{ file: 'web.yaml', line: 1, approximate: true }]);
  });

  it("is the list of volumes, where the policy read only the token's", async () => {
    expect(await findingsOf(vap('object.spec.volumes.exists(v, has(v.csi))'))).toMatchObject([
      { field: ['spec', 'template', 'spec', 'volumes'] },
    ]);
  });

  it('is reported once where the workload and its pod fail alike', async () => {
    const spec = "(object.kind == 'Pod' ? object.spec : object.spec.template.spec)";
    const policy = vap(`${spec}.containers.all(c, c.image == 'x')`, { on: ['pods', 'replicasets', 'deployments'] });
    expect(await findingsOf(policy)).toMatchObject([{ field: ['spec', 'template', 'spec', 'containers', 0, 'image'] }]);
  });
});

describe('what is not known is a warning', () => {
  const byTier = { matchResources: { namespaceSelector: { matchLabels: { tier: 'prod' } } } };
  it.each([
    ['authorizer', vap("authorizer.path('/').check('get').allowed()")],
    ['cannot evaluate', vap("url('https://a').getHost() == 'a'", { spec: { failurePolicy: 'Ignore' } })],
    ['who applies', vap("request.userInfo.username == 'a'", { on: 'deployments' })],
    ['labels of namespace', vap("namespaceObject.metadata.labels['tier'] == 'a'")],
    ['labels of namespace', vap('false', { binding: byTier })],
    ['ConfigMap "allowed"', vap(BY_PARAMETER, WITH_PARAMETER)],
    [
      'match condition',
      vap('false', {
        spec: { matchConditions: [{ name: 'a', expression: "authorizer.path('/').check('get').allowed()" }] },
      }),
    ],
  ])('%s', async (words, policy) => {
    expect(await findingsOf(policy)).toMatchObject([{ severity: 'warning', message: expect.stringContaining(words) }]);
  });

  it("a field that an operator's pod may yet have, and only where the policy denies", async () => {
    const web = stream({
      apiVersion: 'monitoring.coreos.com/v1',
      kind: 'Prometheus',
      metadata: { name: 'a' },
      spec: {},
    });
    const expression = 'object.spec.containers.all(c, has(c.livenessProbe))';
    const findings = await findingsOf(vap(expression), { 'web.yaml': web });
    expect(new Set(severities(findings))).toEqual(new Set(['warning']));
    expect(
      await findingsOf(vap(expression, { binding: { validationActions: ['Audit'] } }), { 'web.yaml': web }),
    ).toEqual([]);
  });

  it('unless it cannot change the result', async () => {
    expect(await findingsOf(vap("request.userInfo.username == 'a' || true", { on: 'deployments' }))).toEqual([]);
    expect(await findingsOf(vap('false', { binding: byTier }), { 'ns.yaml': namespace('default') })).toEqual([]);
  });

  it.each([OWN_REGISTRY, `!${OWN_REGISTRY}`])('a stand-in, under %s', async (expression) => {
    expect(isStandIn(UNKNOWN)).toBe(true);
    const web = deployment().replace('example.com', UNKNOWN);
    expect(severities(await findingsOf(vap(expression), { 'web.yaml': web }))).toEqual(['warning']);
  });
});

describe('parameters', () => {
  it('come from the repository', async () => {
    const policy = vap(BY_PARAMETER, WITH_PARAMETER);
    expect(await findingsOf(policy, { 'map.yaml': configMap('example.com/') })).toEqual([]);
    expect(severities(await findingsOf(policy, { 'map.yaml': configMap('other/') }))).toEqual(['error']);
  });

  it('are missing only if a snapshot lists their kind', async () => {
    const under = (state) =>
      findingsOf(vap(BY_PARAMETER, WITH_PARAMETER), { '.podgate.yaml': 'state: [state.yaml]', 'state.yaml': state });
    const listing = (home) => {
      const metadata = { name: 'another', namespace: home, uid: 'u' };
      return stream({ apiVersion: 'v1', kind: 'List', items: [{ apiVersion: 'v1', kind: 'ConfigMap', metadata }] });
    };
    expect(await under(listing('default'))).toMatchObject([
      { severity: 'error', message: expect.stringContaining('no params found') },
    ]);
    expect(severities(await under(listing('elsewhere')))).toEqual(['warning']);
    expect(severities(await under(configMap('a', 'another')))).toEqual(['warning']);
  });

  it.each([
    ['removes', {}, { 'map.yaml': null }, ['error']],
    [
      'removes, though a snapshot still holds',
      { '.podgate.yaml': 'state: [old.yaml]' },
      { 'map.yaml': null },
      ['error'],
    ],
    ['moves', {}, { 'map.yaml': null, 'moved.yaml': configMap('example.com/') }, []],
  ])('follow what the change %s', async (_, config, change, expected) => {
    const map = configMap('example.com/');
    const files = { 'policy.yaml': vap(BY_PARAMETER, WITH_PARAMETER), 'web.yaml': deployment(), 'map.yaml': map };
    const cwd = repository({ ...files, ...config, ...(config['.podgate.yaml'] && { 'old.yaml': map }) }, change);
    const { findings } = await scan({ cwd, base: 'HEAD~1', changedOnly: true, fixes: false });
    expect(severities(findings)).toEqual(expected);
  });

  it('are not missed by a policy that goes with them, and that a snapshot still holds', async () => {
    const own = stream(vap(BY_PARAMETER, WITH_PARAMETER), configMap('example.com/'));
    const files = { '.podgate.yaml': 'state: [old.yaml]', 'old.yaml': own, 'own.yaml': own, 'web.yaml': deployment() };
    const { findings } = await scan({ cwd: repository(files, { 'own.yaml': null }), base: 'HEAD~1', fixes: false });
    expect(findings).toEqual([]);
  });

  it('are read where a chart prints their kind from a value', async () => {
    const template = vap(BY_PARAMETER, WITH_PARAMETER).replace('kind: ConfigMap', 'kind: {{ .Values.of }}');
    const files = { ...chart('own', { values: 'of: ConfigMap', template }), 'map.yaml': configMap('other/') };
    expect(severities(await findingsOf('', files))).toEqual(['error']);
  });

  it.each([
    ['the parameter', { 'maps/templates/app.yaml': configMap('other/') }],
    ['the workload', { 'web.yaml': deployment().replace('example.com', 'other') }],
  ])('are seen by --changed-only when %s changes', async (_, change) => {
    const files = { 'policy.yaml': vap(BY_PARAMETER, WITH_PARAMETER), 'web.yaml': deployment() };
    const cwd = repository({ ...files, ...chart('maps', { template: configMap('example.com/') }) }, change);
    const { findings } = await scan({ cwd, base: 'HEAD~1', changedOnly: true, fixes: false });
    expect(findings).toMatchObject([{ rule: 'vap/own', severity: 'error', status: 'new' }]);
  });

  it.each([
    'paramKind: {apiVersion: a.io/v1, kind: Limit}',
    '"paramKind": {\n"kind": "Limit",\n"apiVersion": "a.io/v1"\n}',
    'paramKind:\r\n  # why\r\n  kind: Limit\r\n  apiVersion: a.io/v1\r\nother: 1',
  ])('have their kind read from %j', (text) => {
    expect(kindsNamedIn(text)).toEqual([{ group: 'a.io', kind: 'Limit', role: 'policy' }]);
  });
});

describe('a policy counts only where it is deployed', () => {
  it.each([
    ['policies/policy.yaml', {}, 1],
    ['clusters/test/policy.yaml', {}, 1],
    ['test/state.yaml', { '.podgate.yaml': 'state: [test/state.yaml]' }, 1],
    ['policy.yaml', { 'artifacthub-repo.yml': 'owners: []' }, 1],
    ['a/policy.yaml', { 'artifacthub-repo.yml': 'owners: []', 'b/artifacthub-pkg.yml': 'name: b' }, 0],
    ['examples/policy.yaml', {}, 0],
    ['policies/.chainsaw-test/policy.yaml', {}, 0],
    ['library/policy.yaml', { 'library/artifacthub-pkg.yml': 'name: own' }, 0],
  ])('%s', async (file, more, count) => {
    const { findings, clusters } = await scanFiles({ [file]: vap(OWN_REGISTRY), 'web.yaml': deployment(), ...more });
    expect(findings).toHaveLength(count);
    expect(clusters[0].assumptions.some((text) => text.includes('judge nothing: own'))).toBe(count === 0);
  });

  it('and not before 1.30, or where the engines leave it out', async () => {
    const files = { 'policy.yaml': vap('false'), 'web.yaml': deployment() };
    expect((await scanFiles(files, { clusters: ['kubernetes@1.29'] })).findings).toEqual([]);
    expect((await scanFiles(files, { engines: ['psa'] })).findings).toEqual([]);
  });
});

it('names the constraints and webhooks that match pods, in one line', async () => {
  const webhook = (name, resource) => ({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name },
    webhooks: [{ name: 'a.example.com', rules: resourceRules(resource) }],
  });
  const constraint = {
    apiVersion: 'constraints.gatekeeper.sh/v1beta1',
    kind: 'K8sRequiredLabels',
    metadata: { name: 'team' },
  };
  const others = stream(webhook('scanner', 'pods'), webhook('routes', 'ingresses'), constraint);
  const { clusters } = await scanFiles({ 'others.yaml': others, 'web.yaml': deployment() });
  expect(clusters[0].assumptions.filter((text) => text.startsWith('Not evaluated'))).toEqual([
    expect.stringContaining(': K8sRequiredLabels team, ValidatingWebhookConfiguration scanner.'),
  ]);
});

it('explain knows the rule of any policy', () => {
  expect(findRules('vap/own-registry').map(({ id }) => id)).toEqual(['vap/POLICY']);
});

it("warns where a policy selects on a label that only the snapshot's Namespace has", async () => {
  const binding = { matchResources: { namespaceSelector: { matchLabels: { tier: 'prod' } } } };
  const findings = await findingsOf(vap(OWN_REGISTRY, { binding }), {
    '.podgate.yaml': 'state: [state.yaml]\n',
    'state.yaml': namespace('default', 'baseline', { tier: 'prod' }),
    'ns.yaml': namespace('default', 'baseline'),
  });
  expect(findings.map(({ rule, severity }) => [rule, severity])).toEqual([['vap/own', 'warning']]);
});
