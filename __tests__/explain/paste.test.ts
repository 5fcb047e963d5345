import { describe, expect, it } from 'vitest';
import { scan } from '../../src/commands/scan.ts';
import { explain } from '../../src/explain/explain.ts';
import { isMadeBy } from '../../src/explain/match.ts';
import { folder, podgate } from '../support/repo.ts';
import { binding, namespace, psp, pspGrant, workload } from './manifests.ts';

const POD = 'pods "web-6557b767b4-kjf8d" is forbidden:';
const ROOT = 'runAsUser=0 (container "main" must not set runAsUser=0)';
const PSA = `${POD} violates PodSecurity "restricted:latest": ${ROOT}`;
const SCC = `${POD} unable to validate against any security context constraint: [provider "anyuid": Forbidden: not usable by user or serviceaccount, provider restricted-v2: .containers[0].runAsUser: Invalid value: 0: must be in the ranges: [1000680000, 1000689999]]`;
const PSP = `${POD} PodSecurityPolicy: unable to admit pod: [spec.containers[0].hostPort: Invalid value: 53: Host port 53 is not allowed to be used. Allowed ports: [80]]`;

const asRoot = workload('Deployment', 'web', { container: ['securityContext:', '  runAsUser: 0'] });
const onHost = workload('Deployment', 'web', {
  spec: ['hostNetwork: true'],
  container: ['ports:', '  - containerPort: 53'],
});

/** On one line, so that wrapping does not matter. */
async function answer(pasted, files, options = {}) {
  return (await explain({ pasted }, { cwd: folder(files), ...options })).text.replace(/\s+/g, ' ');
}

describe('generated names', () => {
  const long = 'a-name-that-leaves-no-room-for-the-hash-of-its-replica-set-at-all';
  it.each([
    ['web-6557b767b4-kjf8d', 'Deployment', 'web', true],
    ['web-6557b767b4-', 'Deployment', 'web', true],
    ['web-6557b767b4', 'Deployment', 'web', true],
    ['web-admin-6557b767b4-kjf8d', 'Deployment', 'web', false],
    ['db-12', 'StatefulSet', 'db', true],
    ['tap-', 'DaemonSet', 'tap', true],
    ['tap-agent', 'DaemonSet', 'tap', false],
    ['load-3-x2x4b', 'Job', 'load', true],
    ['prune-27829440-4w6rm', 'CronJob', 'prune', true],
    ['shop-4-x2x4b', 'DeploymentConfig', 'shop', true],
    ['hook-x2x4b-kjf8d', 'Job', 'hook-', true],
    [`${long.slice(0, 58)}x2x4b`, 'Deployment', long, true],
    ['web-0', 'Pod', 'web', false],
  ])('%s from %s/%s: %s', (made, kind, name, expected) => {
    expect(isMadeBy(made, kind, name)).toBe(expected);
  });
});

