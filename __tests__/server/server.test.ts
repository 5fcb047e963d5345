import { chmodSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { PSA_SERVER } from '../../scripts/tools/catalog.mjs';
import { findOnPath } from '../../scripts/tools/path.mjs';
import { serverRights } from '../../src/server/rights.ts';
import { EXEMPT_NAMESPACE } from '../admission/differential/generate/namespaces.ts';
import { psaRound } from '../admission/differential/generate/rounds.ts';
import { pathOf, until } from '../admission/differential/server/client.ts';
import { LIMITED_USER, startControlPlane } from '../admission/differential/server/control-plane.ts';
import { observe } from '../admission/differential/server/observe.ts';
import { applyState, furnish } from '../admission/differential/server/state.ts';
import { chart, deployment, hostPid, namespace, stream } from '../support/objects.ts';
import { vap } from '../support/policies.ts';
import { has } from '../support/programs.ts';
import { folder, podgate, repository } from '../support/repo.ts';
import { serveWebhooks } from './webhooks.ts';

const CONFIG = { '.podgate.yaml': `clusters: [{ name: prod, cluster: kubernetes@1.34, context: ${LIMITED_USER} }]` };
const RIGHTS = parseAllDocuments(serverRights()).map((document) => document.toJS());
const hooked = (options) => deployment({ namespace: 'hooked', ...options });
const foreign = (text, tag = 1) => text.replace('example.com/app:1', `elsewhere.example/app:${tag}`);
const labelled = (text, label) => text.replace(/^( {6}labels: \{)/m, `$1 ${label}: "yes",`);
const lineOf = (text, word) => text.split('\n').findIndex((line) => line.includes(word)) + 1;
const barePod = (name, home) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name, namespace: home, labels: { app: name } },
  spec: { containers: [{ name: 'app', image: 'app' }] },
});

