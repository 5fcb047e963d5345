import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scan } from '../../src/commands/scan.ts';
import { runScan } from '../../src/scan/scan.ts';
import { openScan } from '../../src/scan/settings/settings.ts';
import { seeded } from '../admission/differential/generate/random.ts';
import { chart, deployment, hostPid, namespace, stream } from '../support/objects.ts';
import { commit, folder, repository, write } from '../support/repo.ts';

const SPACES = ['red', 'green', 'blue'];
const LEVELS = ['privileged', 'baseline', 'restricted'];
const FLAG = [false, true];

/** Each is one thing that a change may do. */
const CHOICES = {
  redLevel: LEVELS,
  greenLevel: LEVELS,
  blueLevel: LEVELS,
  plainPid: FLAG,
  plainSpace: SPACES,
  basePid: FLAG,
  overlaySpace: SPACES,
  hasOverlay: FLAG,
  chartPid: FLAG,
  variantPid: FLAG,
  hasApplication: FLAG,
  applicationSpace: SPACES,
  suppliedPid: FLAG,
  supplier: ['file', 'chart'],
  granted: SPACES,
  roleAllows: ['privileged', 'nonroot'],
  isBroken: FLAG,
  remoteSpace: SPACES,
  helperSpace: SPACES,
  helperAccount: ['agent', 'other'],
  helperMesh: FLAG,
  subchartPid: FLAG,
  substitutedSpace: SPACES,
  substitutedPid: FLAG,
  everyoneGranted: FLAG,
  linked: ['one', 'two'],
  serviceNote: ['a', 'b'],
  heldAccount: ['reader', 'writer'],
  heldClass: ['urgent', 'usual'],
  defaultLimit: ['100m', '500m'],
  // Without a quota the scan stays partial.
  quotaPods: [null, null, 3, 9],
  sizedReplicas: [1, 2, 9],
  neighbourReplicas: [1, 2],
};

const object = (apiVersion, kind, metadata, rest) => stream({ apiVersion, kind, metadata, ...rest });
const RBAC = 'rbac.authorization.k8s.io/v1';
const pid = (flag) => `hostPID: ${flag}\n`;

function release(name, home, spec) {
  return object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', { name, namespace: home }, { spec });
}

/** No text holds a name, a namespace, a label or an account whole. */
function computedFiles(state) {
  const halves = (word) => `{ start: ${word.slice(0, 2)}, end: ${word.slice(2)} }`;
  const helpers = `{{- define "join" }}{{ .start }}{{ .end }}{{ end }}
{{- define "space" }}{{ tpl .Values.target . }}{{ end }}
{{- define "kind" }}{{ "rolebinding" | title | replace "bind" "Bind" }}{{ end }}`;
  const template = deployment({
    name: 'NAME',
    namespace: 'SPACE',
    pod: 'hostPID: true\nserviceAccountName: {{ include "join" .Values.account }}',
  })
    .replace('NAME', '{{ .Release.Name }}-x')
    .replace('SPACE', '{{ include "space" . }}');
  const grant = `apiVersion: ${RBAC}
kind: {{ include "kind" . }}
metadata: { name: agent, namespace: {{ include "join" .Values.space }} }
roleRef: { kind: ClusterRole, name: wide }
subjects: [{ kind: ServiceAccount, name: {{ "ag" }}ent }]`;
  const mesh = '{{ if .Values.mesh }}{{ "istio" }}-injection: enabled{{ end }}';
  const flux = { path: './flux/app', sourceRef: { kind: 'GitRepository', name: 'flux-system' } };
  const substitute = { START: state.substitutedSpace.slice(0, 2), END: state.substitutedSpace.slice(2) };
  const variable = (name) => `\${${name}}`;
  return {
    ...chart('helped', {
      values: `target: '{{ include "join" .Values.space }}'\nspace: ${halves(state.helperSpace)}\naccount: ${halves(state.helperAccount)}\ninner: { hostPID: ${state.subchartPid} }\n`,
      template,
    }),
    'helped/templates/_helpers.tpl': helpers,
    ...chart('helped/charts/inner', {
      template: deployment({ name: 'inner', namespace: 'SPACE', pod: 'hostPID: {{ .Values.hostPID }}' }).replace(
        'SPACE',
        '{{ "gre" }}en',
      ),
    }),
    ...chart('granting', { values: `space: ${halves('red')}\n`, template: grant }),
    'granting/templates/_helpers.tpl': helpers,
    ...chart('meshed', {
      values: `mesh: ${state.helperMesh}\n`,
      template: `apiVersion: v1\nkind: Namespace\nmetadata:\n  name: {{ "me" }}sh\n  labels:\n    a: b\n    ${mesh}\n`,
    }),
    'plain/meshed.yaml': deployment({ name: 'meshed', namespace: 'mesh' }),
    'flux/sync.yaml': object(
      'kustomize.toolkit.fluxcd.io/v1',
      'Kustomization',
      { name: 'app', namespace: 'flux-system' },
      { spec: { ...flux, postBuild: { substitute } } },
    ),
    'flux/app/app.yaml': deployment({
      name: 'substituted',
      namespace: variable('START') + variable('END'),
      pod: pid(state.substitutedPid),
    }),
    ...chart('everyone', {
      values: `on: ${state.everyoneGranted}\n`.replace('on', 'granted'),
      template: `{{ if .Values.granted }}\n${object(RBAC, 'ClusterRoleBinding', { name: 'everyone' }, { roleRef: { kind: 'ClusterRole', name: 'wide' }, subjects: [{ kind: 'Group', name: 'system:serviceaccounts' }] })}\n{{ end }}`,
    }),
    'versions/one/kustomization.yaml': 'resources: [app.yaml]\n',
    'versions/one/app.yaml': deployment({ name: 'linked' }),
    'versions/two/kustomization.yaml': 'resources: [app.yaml]\n',
    'versions/two/app.yaml': hostPid({ name: 'linked' }),
    'live/kustomization.yaml': 'namespace: red\nresources: [current, service.yaml]\n',
    'live/service.yaml': object('v1', 'Service', { name: 'a', annotations: { note: state.serviceNote } }),
  };
}

