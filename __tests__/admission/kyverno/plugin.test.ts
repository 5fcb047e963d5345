import { chmodSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { findOnPath } from '../../../scripts/tools/path.mjs';
import { chart, deployment, hostPid, namespace, quote, scanFiles, stream } from '../../support/objects.ts';
import { clusterPolicy, matching, OWN_REGISTRY, policyException, resourceRules } from '../../support/policies.ts';
import { has } from '../../support/programs.ts';
import { folder, podgate } from '../../support/repo.ts';

const NO_HOST_PID = { mutate: { patchStrategicMerge: { spec: { hostPID: false } } } };
const API_CALL = { context: [{ name: 'nodes', apiCall: { urlPath: '/api/v1/nodes' } }] };
const named = (name, rule, spec) => clusterPolicy(rule, { name, spec });
const summary = ({ findings }) =>
  findings.map(({ workload, rule, severity }) => `${workload.name} ${rule} ${severity}`).sort();
const forName = (name) => ({ match: matching({ selector: { matchLabels: { app: name } } }) });
const celPolicy = (kind, name, spec) => ({
  apiVersion: 'policies.kyverno.io/v1',
  kind,
  metadata: { name },
  spec: {
    matchConstraints: { resourceRules: [{ ...resourceRules('pods')[0], apiGroups: [''], apiVersions: ['v1'] }] },
    ...spec,
  },
});

describe.skipIf(!has('kyverno'))('with the CLI', { timeout: 120_000 }, () => {
  it('puts each kind of rule on the field that it read', async () => {
    const deny = (key, value) => ({ conditions: { all: [{ key: `{{ ${key} }}`, operator: 'Equals', value }] } });
    const loop = { list: 'request.object.spec.containers', deny: deny('element.image', 'other/side') };
    const expression = "object.spec.containers.all(c, c.image != 'other/side')";
    const files = {
      'policies.yaml': stream(
        named('pattern', OWN_REGISTRY),
        named('deny', { validate: { deny: deny('request.object.spec.hostPID', true) } }),
        named('loop', { validate: { foreach: [loop] } }),
        named('projection', {
          validate: {
            deny: {
              conditions: {
                all: [
                  {
                    key: '{{ request.object.spec.[initContainers, containers][].image }}',
                    operator: 'AnyIn',
                    value: ['other/*'],
                  },
                ],
              },
            },
          },
        }),
        named('standard', { validate: { podSecurity: { level: 'baseline', version: 'latest' } } }),
        named('blind', { validate: { deny: {} } }),
        named('replicas', {
          match: matching({ kinds: ['Deployment'] }),
          validate: { pattern: { spec: { replicas: '>1' } } },
        }),
        celPolicy('ValidatingPolicy', 'cel', { validationActions: ['Deny'], validations: [{ expression }] }),
      ),
      'web.yaml': `${hostPid()}        - name: side\n          image: other/side\n`,
    };
    const { findings } = await scanFiles(files, { engines: ['kyverno'] });
    expect(
      findings.map((one) => `${one.rule} ${one.severity} ${one.approximate ? '~' : quote(files, one)}`).sort(),
    ).toEqual([
      'kyverno/blind error ~',
      'kyverno/cel error web.yaml: image: other/side',
      'kyverno/deny error web.yaml: hostPID: true',
      'kyverno/loop error web.yaml: image: other/side',
      'kyverno/pattern error web.yaml: image: example.com/app:1',
      'kyverno/projection error web.yaml: image: other/side',
      'kyverno/replicas error web.yaml: spec:',
      'kyverno/standard error web.yaml: hostPID: true',
    ]);
  });

  it('heeds defaults, labels, overrides, exceptions and the namespaces that Kyverno skips', async () => {
    const inProd = { match: matching({ namespaceSelector: { matchLabels: { tier: 'prod' } } }), ...OWN_REGISTRY };
    const overrides = { validationFailureActionOverrides: [{ action: 'Audit', namespaces: ['soft*'] }] };
    const homes = { web: 'shop', legacy: 'shop', dev: 'dev', soft: 'softer', stray: 'unknown', dns: 'kube-system' };
    const report = await scanFiles({
      'policies.yaml': stream(
        named('own', inProd, overrides),
        named('pull', { validate: { pattern: { spec: { containers: [{ imagePullPolicy: 'IfNotPresent' }] } } } }),
        policyException(['legacy*']),
      ),
      'ns.yaml': stream(
        namespace('dev'),
        ...['shop', 'softer', 'kube-system'].map((name) => namespace(name, '', { tier: 'prod' })),
      ),
      'apps.yaml': stream(...Object.entries(homes).map(([name, home]) => deployment({ name, namespace: home }))),
    });
    expect(summary(report)).toEqual([
      'dns kyverno/own warning',
      'soft kyverno/own warning',
      'stray kyverno/own warning',
      'web kyverno/own error',
    ]);
  });

  it('mutates before PSA, and only warns of a refusal that an unknown mutation may prevent', async () => {
    const ofOwner = {
      match: matching({ kinds: ['Deployment'], names: ['owner'] }),
      mutate: { patchesJson6902: '[{ "op": "remove", "path": "/spec/template/spec/hostPID" }]' },
    };
    const report = await scanFiles({
      'policies.yaml': stream(
        named('mend', { ...forName('mended'), ...NO_HOST_PID }),
        named('owner', ofOwner),
        named('asks', { ...forName('open'), ...API_CALL, ...NO_HOST_PID }),
        named('harm', { ...forName('harmed'), mutate: { patchStrategicMerge: { spec: { hostIPC: true } } } }),
      ),
      'apps.yaml': stream(
        ...['mended', 'owner', 'open', 'plain'].map((name) => hostPid({ name })),
        deployment({ name: 'harmed' }),
      ),
    });
    expect(summary(report)).toEqual([
      'harmed psa/hostNamespaces error',
      'open psa/hostNamespaces warning',
      'plain psa/hostNamespaces error',
    ]);
    expect(report.findings.find(({ workload }) => workload.name === 'harmed').message).toContain(
      'Kyverno ClusterPolicy "harm"',
    );
  });

  it("heeds the CEL kinds, a namespaced policy and Kyverno's own filters", async () => {
    const patch = {
      patchType: 'JSONPatch',
      jsonPatch: { expression: "[JSONPatch{op: 'add', path: '/spec/hostPID', value: false}]" },
    };
    const exception = {
      apiVersion: 'policies.kyverno.io/v1',
      kind: 'PolicyException',
      metadata: { name: 'legacy' },
      spec: {
        policyRefs: [{ name: 'cel', kind: 'ValidatingPolicy' }],
        matchConditions: [{ name: 'a', expression: "!object.metadata.name.startsWith('web')" }],
      },
    };
    const data = { resourceFilters: '[Event,*,*] [*/*,skipped,*]' };
    const homes = { web: 'default', own: 'shop', free: 'skipped', dns: 'kube-system' };
    const report = await scanFiles({
      'policies.yaml': stream(
        celPolicy('MutatingPolicy', 'mend', { mutations: [patch] }),
        celPolicy('ValidatingPolicy', 'cel', { validations: [{ expression: 'false' }] }),
        exception,
        clusterPolicy(OWN_REGISTRY)
          .replace('ClusterPolicy', 'Policy')
          .replace('metadata:', 'metadata:\n  namespace: shop'),
        { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'kyverno', namespace: 'kyverno' }, data },
      ),
      'apps.yaml': stream(...Object.entries(homes).map(([name, home]) => hostPid({ name, namespace: home }))),
    });
    expect(summary(report)).toEqual([
      'free psa/hostNamespaces error',
      'own kyverno/own error',
      'web kyverno/cel error',
    ]);
  });

  it('keeps the lines of a pod that a mutation has reordered', async () => {
    const added = { containers: [{ name: 'side', image: 'side' }], volumes: [{ name: 'scratch', emptyDir: {} }] };
    const files = {
      'policy.yaml': clusterPolicy({ mutate: { patchStrategicMerge: { spec: added } } }),
      'web.yaml': deployment({
        pod: 'volumes:\n  - name: host\n    hostPath: { path: /a }',
        container: 'securityContext:\n  privileged: true',
      }),
    };
    const { findings } = await scanFiles(files);
    expect(findings.map((one) => quote(files, one))).toEqual([
      'web.yaml: hostPath: { path: /a }',
      'web.yaml: privileged: true',
    ]);
  });

  it('mutates before SCC', async () => {
    const files = { 'policy.yaml': clusterPolicy(NO_HOST_PID), 'web.yaml': hostPid() };
    const { workloads } = await scanFiles(files, { clusters: ['openshift@4.16'] });
    expect(workloads).toMatchObject([{ admitted: true, scc: { policy: 'restricted-v2' } }]);
  });

  it('says what it could not evaluate, and goes on with the rest', async () => {
    const verifying = (reference) => ({ verifyImages: [{ imageReferences: [reference], attestors: [] }] });
    const { findings } = await scanFiles({
      'policies.yaml': stream(
        named('api', { ...API_CALL, ...OWN_REGISTRY }),
        named('elsewhere', { ...forName('other'), ...API_CALL, ...OWN_REGISTRY }),
        named('signed', verifying('example.com/*')),
        named('unconcerned', verifying('other.example/*')),
        named('mistyped', { ...OWN_REGISTRY, skipBackgroundRequests: 'maybe' }),
        celPolicy('ValidatingPolicy', 'broken', { validations: [{ expression: 'size(' }] }),
        celPolicy('ValidatingPolicy', 'lookup', {
          validations: [{ expression: "resource.List('v1', 'nodes', '') != null" }],
        }),
        named('own', OWN_REGISTRY),
      ),
      'web.yaml': deployment(),
    });
    const reasons = findings.map(
      ({ rule, severity, message }) => `${rule} ${severity} ${message.split('not evaluated: ')[1] ?? ''}`,
    );
    expect(reasons.sort()).toEqual([
      'kyverno/api warning it needs the cluster or the network',
      'kyverno/broken warning the CLI does not accept the policy',
      'kyverno/lookup warning it needs the cluster or the network',
      'kyverno/mistyped warning the CLI does not accept the policy',
      'kyverno/own error ',
      'kyverno/signed warning it needs a registry',
    ]);
  });

  it('judges the others beside an object that the CLI cannot read', async () => {
    const odd = deployment({ name: 'odd', container: 'env: none' });
    const standard = { validate: { podSecurity: { level: 'baseline', version: 'latest' } } };
    const files = { 'policy.yaml': clusterPolicy(standard), 'apps.yaml': stream(odd, hostPid()) };
    expect(summary(await scanFiles(files, { engines: ['kyverno'] }))).toEqual([
      'odd kyverno/own warning',
      'web kyverno/own error',
    ]);
  });

  it("finds a refusal behind a chart's switch", async () => {
    const template = deployment({ container: '{{- if .Values.debug }}\nstdin: true\n{{- end }}' });
    const policy = clusterPolicy({ validate: { pattern: { spec: { containers: [{ '=(stdin)': false }] } } } });
    const { findings } = await scanFiles({
      'policy.yaml': policy,
      ...chart('app', { values: 'debug: false', template }),
    });
    expect(findings).toMatchObject([{ rule: 'kyverno/own', severity: 'warning', condition: 'with debug=true' }]);
  });

  it.skipIf(process.platform === 'win32')(
    'starts it once for all pods, without credentials, and only for policies',
    async () => {
      const bin = folder({ log: '' });
      const log = join(bin, 'log');
      const spy = folder({
        kyverno: `#!/bin/sh\necho "run$TOKEN$KUBECONFIG" >> '${log}'\nexec '${findOnPath('kyverno')}' "$@"\n`,
      });
      chmodSync(join(spy, 'kyverno'), 0o755);
      const env = { PATH: spy + delimiter + process.env.PATH, TOKEN: 'secret', KUBECONFIG: 'config' };
      const apps = {
        'apps.yaml': stream(...Array.from({ length: 40 }, (_, index) => deployment({ name: `app-${index}` }))),
      };
      await podgate(folder(apps), ['scan'], { env });
      expect(readFileSync(log, 'utf8')).toBe('');
      const { stdout } = await podgate(folder({ ...apps, 'policy.yaml': clusterPolicy(OWN_REGISTRY) }), ['scan'], {
        env,
      });
      expect(stdout).toContain('40 workloads would be refused');
      // The first run only tries whether the policies load.
      expect(readFileSync(log, 'utf8')).toBe('run\nrun\n');
    },
  );
});

