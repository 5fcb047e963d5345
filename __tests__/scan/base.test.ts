import { describe, expect, it } from 'vitest';
import { scan } from '../../src/commands/scan.ts';
import {
  binding,
  chart,
  deployment,
  hostPid,
  namespace,
  psp,
  quote,
  scanFiles,
  stream,
  useRole,
} from '../support/objects.ts';
import { repository, write } from '../support/repo.ts';

async function change(before, after, options = {}) {
  const report = await scan({ cwd: repository(before, after), base: 'HEAD~1', fixes: false, ...options });
  const files = { ...before, ...Object.fromEntries(Object.entries(after).filter(([, text]) => text !== null)) };
  const loosened = report.findings.filter(({ rule }) => rule === 'policy/loosened');
  const changed = report.findings.flatMap(({ related }) => related.filter((one) => one.changed));
  return {
    ...report,
    ...report.summary,
    loosened: loosened.map((one) => quote(files, one)),
    changed: changed.map((one) => quote(files, one)),
  };
}

const OLD = { clusters: ['kubernetes@1.24'], engines: ['psp'] };
const GRANTED = {
  'psp.yaml': psp('pid', { hostPID: true }),
  'role.yaml': useRole('pid', 'pid'),
  'binding.yaml': binding('pid'),
  'web.yaml': hostPid(),
};

describe('only what the change breaks', () => {
  it('counts new, existing and fixed', async () => {
    const result = await change(
      { 'a.yaml': hostPid({ name: 'a' }), 'b.yaml': hostPid({ name: 'b' }) },
      { 'b.yaml': deployment({ name: 'b' }), 'c.yaml': hostPid({ name: 'c' }) },
    );
    expect(result).toMatchObject({ result: 'failed', errors: 1, existing: 1, fixed: 1 });
  });

  it('finds nothing new in a moved file or reordered containers', async () => {
    const privileged = '        - { name: b, image: i, securityContext: { privileged: true } }\n';
    const moved = deployment().replace('        - name: app', `${privileged}        - name: app`);
    expect(
      await change({ 'a.yaml': deployment() + privileged }, { 'a.yaml': null, 'apps/b.yaml': moved }),
    ).toMatchObject({ result: 'passed', existing: 1, fixed: 0 });
  });

  it('counts a second overlay with the same fault as one new finding', async () => {
    const before = {
      'base/web.yaml': hostPid(),
      'base/kustomization.yaml': 'resources: [web.yaml]',
      'z/kustomization.yaml': 'resources: [../base]',
    };
    const { findings } = await change(before, { 'a/kustomization.yaml': 'resources: [../base]' });
    expect(findings.map(({ unit, status }) => `${unit} ${status}`)).toEqual(['a new', 'z existing']);
  });

  it('fails when a warning becomes a refusal, and points at the label', async () => {
    const before = {
      'web.yaml': hostPid(),
      'ns.yaml': namespace('default', 'privileged', { 'pod-security.kubernetes.io/warn': 'baseline' }),
    };
    const result = await change(before, { 'ns.yaml': namespace('default', 'baseline') });
    expect(result).toMatchObject({
      result: 'failed',
      changed: ['ns.yaml: pod-security.kubernetes.io/enforce: baseline'],
    });
  });

  it.each([
    ['a deleted binding', { 'binding.yaml': null }, 'binding.yaml: name: default-pid'],
    ['an edited role', { 'role.yaml': useRole('pid', 'other') }, 'role.yaml: rules:'],
    ['a tightened policy', { 'psp.yaml': psp('pid', { hostPID: false }) }, 'psp.yaml: hostPID: false'],
  ])('points an untouched workload at %s', async (_, after, line) => {
    expect(await change(GRANTED, after, OLD)).toMatchObject({ result: 'failed', changed: [line] });
  });

  it('keeps PSP on when the change deletes the last policy', async () => {
    const { findings } = await change(GRANTED, { 'psp.yaml': null }, { clusters: ['kubernetes@1.22'] });
    expect(findings).toMatchObject([{ rule: 'psp/unauthorized', status: 'new' }]);
  });

  it('tolerates a unit that was unchecked, until it is touched', async () => {
    const before = chart('app', {
      metadata: 'dependencies: [{ name: db, version: 1.0.0, repository: "https://charts.example.com" }]',
    });
    expect((await change(before, { 'web.yaml': deployment() })).result).toBe('passed');
    expect((await change(before, { 'app/values.yaml': 'hostPID: true' })).result).toBe('unchecked');
    expect((await change(before, { 'app/templates/new.yaml': hostPid() })).result).toBe('unchecked');
  });

  it('does not call a finding fixed because its unit broke', async () => {
    expect(await change({ 'a.yaml': hostPid() }, { 'a.yaml': `${hostPid()}  x: [\n` })).toMatchObject({
      result: 'unchecked',
      fixed: 0,
    });
  });

  it('nor because its field is now refused by another rule', async () => {
    const web = `${deployment()}      volumes: [{ name: host, hostPath: { path: / } }]\n`;
    const before = { 'web.yaml': web, 'ns.yaml': namespace('default', 'baseline') };
    const { findings, fixed } = await change(before, { 'ns.yaml': namespace('default', 'restricted') });
    expect(findings).toContainEqual(expect.objectContaining({ rule: 'psa/restrictedVolumes', status: 'new' }));
    expect(fixed).toBe(0);
  });

  it('compares the working copy, untracked files too', async () => {
    const cwd = repository({ 'a.yaml': hostPid({ name: 'a' }) });
    write(cwd, { 'b.yaml': hostPid({ name: 'b' }) });
    expect((await scan({ cwd, base: 'HEAD' })).summary).toMatchObject({ errors: 1, existing: 1 });
    await expect(scan({ cwd, base: '--output=x' })).rejects.toThrow(/is not a commit/);
  });
});

