import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { scan } from '../../src/commands/scan.ts';
import { chart, deployment, hostPid, namespace, psp, scanFiles, stream, verdicts } from '../support/objects.ts';
import { commit, repository } from '../support/repo.ts';

const CONFIG = '.podgate.yaml';
const told = ({ findings }) =>
  findings.map(({ status, severity, rule, file }) => `${status} ${severity} ${rule} ${file}`);
const change = (base, head, options = {}) =>
  scan({ cwd: repository(base, head), base: 'HEAD~1', fixes: false, ...options });
const route = (name, inNamespace) =>
  `apiVersion: route.openshift.io/v1\nkind: Route\nmetadata: { name: ${name}, namespace: ${inNamespace} }\n`;

describe('an inferred platform', () => {
  const shop = { 'shop/web.yaml': deployment({ namespace: 'shop' }) };

  it.each([
    ['kubernetes', { 'legacy/route.yaml': route('web', 'wiki') }],
    ['kubernetes', { 'legacy/all.yaml': stream(route('wiki', 'wiki'), deployment({ namespace: 'wiki' })) }],
    ['openshift', { 'routes/web.yaml': route('front', 'shop') }],
    ['openshift', { 'cluster/oauth.yaml': 'apiVersion: config.openshift.io/v1\nkind: OAuth\n' }],
  ])('is %s beside %j', async (profile, files) => {
    expect((await scanFiles({ ...shop, ...files })).clusters[0].profile.split('@')[0]).toBe(profile);
  });

  it.each([
    ['openshift', { ...shop, 'shop/route.yaml': route('web', 'shop'), 'ns.yaml': namespace('shop', 'restricted') }],
    [
      'talos',
      {
        'talos/talconfig.yaml': 'talosVersion: v1.9.0\n',
        'a.yaml': stream(namespace('kube-system', 'baseline'), hostPid({ namespace: 'kube-system' })),
      },
    ],
  ])('overrules a label only once %s is named', async (cluster, files) => {
    const inferred = await scanFiles(files);
    expect(inferred.clusters[0].profile).toContain(cluster);
    expect(inferred.workloads.map(({ admitted }) => admitted)).toEqual([false]);
    expect((await scanFiles(files, { clusters: [cluster] })).workloads[0].admitted).toBe(true);
  });
});

describe('an AdmissionConfiguration that nothing deploys', () => {
  const config = (level) =>
    `apiVersion: pod-security.admission.config.k8s.io/v1\nkind: PodSecurityConfiguration\ndefaults: { enforce: ${level} }\nexemptions: { namespaces: [ops] }\n`;
  const pods = {
    'a.yaml': deployment(),
    'b.yaml': hostPid({ namespace: 'ops' }),
    'c.yaml': deployment({ namespace: 'ops' }),
  };

  it.each([
    ['test/e2e/psa.yaml', 'restricted', 'admitted'],
    ['psa.yaml', 'privileged', 'admitted'],
    ['psa.yaml', 'restricted', 'refused'],
  ])('in %s at %s exempts nothing', async (file, level, plain) => {
    expect(verdicts(await scanFiles({ ...pods, [file]: config(level) }))).toEqual([
      `a.yaml web ${plain}`,
      'b.yaml web refused',
      'c.yaml web admitted',
    ]);
  });
});

it('takes a shipped policy away only where the state lists its kind in full', async () => {
  const scc = 'apiVersion: security.openshift.io/v1\nkind: SecurityContextConstraints\nmetadata: { name: own }\n';
  const admitted = async (cluster, state) =>
    (await scanFiles({ 'a.yaml': deployment(), 's.yaml': state, [CONFIG]: `cluster: ${cluster}\nstate: [s.yaml]` }))
      .workloads[0].admitted;
  expect(await admitted('eks@1.24', namespace('shop'))).toBe(true);
  expect(await admitted('eks@1.24', psp('other'))).toBe(false);
  expect(await admitted('openshift@4.18', scc)).toBe(true);
  expect(await admitted('openshift@4.18', `# Written by podgate snapshot.\n---\n${scc}`)).toBe(false);
});

