import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parse, stringify } from 'yaml';
import { fix } from '../../src/commands/fix.ts';
import { scan } from '../../src/commands/scan.ts';
import { binding, chart, deployment, hostPid, namespace, psp, scanFiles, stream, useRole } from '../support/objects.ts';
import { folder, podgate } from '../support/repo.ts';

const fixesOf = async (files, options) => [
  ...new Set((await scanFiles(files, { fixes: true, ...options })).findings.flatMap(({ fixes }) => fixes)),
];
const edits = (fixes) => fixes.filter(({ kind }) => kind === 'edit');
const grants = (fixes) => fixes.filter(({ kind }) => kind === 'grant');
const read = (root, file) => readFileSync(join(root, file), 'utf8');

function replaced(text, replacements) {
  const eol = text.includes('\r\n') ? '\r\n' : '\n';
  const lines = text.split(eol);
  for (const { line, remove, insert } of replacements.toReversed()) lines.splice(line - 1, remove, ...insert);
  return lines.join(eol);
}

it('offers only fixes that clear their findings, add none, and leave all other bytes alone', async () => {
  const context = fc.record(
    {
      privileged: fc.constant(true),
      runAsUser: fc.constantFrom(0, 5),
      runAsNonRoot: fc.boolean(),
      capabilities: fc.constantFrom({ add: ['NET_ADMIN', 'CHOWN'] }, { drop: ['KILL'] }, {}),
      seccompProfile: fc.constantFrom({ type: 'Unconfined' }, { type: 'RuntimeDefault' }),
    },
    { requiredKeys: [] },
  );
  const container = fc.record(
    {
      securityContext: context,
      ports: fc.constantFrom([{ containerPort: 80 }], [{ hostPort: 81, containerPort: 81 }]),
    },
    { requiredKeys: [] },
  );
  const pod = fc.record(
    {
      hostNetwork: fc.constant(true),
      securityContext: fc.constantFrom({ fsGroup: 3 }, { sysctls: [{ name: 'kernel.msgmax', value: '1' }] }),
      volumes: fc.constant([
        { name: 'a', emptyDir: {} },
        { name: 'h', hostPath: { path: '/' } },
      ]),
    },
    { requiredKeys: [] },
  );
  const style = fc.constantFrom({}, { indentSeq: false }, { indent: 4 }, { collectionStyle: 'flow' });
  const cluster = fc.constantFrom(
    { level: 'restricted' },
    { level: 'baseline' },
    { clusters: ['openshift@4.16'] },
    { clusters: ['rke2-cis@1.24'] },
  );
  let offered = 0;
  await fc.assert(
    fc.asyncProperty(
      pod,
      fc.array(container, { minLength: 1, maxLength: 2 }),
      style,
      fc.boolean(),
      cluster,
      async (spec, containers, layout, crlf, options) => {
        const object = parse(deployment());
        object.spec.template.spec = {
          ...spec,
          containers: containers.map((one, index) => ({ name: `c${index}`, ...one, image: `image-${index}` })),
        };
        const [head, tail] = [
          '# kept  as is\n',
          `---\n# next\n${deployment({ name: 'exempt', namespace: 'ops' })}---\n${namespace('ops', 'privileged')}`,
        ];
        const lineEnds = (text) => (crlf ? text.replaceAll('\n', '\r\n') : text);
        const text = lineEnds(head + stringify(object, { ...layout, aliasDuplicateObjects: false }) + tail);
        const { findings } = await scanFiles({ 'a.yaml': text }, { ...options, fixes: true });
        for (const offer of edits([...new Set(findings.flatMap(({ fixes }) => fixes))])) {
          offered++;
          const after = replaced(text, offer.replacements);
          expect(after.startsWith(lineEnds(head)) && after.endsWith(lineEnds(tail))).toBe(true);
          expect(/(?<!\r)\n/.test(after)).toBe(!crlf);
          const cwd = folder({ 'a.yaml': text });
          execFileSync('git', ['apply', '--unidiff-zero', '--whitespace=nowarn', '-'], { cwd, input: offer.diff });
          expect(read(cwd, 'a.yaml')).toBe(after);
          const errors = (list) =>
            list.filter(({ severity }) => severity === 'error').map(({ fingerprint }) => fingerprint);
          const allowed = errors(findings.filter(({ fixes }) => !fixes.includes(offer)));
          expect(allowed).toEqual(
            expect.arrayContaining(errors((await scan({ cwd, ...options, fixes: false })).findings)),
          );
        }
      },
    ),
    { seed: 5, numRuns: 80 },
  );
  expect(offered).toBeGreaterThan(60);
});