describe('a PSA message', () => {
  it('finds the line at the level that the message names, and says why a scan passed', async () => {
    const text = await answer(PSA, { 'web.yaml': asRoot, 'other.yaml': asRoot.replace('web', 'web-admin') });
    expect(text).toMatch(/^Refused: Pod Security Admission at restricted:latest/);
    expect(text).toContain('psa/runAsUser: runs as user 0 (container main) Run as a user other than 0.');
    expect(text).toContain('web.yaml:12: error: container "main" sets runAsUser: 0');
    expect(text).toContain('podgate scan admits this workload at baseline:latest');
    expect(text).not.toMatch(/other\.yaml|Failed:/);
  });

  it("does so against the repository's own label", async () => {
    const text = await answer(PSA, { 'web.yaml': asRoot, 'ns.yaml': namespace('privileged') });
    expect(text).toContain('web.yaml:12: error');
    expect(text).toContain('at privileged:latest (the enforce label of namespace "shop")');
  });

  it('finds the workload of a warning by its containers, and says whether it would be refused', async () => {
    const warning = `Warning: would violate PodSecurity "restricted:latest": ${ROOT}`;
    const files = { 'web.yaml': asRoot, 'db.yaml': workload('StatefulSet', 'db', { containerName: 'db' }) };
    const text = await answer(warning, files);
    expect(text).toMatch(/^Only a warning:.*Matched by container names alone.*web\.yaml:12: warning.*pod is admitted/);
    expect(text).not.toContain('db.yaml');
    expect(await answer(warning, { ...files, 'ns.yaml': namespace('restricted') })).toContain('pod is refused');
  });

  it('picks the copy whose values are those of the message', async () => {
    const pasted = `${POD} violates PodSecurity "baseline:latest": host namespaces (hostNetwork=true), hostPort (container "main" uses hostPort 53)`;
    const text = await answer(pasted, { 'prod.yaml': onHost, 'dev.yaml': onHost.replace('53', '80') });
    expect(text).toMatch(/prod\.yaml:\d+: error.*prod\.yaml:13: hostNetwork makes 53 a host port/);
    expect(text).not.toContain('dev.yaml');
  });

  it('follows a chart under another release name to its values', async () => {
    const chart = {
      'web/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\n',
      'web/values.yaml': '# Who runs it.\nuser: 0\n',
      'web/templates/web.yaml': asRoot.replace('web', '{{ .Release.Name }}').replace(': 0', ': {{ .Values.user }}'),
    };
    expect(await answer(PSA.replace('"web-', '"prod-web-'), chart)).toMatch(
      /end of its name.*web\/values\.yaml:2: error/,
    );
  });

  it('points at an injector when the container is not in the source', async () => {
    const pasted = `${POD} violates PodSecurity "baseline:latest": privileged (container "mesh" must not set securityContext.privileged=true)`;
    expect(await answer(pasted, { 'web.yaml': asRoot })).toMatch(
      /no container mesh here.*does not show psa\/privileged/,
    );
  });

  it('reads the wording of 1.22, where PSA is off by default', async () => {
    const pasted = 'Error from server (Failure): hostPort (container "main" uses hostPort 53)';
    expect(await answer(pasted, { 'web.yaml': onHost })).toMatch(
      /web\.yaml:13: .*host port.*Judged on kubernetes@1\.22/,
    );
  });

  it('shows waived lines too', async () => {
    const files = { 'web.yaml': asRoot, '.podgate.yaml': 'waivers: [{rule: psa/*, reason: Soon.}]' };
    expect(await answer(PSA, files)).toMatch(/web\.yaml:12: error.*A waiver/);
  });

  it('says when the workload is not there, and where it could not look', async () => {
    const files = { 'db.yaml': workload('StatefulSet', 'db', { containerName: 'db' }), 'bad.yaml': `${asRoot}  - [` };
    expect(await answer(PSA, files)).toMatch(/psa\/runAsUser.*Not found in this repository.*may be in bad\.yaml/);
  });
});

describe('an SCC message', () => {
  it('needs no --cluster, and drops the providers that are not usable', async () => {
    const text = await answer(SCC, { 'web.yaml': asRoot });
    expect(text).toMatch(/allowed: \[1000680000, 1000689999\].*web\.yaml:12: error.*Judged on openshift@4\.19/);
    expect(text).not.toContain('anyuid');
  });

  it('keeps to the configured OpenShift cluster', async () => {
    const config = 'clusters: [{name: lab, cluster: talos@1.32}, {name: prod, cluster: openshift@4.10}]';
    const text = await answer(SCC, { 'web.yaml': asRoot, '.podgate.yaml': config });
    expect(text).toContain('SCC "restricted" allows only');
    expect(text).not.toContain('Judged on');
  });

  it('still finds the line when the repository has a grant that the cluster lacks', async () => {
    const text = await answer(SCC, { 'web.yaml': asRoot, 'grant.yaml': binding('system:openshift:scc:anyuid') });
    expect(text).toMatch(/web\.yaml:12: error.*podgate admits this workload under SCC "anyuid"/);
  });

  it('obeys a --cluster that has no SCC, and says so', async () => {
    const text = await answer(SCC, { 'web.yaml': asRoot }, { clusters: ['talos@1.32'] });
    expect(text).toMatch(/web\.yaml:12: error.*runs no SCC on talos@1\.32/);
  });
});

