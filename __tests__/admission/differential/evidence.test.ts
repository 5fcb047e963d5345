import { expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { PSA_SERVER, PSP_SERVER } from '../../../scripts/tools/catalog.mjs';
import { explainPaste } from '../../../src/explain/paste.ts';
import { binding, deployment, hostPid, namespace, psp, scanFiles, useRole } from '../../support/objects.ts';
import { has } from '../../support/programs.ts';
import { folder } from '../../support/repo.ts';
import { snapshotOf } from './running.ts';
import { until } from './server/client.ts';
import { startControlPlane } from './server/control-plane.ts';
import { byDryRun, outcomeOf } from './server/observe.ts';

async function started(version, options, skip) {
  skip(!has(`kube-apiserver-${version}`) || !has('etcd'));
  const plane = await startControlPlane(version, options);
  onTestFinished(plane.stop);
  return plane;
}

it('a snapshot without the shipped PSP gives the verdicts of its server', async ({ skip }) => {
  const plane = await started(PSP_SERVER, { psp: true }, skip);
  const grant = parse(binding('use-plain'));
  grant.roleRef.apiGroup = 'rbac.authorization.k8s.io';
  await plane.api.mustCreate(
    parse(psp('plain', { volumes: ['projected'] })),
    parse(useRole('use-plain', 'plain')),
    grant,
  );
  const files = {
    'a.yaml': deployment({ namespace: 'default' }),
    'b.yaml': hostPid({ namespace: 'default', name: 'b' }),
  };
  const ask = async (text) => outcomeOf(await byDryRun(plane.api, parse(text))).stage === 'admitted';
  await until('the grant', () => ask(files['a.yaml']).catch(() => false));
  const config = { 's.yaml': await snapshotOf(plane), '.podgate.yaml': 'cluster: eks@1.24\nstate: [s.yaml]' };
  const { workloads } = await scanFiles({ ...files, ...config });
  expect([await ask(files['a.yaml']), await ask(files['b.yaml'])]).toEqual([true, false]);
  expect(workloads.map(({ admitted }) => admitted)).toEqual([true, false]);
});

it("explain finds the line of each of the server's refusals of a field", async ({ skip }) => {
  const { api } = await started(PSA_SERVER, {}, skip);
  for (const [field, part] of [
    ['container', 'securityContext: { runAsUser: "1000" }'],
    ['container', 'securityContext: { capabilities: { drop: ALL } }'],
    ['container', 'securityContext: { seccompProfile: { type: runtime/default } }'],
    ['container', 'securityContext: { privileged: true, allowPrivilegeEscalation: false }'],
    ['pod', 'hostNetwork: "true"'],
    ['pod', 'securityContext: [{ runAsUser: 1 }]'],
  ]) {
    const text = deployment({ namespace: 'default', [field]: part });
    const { body } = await api.create(parse(text), { dryRun: true });
    const cwd = folder({ 'a.yaml': text, 'b.yaml': hostPid({ name: 'b' }), 'ns.yaml': namespace('default') });
    const { messages } = await explainPaste(body.message, { cwd });
    const lines = messages.flatMap(({ whereabouts }) => whereabouts.report?.findings ?? []);
    expect(
      lines.map(({ line }) => text.split('\n')[line - 1].trim()),
      body.message,
    ).toEqual([part]);
  }
});