describe('edits', () => {
  it('keeps hardening apart from what changes behaviour', async () => {
    const fixes = edits(await fixesOf({ 'a.yaml': hostPid() }, { level: 'restricted' }));
    expect(fixes.map(({ summary, changesBehaviour }) => [summary, changesBehaviour])).toEqual([
      ['Set hostPID: false', true],
      [
        'Set allowPrivilegeEscalation: false, capabilities.drop: [ALL], runAsNonRoot: true, seccompProfile.type: RuntimeDefault',
        false,
      ],
    ]);
  });

  it('offers no seccomp profile that would break the pod on another cluster', async () => {
    const files = {
      'a.yaml': deployment({
        container:
          'securityContext: { runAsNonRoot: true, allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }',
      }),
      '.podgate.yaml': 'clusters:\n  - { name: k, level: restricted }\n  - { name: o, cluster: openshift@4.10 }',
    };
    expect(edits(await fixesOf(files, { clusters: ['k'] }))).toHaveLength(1);
    expect(edits(await fixesOf(files))).toEqual([]);
  });

  it('patches one overlay when editing the base would break another', async () => {
    const container =
      'securityContext: { runAsNonRoot: true, allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }';
    const overlay = (name) => ({ [`${name}/kustomization.yaml`]: `namespace: ${name}\nresources: [../base]\n` });
    const config =
      'clusters:\n  - { name: k, level: restricted, paths: [k] }\n  - { name: o, cluster: openshift@4.10, paths: [o] }';
    const fixes = await fixesOf({
      'base/w.yaml': deployment({ container }),
      'base/kustomization.yaml': 'resources: [w.yaml]',
      ...overlay('k'),
      ...overlay('o'),
      '.podgate.yaml': config,
    });
    expect(edits(fixes)).toMatchObject([{ replacements: [{ file: 'k/kustomization.yaml' }] }]);
  });

  it("goes into the user's values, and says so when only the template will do", async () => {
    const files = { ...chart('app'), 'prod.yaml': 'hostPID: true\n' };
    expect(edits(await fixesOf(files, { values: ['prod.yaml'] }))).toMatchObject([
      { replacements: [{ file: 'prod.yaml', insert: ['hostPID: false'] }] },
    ]);
    expect(edits(await fixesOf(chart('app', { template: hostPid() })))).toMatchObject([
      { note: expect.stringContaining('No value'), replacements: [{ file: 'app/templates/app.yaml' }] },
    ]);
  });

  it('corrects a quoted number', async () => {
    expect(
      edits(await fixesOf({ 'a.yaml': deployment({ pod: 'securityContext:\n  runAsUser: "1000"' }) }))[0]
        .replacements[0].insert,
    ).toEqual(['        runAsUser: 1000']);
  });
});