describe('a change cannot excuse itself', () => {
  it.each([
    ['waivers:\n  - { rule: "psa/*", reason: Soon. }', '- { rule: "psa/*", reason: Soon. }'],
    ['exclude:\n  - web.yaml', '- web.yaml'],
    ['level: privileged', 'level: privileged'],
    ['failOn: never', 'failOn: never'],
    ['cluster: eks@1.34', 'cluster: eks@1.34'],
    [
      'podSecurity: { exemptions: { namespaces: [default] } }',
      'podSecurity: { exemptions: { namespaces: [default] } }',
    ],
  ])('with %s', async (config, line) => {
    const [before, after] = [{ 'web.yaml': deployment() }, { 'web.yaml': hostPid(), '.podgate.yaml': config }];
    expect(await change(before, after)).toMatchObject({ result: 'failed', loosened: [`.podgate.yaml: ${line}`] });
    expect((await change(before, after, { policyFrom: 'head' })).result).toBe('passed');
  });

  it.each(['state: [web.yaml]', 'workloads: [{ group: apps, kind: Deployment, template: decoy }]'])(
    'nor hide a workload with %s',
    async (config) => {
      const { findings } = await change({}, { 'web.yaml': hostPid(), '.podgate.yaml': config });
      const refusals = findings.filter(({ rule }) => rule !== 'policy/loosened');
      expect(refusals).toMatchObject([{ rule: 'psa/hostNamespaces', status: 'new' }]);
    },
  );

  it('nor is it blocked by a broken configuration that it mends', async () => {
    expect(await change({ '.podgate.yaml': 'levle: baseline' }, { '.podgate.yaml': '' })).toMatchObject({
      result: 'passed',
      notes: [expect.stringContaining('levle')],
    });
  });
});

