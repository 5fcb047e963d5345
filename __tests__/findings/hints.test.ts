import { describe, expect, it } from 'vitest';
import { scan } from '../../src/commands/scan.ts';
import { application, scanned } from '../sources/gitops/support.ts';
import { binding, chart, deployment, hostPid, quote, rulesOf, scanFiles, stream } from '../support/objects.ts';
import { repository } from '../support/repo.ts';

describe('hint/unjudged-change', () => {
  const sidecar =
    '        {{- if .Values.debug }}\n        - name: debug\n          image: debug\n          securityContext:\n';
  const template = (line) =>
    `${deployment({ pod: 'hostPID: {{ .Values.hostPID }}' })}${sidecar}            ${line}\n        {{- end }}\n`;
  const BASE = {
    ...chart('app', { template: template('runAsGroup: 5') }),
    'old/values.yaml': 'hostNetwork: true\n',
    '.podgate.yaml': 'level: privileged\n',
  };
  const hints = async (change) => {
    const { findings } = await scan({ cwd: repository(BASE, change), base: 'HEAD~1', fixes: false });
    return findings
      .filter(({ rule }) => rule === 'hint/unjudged-change')
      .map((one) => `${quote(change, one)}; ${one.message}`);
  };

  it.each([
    [{ 'site/values.yaml': 'securityContext:\n  privileged: true\n' }, /privileged: true;.*under charts/],
    [{ 'site/values.yaml': 'securityContext:\n  capabilities:\n    add:\n      - SYS_ADMIN\n' }, /- SYS_ADMIN;/],
    [{ 'lib/web.libsonnet': '{ spec+: { hostPID: true } }\n' }, /--generator/],
    [{ 'main.tf': 'resource "kubernetes_pod" "a" {\n  host_network = true\n}\n' }, /host_network/],
    [{ 'app/templates/app.yaml': template('privileged: true') }, /switched off or overridden/],
  ])('points at %j', async (change, text) => {
    expect(await hints(change)).toEqual([expect.stringMatching(text)]);
  });

  it.each([
    ['a line that reaches a pod', { 'app/values.yaml': 'hostPID: true\n' }],
    ['a comment', { 'old/values.yaml': 'hostNetwork: true # as before\n# hostPID: true\n' }],
    ['a renamed file', { 'old/values.yaml': null, 'new/values.yaml': 'hostNetwork: true\n' }],
    ['Compose', { 'stack.yml': 'services:\n  db:\n    privileged: true\n' }],
    ['a workflow', { '.github/workflows/a.yml': 'env:\n  hostNetwork: true\n' }],
    ['a policy', { 'p.yaml': 'apiVersion: kyverno.io/v1\nkind: ClusterPolicy\nspec:\n  hostPID: false\n' }],
    ['a chart test', { 'app/tests/a_test.yaml': 'suite: a\nset:\n  hostPID: true\n' }],
    ["kind's port mappings", { 'kind.yaml': 'nodes:\n  - extraPortMappings:\n      - hostPort: 80\n' }],
  ])('is quiet on %s', async (_, change) => {
    expect(await hints(change)).toEqual([]);
  });
});

describe('beside a kustomization that does not list it', () => {
  const files = { 'apps/kustomization.yaml': 'resources: [web.yaml]', 'apps/web.yaml': deployment() };
  const severities = async (more) =>
    (await scanned({ ...files, ...more })).report.findings.map(({ severity }) => severity);
  const deployer = application('apps', { path: 'apps' });

  it('a manifest only gets warnings, if a release deploys the folder', async () => {
    const parked = { 'apps/debug.yaml': hostPid({ name: 'debug' }) };
    expect(await severities({ ...parked, 'app.yaml': deployer })).toEqual(['warning']);
    expect(await severities(parked)).toEqual(['error']);
  });

  it('the root Application still counts', async () => {
    expect(await severities({ 'apps/root.yaml': deployer, 'apps/web.yaml': hostPid() })).toEqual(['error']);
  });

  it('a grant that the pod needs gets a warning', async () => {
    const grant = { 'apps/grant.yaml': binding('system:openshift:scc:anyuid', 'my-project') };
    const root = { 'apps/web.yaml': deployment({ pod: 'securityContext: { runAsUser: 0 }' }) };
    const rules = async (more) =>
      rulesOf(await scanFiles({ ...files, ...grant, ...more }, { clusters: ['openshift@4.16'] }));
    expect(await rules(root)).toContain('hint/unlisted-grant');
    expect(await rules({})).not.toContain('hint/unlisted-grant');
  });
});

it.each([
  [
    'a container',
    deployment({
      name: 'label',
      container: 'command: [sh, -c, "kubectl label --overwrite ns $NS pod-security.kubernetes.io/enforce=baseline"]',
    }),
  ],
  [
    'a ConfigMap',
    'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: s }\ndata:\n  run.sh: |\n    kubectl label namespace default \\\n      pod-security.kubernetes.io/enforce=baseline\n',
  ],
])('warns of a pod that the namespace refuses once %s has labelled it', async (_, labeller) => {
  const { findings } = await scanFiles({ 'all.yaml': stream(hostPid(), labeller) }, { clusters: ['eks'] });
  expect(findings).toMatchObject([
    {
      rule: 'psa/hostNamespaces',
      severity: 'warning',
      related: [{ note: expect.stringContaining('labels namespace') }],
    },
  ]);
});