describe('grants', () => {
  const OPENSHIFT = { clusters: ['openshift@4.16'] };

  it.each([
    ['securityContext: { runAsUser: 1000 }', 'nonroot-v2'],
    ['securityContext: { runAsUser: 0 }', 'anyuid'],
    ['hostNetwork: true', 'hostnetwork-v2'],
    ['securityContext: { runAsUser: 0, seccompProfile: { type: RuntimeDefault } }', 'privileged'],
  ])('name the least SCC for %s, with a binding that works', async (pod, scc) => {
    const [{ manifest, note }] = grants(await fixesOf({ 'a.yaml': deployment({ pod }) }, OPENSHIFT));
    expect(manifest).not.toContain('name: default');
    const files = { 'a.yaml': deployment({ pod: `${pod}\n${/serviceAccountName: \w+/.exec(note)}` }) };
    expect((await scanFiles({ ...files, 'grant.yaml': manifest }, OPENSHIFT)).workloads).toMatchObject([
      { admitted: true, scc: { policy: scc } },
    ]);
  });

  it('warn where they would backfire', async () => {
    const pod = 'serviceAccountName: shared';
    const root = deployment({ name: 'root', namespace: 'x', pod: `${pod}\nsecurityContext: { runAsUser: 0 }` });
    expect(
      grants(await fixesOf({ 'a.yaml': stream(root, deployment({ namespace: 'x', pod })) }, OPENSHIFT))[0].note,
    ).toContain('take over Deployment/x/web');
    const [first] = await fixesOf({ 'a.yaml': stream(root, namespace('x', 'restricted')) }, OPENSHIFT);
    expect(first).toMatchObject({ kind: 'advice', summary: expect.stringContaining('backfire') });
  });

  it('add the missing port to a PSP, or name an account that has a policy', async () => {
    const policies = stream(
      psp('p'),
      useRole('p', 'p'),
      binding('p'),
      psp('ports', { hostPorts: [{ min: 1, max: 99 }] }),
      useRole('ports', 'ports'),
      binding('ports', 'default', 'edge'),
    );
    const fixes = grants(
      await fixesOf(
        { 'p.yaml': policies, 'a.yaml': deployment({ container: 'ports: [{ containerPort: 53, hostPort: 53 }]' }) },
        { clusters: ['kubernetes@1.22'] },
      ),
    );
    expect(fixes.map(({ summary }) => summary)).toEqual([
      'In PodSecurityPolicy "p", add 53 to hostPorts',
      expect.stringContaining('use PSP "ports"'),
      'Set serviceAccountName: edge',
    ]);
    expect(fixes[0].diff).toContain('+    - min: 53');
  });

  it('bind a wider PSP to one account before they widen a shared one', async () => {
    const policies = stream(psp('p'), useRole('p', 'p'), binding('p'), psp('pid', { hostPID: true }));
    const fixes = grants(await fixesOf({ 'p.yaml': policies, 'a.yaml': hostPid() }, { clusters: ['1.22'] }));
    expect(fixes.map(({ summary }) => /use PSP "pid"|set hostPID/.exec(summary)[0])).toEqual([
      'use PSP "pid"',
      'set hostPID',
    ]);
  });

  it.each([
    ['every right', { apiGroups: ['*'], resources: ['*'], verbs: ['*'] }, false],
    ['a right to read Secrets', { apiGroups: [''], resources: ['secrets'], verbs: ['get'] }, false],
    ['a right to write', { apiGroups: ['apps'], resources: ['deployments'], verbs: ['patch'] }, false],
    ['a right to read ConfigMaps', { apiGroups: [''], resources: ['configmaps'], verbs: ['get'] }, true],
  ])('borrow an account with %s only if that is little', async (_, rule, isBorrowed) => {
    const role = {
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'ClusterRole',
      metadata: { name: 'r' },
      rules: [rule],
    };
    const rbac = stream(
      role,
      binding('r', 'other', 'sync').replace('name: sync\n', 'name: sync\n    namespace: x\n'),
      binding('system:openshift:scc:nonroot-v2', 'x', 'sync'),
    );
    const app = deployment({ namespace: 'x', pod: 'securityContext: { runAsUser: 5 }' });
    expect(JSON.stringify(await fixesOf({ 'a.yaml': stream(app, rbac) }, OPENSHIFT)).includes('sync')).toBe(isBorrowed);
  });

  it.each([[[]], [[{ serviceAccountName: 'op', rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }] }]]])(
    'are a rule of the CSV in a bundle with permissions %j',
    async (permissions) => {
      const { spec } = parse(deployment({ pod: 'serviceAccountName: op\nsecurityContext: { runAsUser: 5 }' }));
      const install = { spec: { permissions, deployments: [{ name: 'op', spec }] } };
      const csv = {
        apiVersion: 'operators.coreos.com/v1alpha1',
        kind: 'ClusterServiceVersion',
        metadata: { name: 'op' },
        spec: { install },
      };
      const cwd = folder({ 'csv.yaml': stringify(csv) });
      const [{ diff }] = grants((await scan({ cwd, ...OPENSHIFT })).findings[0].fixes);
      execFileSync('git', ['apply', '--unidiff-zero', '-'], { cwd, input: diff });
      expect(parse(read(cwd, 'csv.yaml')).spec.install.spec.permissions).toHaveLength(1);
      expect((await scan({ cwd, ...OPENSHIFT })).workloads).toMatchObject([{ scc: { policy: 'nonroot-v2' } }]);
    },
  );

  it.each([
    ['openshift@4.10', 'securityContext: { seccompProfile: { type: RuntimeDefault } }', 'From OpenShift 4.11 on'],
    [
      'kubernetes@1.26',
      'securityContext: { sysctls: [{ name: net.ipv4.tcp_keepalive_time, value: "1" }] }',
      'From Kubernetes 1.29 on',
    ],
    ['rke2-cis@1.22', 'hostPID: true', undefined],
  ])('say when a release after %s admits the pod', async (cluster, pod, words) => {
    const fixes = await fixesOf({ 'a.yaml': deployment({ pod }) }, { clusters: [cluster] });
    expect(fixes.map(({ summary }) => /^From .* on/.exec(summary)?.[0]).find(Boolean)).toBe(words);
  });

  it('name the strictest label that admits the pod', async () => {
    expect(grants(await fixesOf({ 'a.yaml': deployment() }, { level: 'restricted' }))).toMatchObject([
      { summary: expect.stringContaining('enforce: baseline') },
    ]);
  });
});

