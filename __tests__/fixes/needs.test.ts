import { expect, it } from 'vitest';
import { commandOf } from '../../src/fixes/needs.ts';
import { deployment } from '../support/objects.ts';
import { app, fixed, fixesOf, HARDENED, lines, OPENSHIFT, RESTRICTED } from './support.ts';

const withInit = (fields, pod = '') => ({
  'a.yaml': deployment({
    pod: lines(pod, `initContainers: [{ name: init, image: example.com/a, ${fields} }]`),
    container: `securityContext: { ${HARDENED} }`,
  }),
});
const built = (Dockerfile) => ({
  'a.yaml': deployment(),
  Dockerfile,
  'compose.yaml': 'services: { a: { image: example.com/app, build: . } }',
});

it.each([
  [{ command: ['/bin/chown', '-R', '1', '/d'] }, 'chown'],
  [{ command: ['sh', '-c'], args: ['set -e\n  mkdir /d &&  chmod 700 /d'] }, 'chmod'],
  [{ args: ['sh', '-ec', 'if true; then sysctl -w a=1; fi'] }, 'sysctl'],
  [{ command: ['bash', '-c', 'find /d | xargs -r chown 1'] }, 'chown'],
  [{ command: ['iptables-nft', '-L'] }, 'iptables-nft'],
  [{ lifecycle: { postStart: { exec: { command: ['mount', '/a'] } } } }, 'mount'],
  [{ command: ['app', '--mount', '/d', 'chown'] }, undefined],
  [{ command: ['sh', '-c', 'echo waiting for mount point; mountpoint /d'] }, undefined],
])('tells that %j runs %s', (container, name) => {
  expect(commandOf(container)?.name).toBe(name);
});

it.each([
  ['command: [chown, "7:8", /d]', 'fsGroup: 8'],
  ['command: [sysctl, -w, a=1], securityContext: { privileged: true }', 'securityContext.sysctls'],
  ['command: [iptables, -L], securityContext: { capabilities: { add: [NET_ADMIN] } }', 'CNI'],
  ['securityContext: { runAsUser: 0 }', 'needs no root'],
  ['securityContext: { runAsNonRoot: false }', 'needs no root'],
  ['securityContext: { privileged: true }', 'needs no root'],
])('leaves a container with %s even under --all, and says what replaces it', async (fields, words) => {
  const { changes, advice } = await fixed(withInit(fields), { ...RESTRICTED, all: true });
  expect([changes, advice]).toMatchObject([{}, [{ summary: expect.stringContaining(words) }]]);
  expect(changes).toEqual({});
});

it("takes no root container's user away on OpenShift, where the SCC would give it another", async () => {
  expect(
    (await fixed(withInit('args: []', 'securityContext: { runAsUser: 0 }'), { ...OPENSHIFT, all: true })).changes,
  ).toEqual({});
});

it('hardens a container that runs chmod as an ordinary user', async () => {
  expect(
    (await fixed(withInit('command: [chmod, +x, /a], securityContext: { runAsUser: 5 }'), RESTRICTED)).result,
  ).toBe('passed');
});

it('leaves a pod alone that hardening would not get admitted', async () => {
  const files = { 'a.yaml': deployment({ pod: 'hostPID: true' }) };
  expect(await fixed(files, RESTRICTED)).toMatchObject({ files: [], heldBack: 5 });
});

it("takes nothing from a chart's node agent, and offers the grant first", async () => {
  const files = app('pid: true', 'hostPID: {{ .Values.pid }}\nvolumes:\n  - name: proc\n    hostPath: { path: /proc }');
  files['app/templates/app.yaml'] = files['app/templates/app.yaml'].replace('Deployment', 'DaemonSet');
  const { changes, advice } = await fixed(files, { all: true });
  expect([changes, advice[0].summary]).toEqual([{}, expect.stringContaining('node agent')]);
  expect((await fixesOf(files))[0].kind).toBe('grant');
});

it("keeps a container's port where one value gives the host's too", async () => {
  const files = app('port: 80', '', 'ports:\n  - containerPort: {{ .Values.port }}\n    hostPort: {{ .Values.port }}');
  expect((await fixed(files, { all: true })).changes).toEqual({});
});

it('sets no shared value that would reach a root container', async () => {
  const context = 'securityContext: {{ toJson .Values.securityContext }}';
  const files = app(
    'securityContext: {}',
    `initContainers: [{ name: own, image: a, command: [chown, a, /d], ${context} }]`,
    context,
  );
  const { text } = await fixed(files, { ...RESTRICTED, all: true });
  expect(text('app/values.yaml')).not.toMatch(/runAs|capabilities/);
});

it.each([
  ['FROM a\nUSER 5', { changesBehaviour: false, note: undefined }, undefined],
  ['FROM example.com/unknown', { changesBehaviour: false, note: expect.stringContaining('numeric USER') }, undefined],
  ['FROM scratch', { changesBehaviour: true, note: expect.stringContaining('runs as root (Dockerfile:1)') }, '65534'],
  ['FROM debian:12', { changesBehaviour: true }, '65534'],
  ['FROM a\nRUN useradd -u 1001 app\nUSER app', { changesBehaviour: true }, '1001'],
  ['FROM a\nUSER app', { kind: 'advice', note: expect.stringContaining('names its user "app"') }, undefined],
])('knows what runAsNonRoot does to an image from %j', async (dockerfile, expected, uid) => {
  const [fix] = await fixesOf(built(dockerfile), RESTRICTED);
  expect(fix).toMatchObject(expected);
  expect(/runAsUser: (\d+)/.exec(fix.diff)?.[1]).toBe(uid);
});