describe('policy/loosened', () => {
  const pinned = namespace('default', 'baseline', { 'pod-security.kubernetes.io/enforce-version': 'v1.20' });
  const configured = {
    ...chart('app'),
    'pid.yaml': 'hostPID: true',
    '.podgate.yaml': 'charts:\n  - { path: app, values: [pid.yaml] }',
  };
  const withState = {
    'web.yaml': hostPid(),
    '.podgate.yaml': 'state: [state.yaml]',
    'state.yaml': namespace('default', 'baseline'),
  };
  const admission = (exempt) =>
    `apiVersion: pod-security.admission.config.k8s.io/v1\nkind: PodSecurityConfiguration\ndefaults: { enforce: baseline }\nexemptions: { namespaces: [${exempt}] }`;

  it.each([
    [
      'a new privileged Namespace',
      {},
      { 'ns.yaml': namespace('x', 'privileged') },
      {},
      ['ns.yaml: pod-security.kubernetes.io/enforce: privileged'],
    ],
    [
      'an older policy version',
      { 'ns.yaml': namespace('default', 'baseline') },
      { 'ns.yaml': pinned },
      {},
      ['ns.yaml: pod-security.kubernetes.io/enforce-version: v1.20'],
    ],
    [
      'a deleted Namespace',
      { 'ns.yaml': namespace('x', 'restricted'), 'web.yaml': deployment({ namespace: 'x' }) },
      { 'ns.yaml': null },
      {},
      ['web.yaml: namespace: x'],
    ],
    [
      'an edited snapshot',
      withState,
      { 'state.yaml': namespace('default', 'privileged') },
      {},
      ['state.yaml: pod-security.kubernetes.io/enforce: privileged'],
    ],
    [
      'a new exemption',
      { '.podgate.yaml': 'admissionConfiguration: psa.yaml', 'psa.yaml': admission('') },
      { 'psa.yaml': admission('x') },
      {},
      ['psa.yaml: exemptions: { namespaces: [x] }'],
    ],
    [
      'a dropped values file',
      configured,
      { '.podgate.yaml': 'charts:\n  - { path: app }' },
      {},
      ['.podgate.yaml: - { path: app }'],
    ],
    [
      'a widened PSP',
      GRANTED,
      { 'psp.yaml': psp('pid', { hostPID: true, privileged: true }) },
      OLD,
      ['psp.yaml: privileged: true'],
    ],
    [
      'a new grant',
      GRANTED,
      { 'more.yaml': binding('pid', 'default', 'ci') },
      OLD,
      ['more.yaml: - kind: ServiceAccount'],
    ],
    [
      'an SCC grant',
      {},
      { 'b.yaml': binding('system:openshift:scc:anyuid', 'x') },
      { clusters: ['openshift@4.16'] },
      ['b.yaml: - kind: ServiceAccount'],
    ],
    ['nothing for a tightened label', { 'ns.yaml': pinned }, { 'ns.yaml': namespace('default', 'restricted') }, {}, []],
    [
      'nothing for moved policies',
      GRANTED,
      { 'psp.yaml': null, 'binding.yaml': null, 'all.yaml': stream(GRANTED['psp.yaml'], GRANTED['binding.yaml']) },
      OLD,
      [],
    ],
    [
      'nothing for a values file that fixes',
      configured,
      { 'off.yaml': 'hostPID: false', '.podgate.yaml': 'charts:\n  - { path: app, values: [pid.yaml, off.yaml] }' },
      {},
      [],
    ],
  ])('shows %s', async (_, before, after, options, loosened) => {
    expect(await change(before, after, options)).toMatchObject({ result: 'passed', loosened });
  });

  describe('an edit of charts', () => {
    const entry = (rest) => ({ '.podgate.yaml': `charts:\n  - { path: app, ${rest} }` });
    const clean = { ...configured, 'pid.yaml': 'hostPID: false', 'ns.yaml': namespace('ops', 'privileged') };
    const broken = { ...clean, 'pid.yaml': 'hostPID: true' };

    it.each([
      ['moves a new fault to a lenient namespace', clean, broken, 'namespace: ops, values: [pid.yaml]'],
      ['drops the file that brings a new fault', clean, broken, 'release: app'],
      ['moves an old fault to a lenient namespace', broken, {}, 'namespace: ops, values: [pid.yaml]'],
      ['drops and deletes a values file', broken, { 'pid.yaml': null }, 'release: app'],
    ])('is shown, and fixes nothing, when it %s', async (_, before, after, rest) => {
      expect(await change(before, { ...after, ...entry(rest) })).toMatchObject({
        fixed: 0,
        loosened: [`.podgate.yaml: - { path: app, ${rest} }`],
      });
    });

    it('is quiet when the fault is fixed in the same change', async () => {
      const after = { ...clean, ...entry('release: other, values: [pid.yaml]') };
      expect(await change(broken, after)).toMatchObject({ fixed: 1, loosened: [] });
    });

    it('is quiet when the fault stays in sight under a new name', async () => {
      const { findings, loosened } = await change(broken, entry('namespace: shop, values: [pid.yaml]'));
      expect([findings.length, loosened]).toEqual([1, []]);
    });

    it('is quiet when the chart is deleted with its entry', async () => {
      const gone = Object.fromEntries(Object.keys(configured).map((file) => [file, null]));
      expect(await change(broken, gone)).toMatchObject({ result: 'passed', fixed: 1, loosened: [] });
    });

    it('is shown when it ends a refused variant', async () => {
      const before = { ...chart('app'), 'app/values-prod.yaml': 'hostPID: true', '.podgate.yaml': '{}' };
      expect((await change(before, entry('values: []'))).loosened).toHaveLength(1);
    });
  });

  it('can be made to fail, and cannot be waived', async () => {
    const before = { '.podgate.yaml': 'loosened: error\nwaivers: [{ rule: "*", reason: All. }]' };
    expect((await change(before, { 'ns.yaml': namespace('x', 'privileged') })).result).toBe('failed');
  });
});

describe('waivers', () => {
  const run = async (waiver, options = {}) => {
    const report = await scanFiles(
      { 'ops/web.yaml': hostPid({ namespace: 'ops' }), '.podgate.yaml': `waivers: [{ ${waiver}, reason: Needed. }]` },
      { now: new Date('2030-06-30T23:00:00Z'), ...options },
    );
    return [report.summary.result, ...report.findings.map(({ rule, status }) => `${rule} ${status}`)];
  };

  it.each([
    'rule: psa/hostNamespaces',
    'rule: "psa/*", workload: "*/ops/*"',
    'path: ops',
    'path: "**/web.yaml"',
    'rule: "*", expires: 2030-06-30',
  ])('apply by %s', async (waiver) => {
    expect(await run(waiver)).toEqual(['passed', 'psa/hostNamespaces waived']);
  });

  it('are reported when expired or unused', async () => {
    expect(await run('rule: "*", expires: 2030-06-29')).toEqual([
      'failed',
      'psa/hostNamespaces new',
      'waiver/expired new',
    ]);
    expect(await run('workload: Deployment/shop/web')).toEqual([
      'failed',
      'psa/hostNamespaces new',
      'waiver/unused new',
    ]);
    expect(await run('workload: Deployment/shop/web', { paths: ['ops'] })).toEqual([
      'failed',
      'psa/hostNamespaces new',
    ]);
  });
});