/** A chart in PATH whose account, class, range, quota and neighbour each lie in a chart of their own. */
function sizedFiles(state) {
  const inSized = (kind, name, rest) => object('v1', kind, { name, namespace: 'sized' }, rest);
  const scaled = (replicas, options) =>
    deployment({ namespace: 'sized', ...options }).replace('\nspec:', `$&\n  replicas: ${replicas}`);
  const limits = [{ type: 'Container', default: { cpu: state.defaultLimit } }];
  const templates = {
    'plain/sized': scaled(state.sizedReplicas, {
      name: 'sized',
      pod: 'serviceAccountName: reader\npriorityClassName: urgent',
      container: 'resources: { requests: { cpu: 200m } }',
    }),
    'sized/neighbour': scaled(state.neighbourReplicas, { name: 'neighbour' }),
    'sized/account': inSized('ServiceAccount', state.heldAccount),
    'sized/class': object('scheduling.k8s.io/v1', 'PriorityClass', { name: state.heldClass }, { value: 1 }),
    'sized/range': inSized('LimitRange', 'sizes', { spec: { limits } }),
    'sized/quota': state.quotaPods
      ? inSized('ResourceQuota', 'budget', { spec: { hard: { pods: state.quotaPods } } })
      : '',
  };
  return Object.assign(
    { 'spaces/sized.yaml': namespace('sized') },
    ...Object.entries(templates).map(([path, template]) => chart(path, { template })),
  );
}

function committed(root, state, files) {
  write(root, files);
  rmSync(join(root, 'live/current'), { force: true });
  symlinkSync(`../versions/${state.linked}`, join(root, 'live/current'));
  commit(root, {});
}