describe('a PSP message', () => {
  it('finds an implied host port with no policy in the repository', async () => {
    expect(await answer(PSP, { 'web.yaml': onHost })).toMatch(/web\.yaml:13: error.*grants this pod no PSP/);
  });

  it("adds the policy's line when it is there", async () => {
    const policy = psp('web', 'hostNetwork: true', 'hostPorts: [{min: 80, max: 80}]');
    const files = { 'web.yaml': onHost, 'psp.yaml': policy, 'grant.yaml': pspGrant('web') };
    expect(await answer(PSP, files)).toMatch(/web\.yaml:13: error.*psp\.yaml:7: PSP "web" allows only 80/);
  });
});

describe('the command', () => {
  it('exits 0 on a message, also in UTF-16, 1 on other text and 2 on none', async () => {
    const run = (input) => podgate(folder({ 'web.yaml': asRoot }), ['explain', '-'], { input });
    const found = { exit: 0, stdout: expect.stringContaining('web.yaml:12') };
    expect(await run(PSA)).toMatchObject(found);
    expect(await run(Buffer.from(`\ufeff${PSA}`, 'utf16le'))).toMatchObject(found);
    expect(await run('open /data: permission denied')).toMatchObject({
      exit: 1,
      stdout: expect.stringMatching(/^This is no message/),
    });
    expect(await run('\n')).toMatchObject({ exit: 2, stderr: expect.stringContaining('empty') });
  });

  it('prints no control character of the paste or the repository', async () => {
    const files = { 'web.yaml': asRoot.replace('runAsUser: 0', 'runAsUser: 0 # \u202e') };
    const text = await answer(
      `${PSA}, privileged (container "\u001b]0;x\u0007" must not set securityContext.privileged=true)`,
      files,
    );
    expect(text).toContain('\\u001b]0;x');
    expect(text).not.toMatch(/[\p{Cc}\u202e]/u);
  });
});

describe('several policies', () => {
  const json = async (pasted, files = {}) =>
    JSON.parse((await explain({ pasted }, { cwd: folder(files) }, { format: 'json' })).text).messages;
  const causes = (list) => list.map(({ rule, values }) => `${rule} ${values}`.trim());

  it("are told apart in a PSP's message, in whichever order it lists them", async () => {
    const ports = onHost.replace(
      'containerPort: 53',
      'containerPort: 53\n            - containerPort: 54\n            - containerPort: 55',
    );
    const policies = {
      a: ['hostNetwork: true', 'hostPorts: [{min: 53, max: 54}]'],
      b: ['hostPorts: []'],
      c: ['hostNetwork: true', 'hostPorts: [{min: 53, max: 53}]'],
    };
    for (const names of ['abc', 'cba', 'bac']) {
      const files = Object.fromEntries(
        [...names].map((key, index) => [`${key}.yaml`, psp(`p${index}`, ...policies[key])]),
      );
      const [{ psp: result }] = (
        await scan({
          cwd: folder({ ...files, 'web.yaml': ports, 'grant.yaml': pspGrant('p0', 'p1', 'p2') }),
          clusters: ['1.24'],
          fixes: false,
        })
      ).workloads;
      const [message] = await json(`${POD} ${result.message}`);
      expect(causes(message.causes)).toEqual(['psp/hostPorts 55']);
      expect(message.otherPolicies).toHaveLength(2);
    }
  });

  it('are told apart by name in an SCC message', async () => {
    const more =
      'provider own: .containers[0].privileged: Invalid value: true: Privileged containers are not allowed, provider own: .containers[0].runAsUser: Invalid value: 0: must be: 5]';
    const [message] = await json(`${SCC.slice(0, -1)}, ${more}`);
    expect(message.causes).toMatchObject([{ rule: 'scc/runAsUser', policies: ['restricted-v2'] }]);
    expect(message.otherPolicies).toMatchObject([[{ rule: 'scc/allowPrivilegedContainer', policies: ['own'] }]]);
  });
});

