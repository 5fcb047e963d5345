import { describe, expect, it } from 'vitest';
import { audit } from '../../src/commands/audit.ts';
import { formatText } from '../../src/report/text.ts';
import {
  binding,
  deployment,
  hostPid,
  namespace,
  psp,
  quote,
  rulesOf,
  scanFiles,
  stream,
  useRole,
  verdicts,
} from '../support/objects.ts';
import { folder } from '../support/repo.ts';

it.each([
  ['level: baseline\nwavers: []', '.podgate.yaml:2: unknown key "wavers"; the nearest valid one is "waivers"'],
  ['charts:\n  - path: a\n    value: [b]', '.podgate.yaml:3: unknown key "value"; the nearest valid one is "values"'],
  ['waivers:\n  - rule: psa/hostPorts', '.podgate.yaml:2: waivers[0] needs a reason'],
  ['waivers:\n  - { rule: x, reason: z, expires: 2030-02-30 }', '.podgate.yaml:2: 2030-02-30 is not a date'],
  ['waivers:\n  - { rule: x, reason: z, expires: 30.6.2030 }', 'it must be like 2027-06-30'],
  ['level: Restricted', 'it must be one of privileged, baseline, restricted'],
  ['next: 1.30', 'next must be text; put it in quotes'],
  ['cluster: openshfit@4.16', '.podgate.yaml:1: unknown cluster profile "openshfit"; did you mean openshift?'],
  ['version: 2', 'it may need a newer podgate'],
  ['exclude: [\n', '.podgate.yaml:1: invalid YAML'],
  ['state: [gone.yaml]', 'state names gone.yaml, which does not exist'],
  ['cluster: kubernetes@1.21', 'no engine would run'],
])('refuses %j', async (config, message) => {
  await expect(scanFiles({ '.podgate.yaml': config })).rejects.toThrow(message);
});

describe('the cluster', () => {
  const admission =
    'apiVersion: apiserver.config.k8s.io/v1\nkind: AdmissionConfiguration\nplugins:\n  - name: PodSecurity\n';
  const settings =
    'apiVersion: pod-security.admission.config.k8s.io/v1\nkind: PodSecurityConfiguration\ndefaults: { enforce: restricted }\nexemptions: { namespaces: [ops] }\n';
  const workloads = { 'a.yaml': deployment(), 'b.yaml': hostPid({ namespace: 'ops' }) };

  it.each([
    [
      'deployed',
      {
        'c/kustomization.yaml': 'resources: [psa.yaml]',
        'c/psa.yaml': `${admission}    configuration:\n${settings.replace(/^/gm, '      ')}\nmetadata: { name: psa }`,
      },
    ],
    [
      'named, with its settings in a second file',
      {
        '.podgate.yaml': 'admissionConfiguration: c/a.yaml\nexclude: [c]',
        'c/a.yaml': `${admission}    path: /etc/kubernetes/p.yaml`,
        'c/p.yaml': settings,
      },
    ],
    [
      'written in the configuration',
      {
        '.podgate.yaml':
          'podSecurity:\n  defaults: { enforce: restricted }\n  exemptions: { namespaces: [ops] }\nwaivers:\n',
      },
    ],
  ])('takes its defaults and exemptions when %s', async (_, files) => {
    expect(verdicts(await scanFiles({ ...workloads, ...files }))).toEqual([
      'a.yaml web refused',
      'b.yaml web admitted',
    ]);
  });

  it("takes state from files, under the repository's own objects", async () => {
    const ranges = { 'openshift.io/sa.scc.uid-range': '1000660000/10000', 'openshift.io/sa.scc.mcs': 's0:c26,c5' };
    const state = stream({
      apiVersion: 'v1',
      kind: 'List',
      items: [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'x', annotations: ranges } }],
    });
    const files = {
      '.podgate.yaml': 'cluster: openshift@4.16\nstate: [state.yaml]',
      'state.yaml': state,
      'ns.yaml': namespace('x'),
      'a.yaml': deployment({ namespace: 'x', pod: 'securityContext: { runAsUser: 1000660005 }' }),
    };
    expect(verdicts(await scanFiles(files))).toEqual(['a.yaml web admitted']);
    const labelled = {
      '.podgate.yaml': 'state: [state.yaml]',
      'state.yaml': namespace('default', 'privileged'),
      'a.yaml': hostPid(),
    };
    expect(verdicts(await scanFiles(labelled))).toEqual(['a.yaml web admitted']);
    expect(verdicts(await scanFiles({ ...labelled, 'ns.yaml': namespace('default', 'baseline') }))).toEqual([
      'a.yaml web refused',
    ]);
  });

  it('leave out of a long table the workloads that are admitted everywhere', async () => {
    const plain = Array.from({ length: 20 }, (_, index) => deployment({ name: `app-${index}` }));
    const report = await scanFiles(
      { 'all.yaml': stream(...plain, hostPid()) },
      { clusters: ['kubernetes@1.33', 'kubernetes@1.34'] },
    );
    expect(formatText(report)).toMatch(
      /from\nDeployment\/default\/web +refused +refused +all.yaml\nand 20 refused nowhere/,
    );
  });

  it('may be several, each with its paths, shown as a table', async () => {
    const seccomp = deployment({ pod: 'securityContext: { seccompProfile: { type: RuntimeDefault } }' });
    const config =
      'clusters:\n  - { name: old, cluster: openshift@4.10, paths: [old] }\n  - { name: new, cluster: openshift@4.16 }';
    const report = await scanFiles({ '.podgate.yaml': config, 'shared.yaml': seccomp });
    expect(formatText(report)).toMatch(
      /workload +old +new +from\nDeployment\/my-project\/web +refused +admitted +shared.yaml/,
    );
    const split = await scanFiles({
      '.podgate.yaml': config.replace('4.16 }', '4.16, paths: [new] }'),
      'old/a.yaml': deployment(),
      'new/a.yaml': seccomp,
    });
    expect(split.workloads.map(({ cluster, unit }) => `${cluster} ${unit}`)).toEqual([
      'old old/a.yaml',
      'new new/a.yaml',
    ]);
  });

  it('refuses a bad label, and warns that PSP is gone', async () => {
    const files = { 'ns.yaml': namespace('default', 'Restricted'), 'a.yaml': deployment(), 'psp.yaml': psp('p') };
    const report = await scanFiles(files);
    expect(report.findings.map((one) => `${one.rule} ${quote(files, one)}`)).toEqual([
      'kube/invalid ns.yaml: pod-security.kubernetes.io/enforce: Restricted',
      'psp/removed psp.yaml: kind: PodSecurityPolicy',
    ]);
    expect(verdicts(report)).toEqual(['a.yaml web refused']);
  });

  it('reports a malformed binding at its line, which then grants nothing', async () => {
    const files = {
      'p.yaml': stream(psp('p'), useRole('r', 'p')),
      'b.yaml': binding('r').replace('kind: ServiceAccount', 'kind: serviceaccount'),
      'a.yaml': deployment(),
    };
    const report = await scanFiles(files, { clusters: ['kubernetes@1.22'] });
    expect(rulesOf(report)).toEqual(['psp/unauthorized', 'kube/invalid']);
    expect(quote(files, report.findings[1])).toBe('b.yaml: - kind: serviceaccount');
  });
});