function filesOf(state) {
  const values = object(
    'v1',
    'ConfigMap',
    { name: 'shared', namespace: 'red' },
    { data: { 'values.yaml': pid(state.suppliedPid) } },
  );
  const local = {
    chart: './charts/fed',
    sourceRef: { kind: 'GitRepository', name: 'flux-system', namespace: 'flux-system' },
  };
  const source = {
    repoURL: 'https://example.com/own.git',
    path: 'charts/claimed',
    helm: { valuesObject: { hostPID: true } },
  };
  const rules = [{ apiGroups: ['*'], resources: ['*'], verbs: ['use'], resourceNames: [state.roleAllows] }];
  return {
    ...computedFiles(state),
    ...sizedFiles(state),
    'spaces/red.yaml': namespace('red', state.redLevel),
    'spaces/green/kustomization.yaml': 'namespace: green\nresources: [space.yaml]\n',
    'spaces/green/space.yaml': namespace('placeholder', state.greenLevel),
    ...chart('spaces/blue', {
      values: `level: ${state.blueLevel}\n`,
      template: namespace('NAME', 'LEVEL').replace('NAME', '{{ "bl" }}ue').replace('LEVEL', '{{ .Values.level }}'),
    }),
    'plain/app.yaml': deployment({ name: 'plain', namespace: state.plainSpace, pod: pid(state.plainPid) }),
    'base/kustomization.yaml': 'resources: [app.yaml]\n',
    'base/app.yaml': deployment({ name: 'based', pod: pid(state.basePid) }),
    'overlay/kustomization.yaml': state.hasOverlay
      ? `namespace: ${state.overlaySpace}\nresources: [../base]\n${state.isBroken ? 'patches: [{patch: "a: b"}]\n' : ''}`
      : null,
    ...chart('charts/lone', {
      values: pid(state.chartPid),
      template: deployment({ name: 'lone', namespace: 'blue', pod: 'hostPID: {{ .Values.hostPID }}' }),
    }),
    'charts/lone/ci/a-values.yaml': pid(state.variantPid),
    ...chart('charts/claimed', { values: pid(true) }),
    'apps/claimed.yaml': state.hasApplication
      ? object(
          'argoproj.io/v1alpha1',
          'Application',
          { name: 'claimed' },
          { spec: { source, destination: { namespace: state.applicationSpace } } },
        )
      : null,
    ...chart('charts/fed'),
    'apps/fed.yaml': release('fed', 'red', {
      chart: { spec: local },
      valuesFrom: [{ kind: 'ConfigMap', name: 'shared', optional: true }],
    }),
    'apps/remote.yaml': release('remote', state.remoteSpace, {
      chart: { spec: { chart: 'far', sourceRef: { kind: 'HelmRepository', name: 'far' } } },
    }),
    'apps/values.yaml': state.supplier === 'file' ? values : null,
    ...chart('charts/supplier', { template: state.supplier === 'chart' ? values : '' }),
    'grants/role/kustomization.yaml': 'resources: [role.yaml]\n',
    'grants/role/role.yaml': object(RBAC, 'ClusterRole', { name: 'wide' }, { rules }),
    'grants/binding.yaml': object(
      RBAC,
      'RoleBinding',
      { name: 'wide', namespace: state.granted },
      { roleRef: { kind: 'ClusterRole', name: 'wide' }, subjects: [{ kind: 'ServiceAccount', name: 'default' }] },
    ),
  };
}

const present = (files) => Object.fromEntries(Object.entries(files).filter(([, text]) => text !== null));
const isNew = ({ status }) => status === 'new';
const newsOf = ({ summary, findings, unchecked }) => ({
  result: summary.result,
  fixed: summary.fixed,
  findings: findings
    .filter(isNew)
    .map(({ rule, severity, file, line, unit, message }) => [rule, severity, file, line, unit, message].join(' '))
    .sort(),
  unchecked: unchecked.filter(isNew).map(({ file, reason }) => `${file} ${reason}`),
});