describe('a change of the settings', () => {
  const asUser = { 'web.yaml': deployment({ pod: 'securityContext: { runAsUser: 1000 }' }) };

  it.each([
    ['level: baseline', 'level: restricted', 'psa/runAsNonRoot'],
    ['cluster: k3s', 'cluster: openshift', 'scc/runAsUser'],
    ['clusters: [{ name: a }]', 'clusters: [{ name: a, cluster: openshift }]', 'scc/runAsUser'],
    ['clusters: [{ name: a }]', 'clusters: [{ name: a }, { name: b, level: restricted }]', 'psa/runAsNonRoot'],
    ['{}', 'podSecurity: { defaults: { enforce: restricted } }', 'psa/runAsNonRoot'],
  ])('from %s to %s brings %s', async (before, after, rule) => {
    const report = await change({ ...asUser, [CONFIG]: before }, { [CONFIG]: after });
    expect(told(report)).toContain(`new error ${rule} web.yaml`);
  });

  const waiver = (more) => `waivers: [{ rule: psa/hostNamespaces, ${more} }]`;

  it.each([
    ['exclude: [web.yaml]', '{}', 'new'],
    [waiver('reason: a'), '{}', 'new'],
    [waiver('reason: a'), waiver('reason: b, path: web.yaml'), 'waived'],
    [waiver('reason: a, expires: 2020-01-01'), '{}', 'existing'],
  ])('from %s to %s leaves an old fault %s', async (before, after, status) => {
    const report = await change({ 'web.yaml': hostPid(), [CONFIG]: before }, { [CONFIG]: after });
    expect(told(report)).toContain(`${status} error psa/hostNamespaces web.yaml`);
  });

  it('keeps an old fault old, and tells it once', async () => {
    const report = await change(
      { 'web.yaml': hostPid(), [CONFIG]: 'cluster: "1.33"' },
      { [CONFIG]: 'cluster: "1.34"' },
    );
    expect(told(report).filter((one) => one.includes('psa/'))).toEqual(['existing error psa/hostNamespaces web.yaml']);
  });

  it('is green where it only adopts podgate, on the cluster that it names', async () => {
    const report = await change(
      { ...chart('app'), 'prod.yaml': 'hostPID: true' },
      {
        [CONFIG]: 'cluster: talos@1.33\nfailOn: warning\nstate: [s.yaml]\ncharts: [{ path: app, values: [prod.yaml] }]',
        's.yaml': namespace('default', 'restricted'),
        '.github/workflows/podgate.yml': 'on: pull_request',
      },
    );
    expect(report.clusters.map(({ name }) => name)).toEqual(['talos@1.33']);
    expect(told(report)).toContain('existing error psa/hostNamespaces prod.yaml');
    expect(report.summary.result).toBe('passed');
  });

  it('cannot excuse a new fault by a first configuration', async () => {
    const report = await change({ 'web.yaml': deployment() }, { 'web.yaml': hostPid(), [CONFIG]: 'cluster: k3s' });
    expect(told(report)).toContain('new error psa/hostNamespaces web.yaml');
  });
});

describe('a base under an overlay that loosens its namespace', () => {
  const patch = (text) => `  - patch: |\n${text.replace(/^/gm, '      ')}\n`;
  const overlay = (...more) =>
    `resources: [../prod]\npatches:\n${[namespace('shop', 'privileged'), ...more].map(patch).join('')}`;
  const files = (web, ...more) => ({
    'prod/kustomization.yaml': 'resources: [all.yaml]',
    'prod/all.yaml': stream(namespace('shop', 'baseline'), web),
    'debug/kustomization.yaml': overlay(...more),
  });
  const refused = files(hostPid({ namespace: 'shop' }));

  it('gets a warning, and is no workload', async () => {
    const report = await scanFiles(refused);
    expect(told(report)).toEqual(['new warning psa/hostNamespaces prod/all.yaml']);
    expect(verdicts(report)).toEqual(['debug web admitted']);
  });

  it('is refused once kustomizations names it', async () => {
    const report = await scanFiles({ ...refused, [CONFIG]: 'kustomizations: [prod]' });
    expect(told(report)).toEqual(['new error psa/hostNamespaces prod/all.yaml']);
    await expect(scanFiles({ ...refused, [CONFIG]: 'kustomizations: [prd]' })).rejects.toThrow('names prd');
  });

  it("is not blamed for the overlay's own additions", async () => {
    const report = await scanFiles(files(deployment({ namespace: 'shop' }), hostPid({ namespace: 'shop' })));
    expect(told(report)).toEqual([]);
  });
});

