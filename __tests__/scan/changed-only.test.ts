import { expect, test } from 'vitest';
import { scan } from '../../src/commands/scan.ts';
import { seeded } from '../admission/differential/generate/random.ts';
import { chart, deployment, hostPid, namespace, stream } from '../support/objects.ts';
import { folder, repository } from '../support/repo.ts';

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
};

const object = (apiVersion, kind, metadata, rest) => stream({ apiVersion, kind, metadata, ...rest });
const RBAC = 'rbac.authorization.k8s.io/v1';
const pid = (flag) => `hostPID: ${flag}\n`;

function release(name, home, spec) {
  return object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', { name, namespace: home }, { spec });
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
    const options = { cwd: repository(present(before), change), base: 'HEAD~1', clusters, cache, fixes: false };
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
  expect(seen.savings).toBeGreaterThan(keys.length);
  expect(seen.elsewhere).toBeGreaterThan(3);
}, 300_000);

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
  ['the configuration', { '.podgate.yaml': 'level: restricted' }],
  ['a Dockerfile', { Dockerfile: 'FROM scratch\nUSER root\n' }],
])('a change to %s has everything judged', async (_, change) => {
  const cwd = repository({ 'a.yaml': hostPid(), 'b.yaml': deployment({ name: 'b' }) }, change);
  expect((await scan({ cwd, base: 'HEAD~1', changedOnly: true, fixes: false })).workloads).toHaveLength(2);
});

test.each([
  ['a hexadecimal escape', '"\\x4eamespace"'],
  ['an escaped line break', '"Name\\\n  space"'],
  ['base64', '!!binary TmFtZXNwYWNl'],
])('a Namespace whose kind is hidden by %s still lends its level', async (_, kind) => {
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