test("the verdict and the new findings of --changed-only are the full scan's, and a PATH's are those within it", async () => {
  const cache = folder();
  const seen = { savings: 0, elsewhere: 0 };
  const keys = Object.keys(CHOICES);
  for (let seed = 0; seed < Number(process.env.PODGATE_SEEDS ?? 2 * keys.length); seed++) {
    const { pick } = seeded(seed + 1);
    const state = Object.fromEntries(keys.map((key) => [key, pick(CHOICES[key])]));
    const key = keys[seed % keys.length];
    const next = { ...state, [key]: pick(CHOICES[key].filter((one) => one !== state[key])) };
    const [before, after] = [filesOf(state), filesOf(next)];
    const change = Object.fromEntries(Object.entries(after).filter(([file, text]) => text !== before[file]));
    const clusters = [seed < keys.length ? 'kubernetes' : pick(['openshift', 'openshift', 'kubernetes'])];
    const cwd = repository();
    committed(cwd, state, present(before));
    committed(cwd, next, change);
    const options = { cwd, base: 'HEAD~1', clusters, cache, fixes: false };
    const [full, partial] = [await scan(options), await scan({ ...options, changedOnly: true })];
    expect(newsOf(partial), `seed ${seed} changes ${key}`).toEqual(newsOf(full));
    expect(full.workloads).toEqual(expect.arrayContaining(partial.workloads));
    const paths = [pick(['plain', 'base', 'charts/lone', 'charts/fed'])];
    const within = await scan({ ...options, paths });
    expect(within, `seed ${seed} under ${paths}`).toMatchObject(
      (({ workloads, findings, unchecked }) => ({ workloads, findings, unchecked }))(
        await scan({ ...options, paths, shortcuts: false }),
      ),
    );
    expect(full.unchecked.filter(({ unit }) => /claimed|fed/.test(unit))).toEqual([]);
    seen.savings += Number(partial.workloads.length < full.workloads.length);
    seen.elsewhere += Number(full.findings.some((one) => isNew(one) && one.workload && !(one.file in change)));
  }
  // The choices from the account on change the context, or a quota's total, so they rightly save nothing.
  expect(seen.savings).toBeGreaterThan(keys.indexOf('heldAccount') / 2);
  expect(seen.elsewhere).toBeGreaterThan(3);
}, 900_000);

test('what the change cannot affect is set aside as unchanged', async () => {
  const cwd = repository({ ...chart('a'), ...chart('b'), 'c.yaml': hostPid() }, { 'a/values.yaml': pid(true) });
  const { units, ledger, summary } = await scan({ cwd, base: 'HEAD~1', changedOnly: true, fixes: false });
  expect([units.map(({ id }) => id), summary.result]).toEqual([['a'], 'failed']);
  expect(ledger.files.filter(({ code }) => code === 'unchanged').map(({ file }) => file)).toEqual([
    'b/Chart.yaml',
    'b/templates/app.yaml',
    'b/values.yaml',
    'c.yaml',
  ]);
});

test.each([
  ['the configuration', { '.podgate.yaml': 'state: [cluster.yaml]\nlevel: restricted' }],
  ['a Dockerfile', { Dockerfile: 'FROM scratch\nUSER root\n' }],
  ['any part of a state file', { 'cluster.yaml': `# Taken again.\n${namespace('ops', 'baseline')}` }],
])('a change to %s has everything judged', async (_, change) => {
  const settings = { '.podgate.yaml': 'state: [cluster.yaml]', 'cluster.yaml': namespace('ops', 'baseline') };
  const cwd = repository({ ...settings, 'a.yaml': hostPid(), 'b.yaml': deployment({ name: 'b' }) }, change);
  expect((await scan({ cwd, base: 'HEAD~1', changedOnly: true, fixes: false })).workloads).toHaveLength(2);
});

test.each([
  ['a hexadecimal escape', '"\\x4eamespace"'],
  ['an escaped line break', '"Name\\\n  space"'],
  ['base64', '!!binary TmFtZXNwYWNl'],
])('a Namespace whose kind is hidden by %s still sets its level', async (_, kind) => {
  const labels = '{ pod-security.kubernetes.io/enforce: privileged }';
  const cwd = repository(
    { 'ns.yaml': `apiVersion: v1\nkind: ${kind}\nmetadata: { name: ops, labels: ${labels} }\n` },
    { 'a.yaml': hostPid({ namespace: 'ops' }) },
  );
  const options = { cwd, base: 'HEAD~1', fixes: false };
  const partial = await scan({ ...options, changedOnly: true });
  expect(newsOf(partial)).toEqual(newsOf(await scan(options)));
  expect(partial.summary.refused).toBe(0);
});

const RELEASES = {
  ...chart('a', { template: `${deployment({ pod: 'hostPID: {{ .Values.hostPID }}' })}---\n{{ toYaml .Values.more }}` }),
  ...chart('b'),
  ...chart('spaces', {
    values: 'level: baseline',
    template: namespace('x', 'LEVEL').replace('LEVEL', '{{ .Values.level }}'),
  }),
  '.podgate.yaml': 'features: ignore',
};