describe.skipIf(process.platform === 'win32')('without the CLI', () => {
  const run = (files, ...args) => {
    const bin = folder({ git: `#!/bin/sh\nexec '${findOnPath('git')}' "$@"\n` });
    chmodSync(join(bin, 'git'), 0o755);
    return podgate(folder({ 'web.yaml': hostPid(), ...files }), args, { env: { PATH: bin } });
  };

  it('a refusal that a mutation could prevent is a warning, and the closing line counts the policies', async () => {
    const { exit, stdout } = await run(
      { 'policy.yaml': stream(named('mend', NO_HOST_PID), named('own', OWN_REGISTRY)) },
      'scan',
    );
    expect(exit).toBe(0);
    expect(stdout).toContain('ClusterPolicy "mend"');
    expect(stdout.trim().split('\n').at(-1)).toContain('2 Kyverno policies were not evaluated');
  });

  it.each([
    ['another field', { mutate: { patchStrategicMerge: { metadata: { labels: { team: 'a' } } } } }],
    ['another kind', { ...NO_HOST_PID, match: matching({ kinds: ['Service'] }) }],
    ['another namespace', { ...NO_HOST_PID, match: matching({ namespaces: ['shop'] }) }],
  ])('a mutation of %s excuses nothing', async (_, rule) => {
    expect((await run({ 'policy.yaml': clusterPolicy(rule) }, 'scan')).exit).toBe(1);
  });

  it('naming the engine is bad usage', async () => {
    expect(await run({}, 'scan', '--engines', 'psa,kyverno')).toMatchObject({
      exit: 2,
      stderr: expect.stringContaining('not on PATH'),
    });
  });

  it.each([
    [{ 'policy.yaml': clusterPolicy(OWN_REGISTRY) }, true],
    [{}, false],
  ])('init installs it only where there are policies', async (files, isInstalled) => {
    const cwd = folder({ 'web.yaml': deployment(), ...files });
    await podgate(cwd, ['init', '--audit']);
    for (const name of ['podgate', 'podgate-audit'])
      expect(readFileSync(join(cwd, `.github/workflows/${name}.yml`), 'utf8').includes('action-install-cli')).toBe(
        isInstalled,
      );
  });
});