describe('what cannot be rendered', () => {
  const web = (path) => chart(path, { values: 'hostPID: true' });
  const needing = (dependencies) =>
    chart('stack', {
      metadata: `dependencies: [${dependencies}, { name: db, version: 1.0.0, repository: "https://charts.example.com" }]`,
    });
  const application = (path, values) =>
    `apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: { name: root }\nspec:\n  destination: { namespace: shop }\n  source: { repoURL: "https://git.example.com/own.git", path: ${path}, helm: { values: "${values}" } }\n`;
  const failing = '{{ if .Values.broken }}{{ fail "no" }}{{ end }}';

  it.each([
    [
      'a chart beside it',
      { ...web('web'), ...needing('{ name: web, version: 1.0.0, repository: "file://../web" }') },
      'web',
    ],
    ['a subchart', { ...web('stack/charts/web'), ...needing('{ name: web, version: 1.0.0 }') }, 'stack/charts/web'],
    [
      'the chart that yields it',
      { ...web('boot'), 'boot/templates/root.yaml': failing + application('boot', 'broken: true') },
      'boot',
    ],
  ])('does not hide %s', async (_, files, unit) => {
    const report = await scanFiles(files);
    expect(verdicts(report)).toEqual([`${unit} web refused`]);
    expect(report.unchecked).toHaveLength(1);
  });
});

it('keeps the findings of a renamed PATH', async () => {
  const base = { 'old/web.yaml': hostPid(), 'other/api.yaml': hostPid({ name: 'api' }) };
  const head = { 'old/web.yaml': null, 'new/web.yaml': hostPid(), 'new/api.yaml': hostPid({ name: 'api' }) };
  expect(told(await change(base, head, { paths: ['new'] }))).toEqual([
    'new error psa/hostNamespaces new/api.yaml',
    'existing error psa/hostNamespaces new/web.yaml',
  ]);
});

it.each([
  ['warning', {}],
  ['error', { [CONFIG]: 'level: baseline' }],
  ['error', { 'ns.yaml': namespace('kube-system', 'baseline') }],
])('gives kube-system a(n) %s under %j', async (severity, files) => {
  const report = await scanFiles({ 'a.yaml': hostPid({ namespace: 'kube-system' }), ...files });
  expect(told(report)).toEqual([`new ${severity} psa/hostNamespaces a.yaml`]);
  expect(report.workloads[0].admitted).toBe(severity === 'warning');
});

it('tells of a committed render only what its chart does not', async () => {
  const cwd = repository({ ...chart('app', { values: 'hostPID: true' }) });
  const rendered = execFileSync('helm', ['template', 'app', 'app'], { cwd, encoding: 'utf8' });
  const errors = async (options) => told(await scan({ cwd, fixes: false, ...options }));
  commit(cwd, { 'out/app.yaml': rendered });
  expect(await errors()).toEqual(['new error psa/hostNamespaces app/values.yaml']);
  expect(await errors({ base: 'HEAD~1' })).toContain('new error psa/hostNamespaces out/app.yaml');
  commit(cwd, { 'app/values.yaml': 'hostPID: false' });
  expect(await errors()).toEqual(['new error psa/hostNamespaces out/app.yaml']);
});

it.each(['baseline', 'restricted'])('says that nothing is enforced once the label %s is deleted', async (level) => {
  const { findings } = await change({ 'ns.yaml': namespace('shop', level) }, { 'ns.yaml': namespace('shop') });
  expect(findings.map(({ message }) => message)).toEqual([expect.stringContaining('enforces nothing')]);
});

it.each(['securityContext: { runAsUser: {{ .Values.runAsUser }} }', 'runAsUser: {{ .Values.runAsUser }}'])(
  'names the custom resource that a changed line is printed into, as %s',
  async (field) => {
    const template = `apiVersion: db.example.com/v1\nkind: Ledger\nmetadata: { name: books }\nspec:\n  ${field}\n`;
    const { findings } = await change(chart('app', { template, values: 'runAsUser: 5' }), {
      'app/values.yaml': 'runAsUser: 6',
    });
    expect(findings.map(({ message }) => message)).toEqual([expect.stringContaining('printed into Ledger "books"')]);
  },
);