test.each([
  ['no pod', { 'a/values.yaml': 'hostPID: false\nmore: { apiVersion: v1, kind: Service, metadata: { name: s } }' }, 2],
  ['a pod', { 'a/values.yaml': pid(true) }, 3],
  ['a Namespace', { 'spaces/values.yaml': 'level: restricted' }, 4],
])('a change whose output differs in %s renders no more than it must', async (_, change, runs) => {
  const options = { cwd: repository(RELEASES, change), base: 'HEAD~1', changedOnly: true, cache: false };
  expect((await runScan(await openScan(options))).input.tools.renderer.runs).toBe(runs);
});

test('a cluster-wide grant in a chart that the change leaves alone admits a new pod', async () => {
  const roleRef = { kind: 'ClusterRole', name: 'system:openshift:scc:privileged' };
  const subjects = [{ kind: 'Group', name: 'system:serviceaccounts' }];
  const template = object(RBAC, 'ClusterRoleBinding', { name: 'wide' }, { roleRef, subjects });
  const cwd = repository(chart('grants', { template }), { 'a.yaml': hostPid({ namespace: 'ops' }) });
  const { workloads } = await scan({ cwd, base: 'HEAD~1', changedOnly: true, clusters: ['openshift'], fixes: false });
  expect(workloads).toMatchObject([{ admitted: true, scc: { policy: 'privileged' } }]);
});

test('an edited state file has everything judged', async () => {
  const cwd = repository(
    {
      '.podgate.yaml': 'state: [cluster.yaml]\nexclude: [cluster.yaml]',
      'cluster.yaml': namespace('ops', 'privileged'),
      'a.yaml': hostPid({ namespace: 'ops' }),
    },
    { 'cluster.yaml': namespace('ops', 'baseline') },
  );
  expect((await scan({ cwd, base: 'HEAD~1', changedOnly: true, fixes: false })).summary.result).toBe('failed');
});

test('a kustomization that holds no pod is not passed when kustomize refuses it', async () => {
  const cwd = repository(
    { 'k/kustomization.yaml': 'resources: [c.yaml]', 'k/c.yaml': object('v1', 'ConfigMap', { name: 'c' }) },
    { 'k/kustomization.yaml': 'resources: [c.yaml, c.yaml]' },
  );
  for (const changedOnly of [false, true])
    expect((await scan({ cwd, base: 'HEAD~1', changedOnly })).summary.result).toBe('unchecked');
});

/** Datadog's agent, from a chart in which no text holds its image whole. */
function agentChart(env) {
  const template = deployment({ name: 'agent', namespace: 'datadog', container: `env: ${JSON.stringify(env)}` });
  return chart('agent', { template: template.replace(/image: .*/, 'image: {{ "datadog" }}/cluster-{{ "agent" }}:7') });
}

const AGENT_ON = [
  { name: 'DD_ADMISSION_CONTROLLER_ENABLED', value: 'true' },
  { name: 'DD_ADMISSION_CONTROLLER_INJECT_CONFIG_MODE', value: 'socket' },
];

test('an injector in a chart that the change leaves alone reaches a new pod that does not ask for it', async () => {
  const env = [...AGENT_ON, { name: 'DD_ADMISSION_CONTROLLER_MUTATE_UNLABELLED', value: 'true' }];
  const options = { cwd: repository(agentChart(env), { 'a.yaml': deployment() }), base: 'HEAD~1', fixes: false };
  const partial = await scan({ ...options, changedOnly: true });
  expect(newsOf(partial)).toEqual(newsOf(await scan(options)));
  expect(partial.summary.result).toBe('failed');
});

test("such an injector's settings also count for a label that only a chart's switch adds", async () => {
  const label = '{{- if .Values.traced }}\n      labels: { admission.datadoghq.com/enabled: "true" }\n{{- end }}';
  const template = `apiVersion: apps/v1\nkind: Deployment\nmetadata: { name: a }\nspec:\n  template:\n    metadata:\n      name: a\n${label}\n    spec:\n      containers: [{ name: a, image: a }]\n`;
  const cwd = repository(agentChart(AGENT_ON), chart('a', { values: 'traced: false', template }));
  const options = { cwd, base: 'HEAD~1', fixes: false };
  const partial = await scan({ ...options, changedOnly: true });
  expect(newsOf(partial)).toEqual(newsOf(await scan(options)));
  expect(partial.findings).toMatchObject([{ rule: 'psa/hostPathVolumes', status: 'new' }]);
});