describe.skipIf(!has(`kube-apiserver-${PSA_SERVER}`))('--server', () => {
  const plane = {};
  const requests = () =>
    readFileSync(plane.auditLog, 'utf8')
      .split('\n')
      .filter((line) => line.includes(`"user":{"username":"${LIMITED_USER}"`))
      .map((line) => JSON.parse(line));

  async function asked(cwd, flags = [], env = {}) {
    const args = ['scan', '--server', '--format', 'json', ...flags];
    const { exit, stdout } = await podgate(cwd, args, { env: { KUBECONFIG: plane.kubeconfig, ...env } });
    return { exit, ...JSON.parse(stdout) };
  }
  const of = (files) => asked(folder({ ...CONFIG, ...files }));
  const ofChange = (before, after, ...flags) =>
    asked(repository({ ...CONFIG, ...before }, after), ['--base', 'HEAD~1', ...flags]);

  beforeAll(async () => {
    Object.assign(plane, await startControlPlane(PSA_SERVER, {}));
    await furnish(plane);
    const spaces = [
      namespace('hooked', 'baseline', { hooked: 'yes' }),
      namespace('open', 'privileged'),
      namespace('full', 'baseline'),
    ];
    await applyState(
      plane,
      spaces.map((text) => parse(text)),
    );
    const quota = {
      apiVersion: 'v1',
      kind: 'ResourceQuota',
      metadata: { name: 'one', namespace: 'full' },
      spec: { hard: { pods: '1' } },
    };
    await plane.api.mustCreate(...RIGHTS, barePod('web', 'full'), quota);
    await until('the quota', async () => (await plane.api.send('GET', pathOf(quota))).body.status.used?.pods === '1');
    plane.stopWebhooks = await serveWebhooks(plane, 'hooked');
  });

  afterAll(() => {
    plane.stopWebhooks?.();
    plane.stop?.();
  });

  it("puts a webhook's refusal on the values line of the field that it names, and offers no grant", async () => {
    const template = hooked().replace('example.com/app:1', '{{ .Values.image }}');
    const report = await of(chart('app', { values: 'a: 1\nimage: elsewhere.example/app:1\n', template }));
    expect(report).toMatchObject({
      exit: 1,
      findings: [{ rule: 'server/refused', file: 'app/values.yaml', line: 2, fixes: [] }],
      workloads: [{ admitted: false, server: { confirmed: true, disagrees: true } }],
    });
    expect(report.findings[0].message).toContain('has an invalid image repo');
  });

  it('marks the line approximate where the words name no field', async () => {
    expect((await of({ 'a.yaml': labelled(hooked(), 'frozen') })).findings).toMatchObject([
      { line: 1, approximate: true },
    ]);
  });

  it('sees the container that an unknown injector adds', async () => {
    const { findings } = await of({ 'a.yaml': labelled(hooked(), 'traced') });
    expect(findings).toMatchObject([{ rule: 'server/refused', message: expect.stringContaining('"tracer"') }]);
  });

  it('keeps the exact finding where the prediction was right', async () => {
    const text = hostPid({ namespace: 'hooked' });
    expect(await of({ 'a.yaml': text })).toMatchObject({
      findings: [{ rule: 'psa/hostNamespaces', line: lineOf(text, 'hostPID') }],
      workloads: [{ server: { confirmed: true, allowed: false } }],
    });
  });

  it('lets the server admit what the prediction refuses, and says so', async () => {
    const files = { ...CONFIG, 'a.yaml': hostPid({ namespace: 'open' }) };
    const report = await of(files);
    expect(report).toMatchObject({ exit: 0, findings: [], summary: { confirmed: 1, refused: 0 } });
    expect(report.notes).toContainEqual(expect.stringContaining('The cluster admits Deployment/open/web'));
    const env = { KUBECONFIG: plane.kubeconfig };
    const { stdout } = await podgate(folder(files), ['scan', '--server', '--format', 'markdown'], { env });
    expect(stdout.split('\n').find((line) => line.startsWith('#'))).toContain('the cluster confirmed 1 of 1 workload');
  });

  it('counts a refusal as existing if the server refuses the pod of the base too', async () => {
    const refused = { 'a.yaml': foreign(hooked()) };
    expect(await ofChange(refused, { 'a.yaml': foreign(hooked(), 2) })).toMatchObject({
      exit: 0,
      findings: [{ status: 'existing' }],
    });
    expect(await ofChange({ 'a.yaml': hooked() }, refused)).toMatchObject({ exit: 1, findings: [{ status: 'new' }] });
  });

  const account = stream({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'new', namespace: 'open' } });
  it.each([
    ['a namespace', {}, { 'n.yaml': namespace('new', 'baseline'), 'a.yaml': deployment({ namespace: 'new' }) }, true],
    [
      'an account',
      {},
      { 's.yaml': account, 'a.yaml': deployment({ namespace: 'open', pod: 'serviceAccountName: new' }) },
      true,
    ],
    [
      'a looser label',
      { 'n.yaml': namespace('full', 'baseline') },
      { 'n.yaml': namespace('full', 'privileged'), 'a.yaml': hostPid({ namespace: 'full' }) },
      true,
    ],
    [
      'a stricter label',
      { 'n.yaml': namespace('open', 'privileged'), 'a.yaml': hostPid({ namespace: 'open' }) },
      { 'n.yaml': namespace('open', 'baseline') },
      false,
    ],
  ])('lets the prediction stand where the change brings %s', async (_, before, after, admitted) => {
    expect(await ofChange(before, after)).toMatchObject({
      exit: admitted ? 0 : 1,
      workloads: [{ admitted, server: { confirmed: false, reason: expect.stringMatching(/this change|yet/) } }],
    });
  });

  it('keeps the warning about a policy that the change brings, and that podgate cannot evaluate', async () => {
    const policy = vap("authorizer.path('/').check('get').allowed()");
    expect(await ofChange({ 'a.yaml': deployment({ namespace: 'open' }) }, { 'p.yaml': policy })).toMatchObject({
      findings: [{ rule: 'vap/own', severity: 'warning' }],
      workloads: [{ server: { confirmed: false } }],
    });
  });

  it("takes a quota for full only of others' pods", async () => {
    const { workloads } = await of({
      'a.yaml': stream(deployment({ namespace: 'full' }), deployment({ name: 'other', namespace: 'full' })),
    });
    expect(workloads).toMatchObject([
      { name: 'web', admitted: true, server: { confirmed: true } },
      { name: 'other', admitted: false, server: { message: expect.stringContaining('exceeded quota') } },
    ]);
  });

  const isUnchecked = (cause) => ({
    exit: 2,
    findings: [],
    unchecked: [{ code: 'server', reason: expect.stringMatching(cause) }],
  });

  it('is unchecked when a webhook does not answer', async () => {
    expect(await of({ 'a.yaml': labelled(hooked(), 'silent') })).toMatchObject(isUnchecked(/failed calling webhook/));
  });

  it('is unchecked when the server is down', async () => {
    const down = readFileSync(plane.kubeconfig, 'utf8')
      .replace(/:\d+"/, ':1"')
      .replace('certificate-authority":"tls.crt"', 'insecure-skip-tls-verify":true');
    const env = { KUBECONFIG: join(folder({ config: down }), 'config') };
    expect(await asked(folder({ ...CONFIG, 'a.yaml': hooked() }), [], env)).toMatchObject(isUnchecked(/refused/));
  });

  // No server since 1.22 lets such a webhook be registered.
  const NO_DRY_RUN = `echo 'Error from server (BadRequest): admission webhook "old.example.com" does not support dry run' >&2; exit 1`;
  it.each([
    ['a webhook cannot take a dry run', NO_DRY_RUN, /does not support dry run/],
    ['the time is up', 'sleep 30', /time limit/],
    ['the answer is no pod', 'echo {}', /no pod/],
  ])('is unchecked when %s', async (_, script, cause) => {
    const bin = folder({ kubectl: `#!/bin/sh\n${script}\n` });
    chmodSync(join(bin, 'kubectl'), 0o755);
    const env = { PATH: bin + delimiter + process.env.PATH };
    expect(await asked(folder({ 'a.yaml': hooked() }), ['--timeout', '2'], env)).toMatchObject(isUnchecked(cause));
  });

  it('does not send two clusters to one context', async () => {
    const files = {
      '.podgate.yaml': `clusters: [{ name: a, context: ${LIMITED_USER} }, { name: b }]`,
      'a.yaml': hooked(),
    };
    expect(await of(files)).toMatchObject(isUnchecked(/cluster b .* no context/));
  });

  it('sends identical pods once, only changed ones with --changed-only, and none without the flag', async () => {
    const sent = async (run) => {
      const before = requests().length;
      await run();
      return requests().length - before;
    };
    expect(await sent(() => of({ 'a.yaml': hooked(), 'b.yaml': hooked() }))).toBe(1);
    const both = (pod) => ({ 'a.yaml': stream(hooked(), hooked({ name: 'other', pod })) });
    expect(await sent(() => ofChange(both(''), both('hostname: a'), '--changed-only'))).toBe(1);
    const env = { KUBECONFIG: plane.kubeconfig };
    expect(await sent(() => podgate(folder({ ...CONFIG, ...both('') }), ['scan'], { env }))).toBe(0);
    expect((await podgate(folder({ '.podgate.yaml': 'server: true' }), ['scan'], { env })).exit).toBe(2);
  });

  it('keeps the login from renderers and generators', async () => {
    const bin = folder({ helm: `#!/bin/sh\nenv >> "$(dirname "$0")/seen"\nexec ${findOnPath('helm')} "$@"\n` });
    chmodSync(join(bin, 'helm'), 0o755);
    const generator = `g=env >> ${join(bin, 'seen')}; cat a.txt`;
    const cwd = folder({ ...CONFIG, ...chart('app', { template: hooked() }), 'a.txt': hooked({ name: 'generated' }) });
    const env = { PATH: bin + delimiter + process.env.PATH, CLOUD_KEY: 'cloud-login' };
    expect((await asked(cwd, ['--generator', generator, '--no-cache'], env)).summary.confirmed).toBe(2);
    expect(readFileSync(join(bin, 'seen'), 'utf8')).not.toMatch(new RegExp(`cloud-login|${plane.kubeconfig}`));
  });

  const rules = RIGHTS.flatMap((role) => (role.rules ?? []).map((rule) => [rule.verbs[0], role, rule]));
  it.each(rules)('needs the right to %s', async (verb, role, rule) => {
    const files = { 'a.yaml': stream(hooked(), barePod('alone', 'open'), deployment({ namespace: 'full' })) };
    const setRules = async (kept, exit) => {
      await plane.api.send('PATCH', pathOf(role), { rules: kept });
      return until('the RBAC cache', async () => {
        const report = await of(files);
        return report.exit === exit && report;
      });
    };
    const { unchecked } = await setRules(
      role.rules.filter((one) => one !== rule),
      2,
    );
    expect(unchecked[0].reason).toContain(`cannot ${verb}`);
    expect((await setRules(role.rules, 0)).summary.confirmed).toBe(3);
  });

  // PODGATE_SERVER_WORKLOADS=640 gives the long run, of over 500 workloads.
  it('agrees with what the real controllers then do', async () => {
    const size = Number(process.env.PODGATE_SERVER_WORKLOADS ?? 40);
    const round = psaRound(1, 1, { size, mistakes: 0 });
    const workloads = round.workloads.filter(({ kind }) => kind !== 'PodTemplate');
    await applyState(plane, [...round.state, parse(namespace(EXEMPT_NAMESPACE))]);
    // Without the Namespaces, the prediction knows nothing of their labels.
    const report = await of({
      'all.yaml': stream(...workloads),
      '.podgate.yaml': `${CONFIG['.podgate.yaml']}\nfixes: false`,
    });
    const outcomes = await observe(plane, workloads, 1);
    const verdicts = Object.fromEntries(report.workloads.map(({ name, admitted }) => [name, admitted]));
    expect(verdicts).toEqual(
      Object.fromEntries(workloads.map(({ metadata }, index) => [metadata.name, outcomes[index].stage === 'admitted'])),
    );
    expect(report.summary.confirmed).toBe(workloads.length);
    const overruled = report.workloads.filter(({ server }) => server.disagrees).length;
    expect(overruled).toBeGreaterThan(0);
    console.log(
      `--server: ${workloads.length} workloads, ${report.summary.refused} refused, ${overruled} predictions overruled`,
    );
  }, 900_000);

  it('has sent nothing but dry runs and lists', () => {
    const kinds = requests().map(({ verb, requestURI }) =>
      verb === 'create' && requestURI.includes('dryRun=All') ? 'dry run' : verb,
    );
    expect(new Set(kinds)).toEqual(new Set(['dry run', 'list']));
  });
});
