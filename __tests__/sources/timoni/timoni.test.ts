import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { list } from '../../../src/commands/list.ts';
import { has } from '../../support/programs.ts';
import { folder } from '../../support/repo.ts';
import { asText, deployment, scanned, yaml } from '../gitops/support.ts';

const MODULE = {
  'modules/agent/cue.mod/module.cue': 'module: "timoni.sh/agent"\n',
  'modules/agent/values.cue': 'package main\n\nvalues: hostPID: true\n',
  'modules/agent/timoni.cue': `package main

values: {
	hostPID:         bool
	profile:         *"" | "privileged"
	namespaceLevel: *"" | "privileged"
}
#config: values
_name: string @tag(name)
_space: string @tag(namespace)
timoni: apply: all: [{
	apiVersion: "v1"
	kind:       "Namespace"
	metadata: name: _space
	if #config.namespaceLevel != "" {
		metadata: labels: "pod-security.kubernetes.io/enforce": #config.namespaceLevel
	}
}, {
	apiVersion: "v1"
	kind:       "Pod"
	metadata: name: _name
	spec: hostPID: #config.hostPID
	spec: containers: [{name: "app", image: "app"}]
}]
`,
};
const bundle = (url, values) => ({
  'bundle.cue': `bundle: {
	apiVersion: "v1alpha1"
	name:       "all"
	instances: agent: {
		module: url: "${url}"
		namespace: "ops"
		values: {
			${values}
		}
	}
}
`,
});

describe.skipIf(!has('cue'))('a Timoni bundle', () => {
  it("sits a finding on the value, or on the instance where the module's default stands", async () => {
    const set = await scanned({ ...MODULE, ...bundle('file://modules/agent', 'hostPID: true') }, { fixes: true });
    expect(set).toMatchObject({ workloads: ['ops/agent refused'], errors: ['bundle.cue: hostPID: true'] });
    expect(set.fixes[0].diff).toContain('+\t\t\thostPID: false');
    const unset = await scanned(
      { ...MODULE, ...bundle('oci://example.com/modules/agent', 'profile: "privileged"') },
      { fixes: true },
    );
    expect(unset.errors).toEqual(['bundle.cue: instances: agent: {']);
    expect(unset.assumptions).toContain('modules/agent');
    const grant = unset.report.findings[0].fixes.find(({ kind }) => kind === 'grant');
    expect(grant).toMatchObject({ verified: true, summary: expect.stringContaining('Set namespaceLevel: privileged') });
  });

  it('is unchecked where a security value comes at run time', async () => {
    const { report } = await scanned({
      ...MODULE,
      ...bundle('file://modules/agent', 'hostPID: false @timoni(runtime:bool:PID)'),
    });
    expect(report.unchecked).toMatchObject([{ code: 'unknown-value', unit: 'Timoni/ops/agent' }]);
  });

  it('hands a module from elsewhere to timoni, and only with --fetch', async () => {
    const programs = folder({
      timoni: `#!/bin/sh\ngrep -q '"hostPID":true' values.json && cat <<END\n${yaml(deployment('web', { hostPID: true }))}END\n`,
    });
    chmodSync(join(programs, 'timoni'), 0o755);
    const files = {
      ...bundle('oci://127.0.0.1/modules/web', 'hostPID: true'),
      '.podgate.yaml': { fetch: { hosts: ['127.0.0.1'] } },
    };
    vi.stubEnv('PATH', programs + delimiter + process.env.PATH);
    onTestFinished(() => vi.unstubAllEnvs());
    expect((await scanned(files)).report.unchecked).toMatchObject([{ code: 'needs-fetch', line: 5 }]);
    expect(await scanned(files, { fetch: true })).toMatchObject({
      unchecked: [],
      errors: ['bundle.cue: hostPID: true'],
    });
  });
});

it("names other tools' files in the ledger, each with the way to bring it in", async () => {
  const cwd = folder(
    asText({
      'main.jsonnet': "{ apiVersion: 'v1' }\n",
      'fleet.yaml': { helm: { chart: 'a' } },
      'apps.tf': 'resource "helm_release" "a" {}\n',
      'network.tf': 'resource "aws_vpc" "a" {}\n',
    }),
  );
  const { ledger, skipped } = await list({ cwd });
  expect(ledger.files).toEqual(
    ['apps.tf', 'fleet.yaml', 'main.jsonnet'].map((file) => ({ file, state: 'set-aside', code: 'other-tool' })),
  );
  for (const { reason } of skipped) expect(reason).toMatch(/--generator|under charts/);
});