const ADMISSION = 'admissionregistration.k8s.io/v1';
const policy = (expression, more) =>
  object(
    ADMISSION,
    'ValidatingAdmissionPolicy',
    { name: 'p' },
    {
      spec: {
        matchConstraints: {
          resourceRules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }],
        },
        validations: [{ expression }],
        ...more,
      },
    },
  );
const binding = (more) =>
  object(
    ADMISSION,
    'ValidatingAdmissionPolicyBinding',
    { name: 'p' },
    { spec: { policyName: 'p', validationActions: ['Deny'], ...more } },
  );
const RESTRICTING = object('pod-security.admission.config.k8s.io/v1', 'PodSecurityConfiguration', undefined, {
  defaults: { enforce: 'restricted' },
});
const parameter = (open) => object('v1', 'ConfigMap', { name: 'p', namespace: 'ops' }, { data: { open } });

test.each([
  [
    'a comment that kept a policy from counting is removed',
    {
      'k/kustomization.yaml': 'resources:\n- c.yaml\n# - p.yaml\n',
      'k/c.yaml': parameter('always'),
      'k/p.yaml': `${policy('false')}---\n${binding()}`,
    },
    { 'k/kustomization.yaml': 'resources:\n- c.yaml\n' },
  ],
  [
    'a configuration moves out of the examples',
    { 'examples/c.yaml': RESTRICTING },
    { 'examples/c.yaml': null, 'c.yaml': RESTRICTING },
  ],
  [
    "the parameter of a policy that only a chart's output shows is edited",
    {
      'remote.yaml': release('remote', 'ops', {
        chart: { spec: { chart: 'far', sourceRef: { kind: 'HelmRepository', name: 'far' } } },
      }),
      ...chart('guard', {
        template: [
          policy('params.data.open == "always"', { paramKind: { apiVersion: 'v1', kind: 'ConfigMap' } }).replace(
            'paramKind',
            '{{ "param" }}Kind',
          ),
          binding({ paramRef: { name: 'p', namespace: 'ops', parameterNotFoundAction: 'Deny' } }),
        ].join('---\n'),
      }),
      'p.yaml': parameter('always'),
    },
    { 'p.yaml': parameter('never') },
  ],
])('a pod that the change leaves alone is refused when %s', async (_, files, change) => {
  const cwd = repository({ 'a.yaml': deployment(), ...files }, change);
  const options = { cwd, base: 'HEAD~1', fixes: false, unchecked: 'warning' };
  const partial = await scan({ ...options, changedOnly: true });
  expect(newsOf(partial)).toEqual(newsOf(await scan(options)));
  expect(partial.summary.result).toBe('failed');
});

describe("a release of a chart's defaults that only other values files complete", () => {
  const source = { repoURL: 'https://example.com/own.git', path: 'app', helm: { valueFiles: ['values-SITE.yaml'] } };
  const template = object('argoproj.io/v1alpha1', 'Application', { name: 'app' }, { spec: { source } });
  const files = {
    ...chart('root', { values: 'site: ""', template: template.replace('SITE', '{{ .Values.site }}') }),
    'root/values-north.yaml': 'site: north',
    ...chart('app'),
    'app/values-north.yaml': '{}',
  };

  test.each(['root', 'app'])('is unchecked once the values file in %s is gone', async (folder) => {
    const cwd = repository(files, { [`${folder}/values-north.yaml`]: null });
    const options = { cwd, base: 'HEAD~1', fixes: false };
    const partial = await scan({ ...options, changedOnly: true });
    expect(newsOf(partial)).toEqual(newsOf(await scan(options)));
    expect(partial.summary.result).toBe('unchecked');
  });

  test('does not draw the other releases into a change of one', async () => {
    const more = { 'root/values-south.yaml': 'site: south', 'app/values-south.yaml': '{}' };
    const cwd = repository({ ...files, ...more }, { 'app/values-north.yaml': 'hostPID: true' });
    const { units } = await scan({ cwd, base: 'HEAD~1', fixes: false, changedOnly: true });
    expect(units.map(({ id }) => id)).toEqual([expect.stringContaining('north')]);
  });
});