describe('podgate fix', () => {
  const text = `\ufeff${stream(hostPid({ container: "args: ['a'] # keep" }), deployment({ name: 'two' }))}`.replaceAll(
    '\n',
    '\r\n',
  );

  it('adds hardening only, keeps the rest of the file, and changes nothing the second time', async () => {
    const cwd = folder({ 'a.yaml': text, 'ns.yaml': namespace('default', 'restricted') });
    chmodSync(join(cwd, 'a.yaml'), 0o640);
    expect(await podgate(cwd, ['fix', '--dry-run'])).toMatchObject({
      exit: 1,
      stdout: expect.stringContaining('Would change 1 file'),
    });
    expect(read(cwd, 'a.yaml')).toBe(text);
    expect((await podgate(cwd, ['fix'])).stdout).toContain('Changed 1 file; 5 errors remain; --all would clear 5');
    const once = read(cwd, 'a.yaml');
    expect(once.replace(/ {10}securityContext:\r\n(?: {12}.*\r\n)+/g, '')).toBe(text);
    expect(statSync(join(cwd, 'a.yaml')).mode & 0o777).toBe(0o640);
    expect((await podgate(cwd, ['fix'])).stdout).toContain('Nothing to change');
    expect(read(cwd, 'a.yaml')).toBe(once);
    expect((await podgate(cwd, ['fix', '--all'])).exit).toBe(0);
    expect(read(cwd, 'ns.yaml')).toBe(namespace('default', 'restricted'));
  });

  it('edits a shared base once, and leaves what is waived', async () => {
    const overlay = (name) => ({ [`${name}/kustomization.yaml`]: `namespace: ${name}\nresources: [../base]\n` });
    const cwd = folder({
      'base/w.yaml': hostPid(),
      'base/kustomization.yaml': 'resources: [w.yaml]',
      ...overlay('a'),
      ...overlay('b'),
      'old.yaml': hostPid(),
      '.podgate.yaml': 'waivers: [{ path: old.yaml, reason: Old. }]',
    });
    const { files, report } = await fix({ cwd, all: true });
    expect([files.map(({ file }) => file), report.summary.result]).toEqual([['base/w.yaml'], 'passed']);
  });
});

it('does not call a template foreign when it merely resists editing', async () => {
  const pod = 'volumes:\n  - name: own\n    emptyDir: {}\n  {{- toYaml .Values.volumes | nindent 8 }}';
  const values = 'volumes:\n  - name: logs\n    hostPath: { path: /var/log }\n';
  const [advice] = await fixesOf(chart('app', { values, template: deployment({ pod }) }));
  expect(advice).toMatchObject({ kind: 'advice', note: expect.stringContaining('No edit of the values') });
});

it('keeps a neighbouring credential out of the diff that fix prints, and in the file', async () => {
  const root = folder({ 'web.yaml': `${deployment()}          args: [--password=made-up-value]\n` });
  const { files } = await fix({ cwd: root, level: 'restricted', cache: false });
  expect(files[0].diff).toContain('allowPrivilegeEscalation: false');
  expect(files[0].diff).not.toContain('made-up-value');
  expect(read(root, 'web.yaml')).toContain('--password=made-up-value');
});