describe('hints', () => {
  it.each([
    [{ pod: 'hostnetwork: true' }, 'it is spelt hostNetwork'],
    [{ pod: 'securityContext: { hostNetwork: true }' }, "belongs in the pod's spec"],
    [{ pod: 'securityContext: { privileged: true }' }, "belongs in a container's securityContext"],
    [{ pod: 'runAsUser: 5' }, "belongs in the pod's securityContext"],
    [{ container: 'securityContext: { fsGroup: 1 }' }, "belongs in the pod's securityContext"],
    [{ container: 'securityContext: { allowPrivilegedEscalation: false }' }, 'did you mean allowPrivilegeEscalation'],
    [{ container: 'securityContext: { drop: [ALL] }' }, 'belongs in securityContext.capabilities'],
    [
      { pod: 'securityContext: { runAsNonRoot: true }', container: 'securityContext: { runAsUser: 0 }' },
      'never starts',
    ],
  ])('explain %j', async (options, text) => {
    const report = await scanFiles({ 'a.yaml': deployment(options) });
    expect(report.findings).toMatchObject([{ severity: 'warning', message: expect.stringContaining(text) }]);
    expect(report.summary.result).toBe('passed');
  });

  it('catch a misspelt label key, and leave other keys alone', async () => {
    const labels = {
      'pod-security.kubernetes.io/enforced': 'privileged',
      'podsecurity.k8s.io/warn': 'baseline',
      'pod-security.kubernetes.io/exempt': 'x',
      'example.com/audit': 'x',
    };
    const { findings } = await scanFiles({ 'ns.yaml': namespace('x', undefined, labels) });
    expect(findings.map(({ message }) => message.replace(/.*did you mean /, ''))).toEqual([
      'pod-security.kubernetes.io/enforce?',
      'pod-security.kubernetes.io/warn?',
    ]);
  });
});

it('audits how far namespaces could go, waivers near expiry, and the next version', async () => {
  const config =
    'cluster: kubernetes@1.24\nengines: [psp]\nnext: "1.25"\nwaivers:\n  - { rule: "psp/*", reason: Soon., expires: 2030-01-11 }\n  - { rule: "scc/*", reason: Later., expires: 2031-01-01 }';
  const cwd = folder({
    '.podgate.yaml': config,
    'p.yaml': stream(psp('p', { hostPID: true }), useRole('r', 'p'), binding('r'), binding('r', 'shop')),
    'a.yaml': stream(hostPid(), deployment({ namespace: 'shop' })),
  });
  const report = await audit({ cwd, now: new Date('2030-01-01') });
  expect(report.audit).toMatchObject({
    namespaces: [
      { name: 'default', strictest: 'privileged', blockedBy: { workloads: ['Deployment/default/web'] } },
      { name: 'shop', enforced: 'privileged', strictest: 'baseline' },
    ],
    waivers: [{ line: 5, daysLeft: 10 }],
    upgrades: [{ next: 'kubernetes@1.25', refused: [{ namespace: 'default', rules: ['psa/hostNamespaces'] }] }],
  });
  expect(formatText(report)).toContain('Upgrading kubernetes@1.24 to kubernetes@1.25 would refuse 1 more workload');
});