it('finds the workload of a text without a name by cause and value, or by none', async () => {
  const asUser = (name, uid) =>
    workload('Deployment', name, { container: ['securityContext:', `  runAsUser: ${uid}`] });
  const files = { 'a.yaml': asUser('a', 4242), 'b.yaml': asUser('b', 42), 'c.yaml': onHost };
  const pasted = (uid) => SCC.replace(POD, '').replace('value: 0', `value: ${uid}`);
  const text = await answer(pasted(42), files);
  expect(text).toMatch(/matched by its causes.*b\.yaml:12: error/);
  expect(text).not.toMatch(/[ac]\.yaml/);
  expect(await answer(pasted(7), files)).toContain('none of its 3 workloads has these causes');
});

describe("the kubelet's message", () => {
  const web = workload('Deployment', 'web', {
    container: ['image: example.com/web:1', 'securityContext:', '  runAsNonRoot: true'],
  });
  const built = (Dockerfile) => ({
    'web.yaml': web,
    Dockerfile,
    '.podgate.yaml': 'dockerfiles: [{ image: "**", path: Dockerfile }]',
  });
  const WHERE = '(pod: "web-6557b767b4-kjf8d_shop(0b0e7f4c-1d0a-4f0e-9d55-3f5c0a6f2c11)", container: main)';
  const NAMED =
    'Error: container has runAsNonRoot and image has non-numeric user (app), cannot verify user is non-root';
  const AS_ROOT = `Error: container has runAsNonRoot and image will run as root ${WHERE}`;

  it.each([
    [
      `${NAMED} ${WHERE}`,
      built('FROM a\nRUN adduser -u 70 app\nUSER app'),
      /^Not started.*web\.yaml:13: error.*USER 70.*Dockerfile:3: the image names/,
    ],
    [NAMED, built('FROM a\nUSER app'), /matched by its causes.*Dockerfile:2/],
    [
      AS_ROOT,
      built('FROM example.com/base'),
      /Dockerfile:1: the image runs as root.*comes from the base image example\.com\/base/,
    ],
    [AS_ROOT, built('FROM a\nUSER 5'), /Dockerfile:2 gives the image another user/],
    [AS_ROOT, { 'web.yaml': web }, /web\.yaml:13: error.*which Dockerfile builds/],
    [
      `container's runAsUser breaks non-root policy ${WHERE}`,
      { 'web.yaml': `${web.trimEnd()}\n            runAsUser: 0\n` },
      /web\.yaml:14: warning.*non-root-conflict/,
    ],
  ])('leads to the lines: %s', async (pasted, files, pattern) => {
    expect(await answer(pasted, files)).toMatch(pattern);
  });
});

it('answers every kind of question in JSON', async () => {
  const cwd = folder({ 'web.yaml': asRoot });
  const ask = async (name, input) =>
    JSON.parse((await podgate(cwd, ['explain', name, '--format', 'json'], { input })).stdout);
  expect(await ask('psa/hostPorts')).toMatchObject({
    version: 1,
    rules: [{ id: 'psa/hostPorts', failing: expect.stringContaining('hostPort') }],
  });
  expect(await ask('deploy/web')).toMatchObject({ decisions: [{ workload: 'Deployment/shop/web', admitted: true }] });
  expect(await ask('-', PSA)).toMatchObject({
    messages: [
      {
        engine: 'psa',
        outcome: 'refused',
        findings: expect.arrayContaining([expect.objectContaining({ file: 'web.yaml', line: 12 })]),
      },
    ],
  });
});
