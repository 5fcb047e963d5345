import { describe, expect, it } from 'vitest';
import { runScan } from '../../../src/scan/scan.ts';
import { openScan } from '../../../src/scan/settings/settings.ts';
import { chart, hostPid, namespace, scanFiles, stream } from '../../support/objects.ts';
import { repository } from '../../support/repo.ts';
import { finalPods, fixed } from '../../workloads/operators/support.ts';
import { account, changed, judged, priorityClass, runtimeClass, SHOP, told, web } from './support.ts';

const NAMING = web({ pod: 'serviceAccountName: reader\npriorityClassName: urgent\nruntimeClassName: gvisor' });
const HELD = { 'a.yaml': account('reader'), 'p.yaml': priorityClass('urgent'), 'r.yaml': runtimeClass('gvisor') };
const ALL_MISSING = ['error serviceAccount web', 'error priorityClass web', 'error runtimeClass web'];
const OLD_HEADER = '# Written by podgate snapshot. Name this file under state in .podgate.yaml.\n';
const HEADER = `${OLD_HEADER}# It holds every object of these kinds: ServiceAccount PriorityClass RuntimeClass\n`;

const withState = (...documents) => ({ '.podgate.yaml': 'state: [state.yaml]', 'state.yaml': stream(...documents) });

describe('absence', () => {
  it('is not assumed', async () => {
    expect(told(await scanFiles({ 'web.yaml': NAMING }))).toEqual([]);
  });

  it('of an account is a warning where the repository declares the namespace, with the nearest name', async () => {
    const report = await judged({ 'web.yaml': NAMING, 'a.yaml': stream(account('writer'), account('readers')) });
    expect(told(report)).toEqual(['warning serviceAccount web']);
    expect(report.findings[0].message).toContain('the nearest name is "readers"');
    expect(report.workloads[0]).toMatchObject({ admitted: true, builtin: { allowed: true } });
  });

  it('shows in a snapshot that lists the kind, even with no object of it', async () => {
    const report = await scanFiles({ 'web.yaml': NAMING, ...withState(HEADER, namespace('shop')) });
    expect(told(report)).toEqual(ALL_MISSING);
    expect(report.workloads[0].builtin.message).toBe(
      'error looking up service account shop/reader: serviceaccount "reader" not found',
    );
    expect(told(await scanFiles({ 'web.yaml': NAMING, ...HELD, ...withState(HEADER, namespace('shop')) }))).toEqual([]);
  });

  it.each([
    ['an older snapshot', [OLD_HEADER, account('default', { automountServiceAccountToken: false })]],
    ['a file written by hand', [account('other'), priorityClass('other'), runtimeClass('other')]],
  ])('does not show in %s', async (_, documents) => {
    expect(told(await scanFiles({ 'web.yaml': NAMING, ...withState(...documents) }))).toEqual([]);
  });

  it("shows in kubectl's list of accounts only for the namespaces in it", async () => {
    const listing = (inNamespace) => {
      const metadata = { name: 'default', namespace: inNamespace, uid: 'u' };
      return withState({
        apiVersion: 'v1',
        kind: 'List',
        items: [{ apiVersion: 'v1', kind: 'ServiceAccount', metadata }],
      });
    };
    expect(told(await scanFiles({ 'web.yaml': NAMING, ...listing('shop') }))).toEqual([ALL_MISSING[0]]);
    expect(told(await scanFiles({ 'web.yaml': NAMING, ...listing('other') }))).toEqual([]);
  });

  it.each([false, true])('shows in a change that removes the object, with --changed-only %s', async (changedOnly) => {
    const gone = { 'a.yaml': null, 'p.yaml': null, 'r.yaml': null };
    expect(told(await changed({ 'web.yaml': NAMING, ...HELD }, gone, { changedOnly }))).toEqual(ALL_MISSING);
  });

  it('does not show in a move, nor where the change leaves a unit unchecked', async () => {
    const moved = { 'a.yaml': null, ...chart('accounts', { template: account('reader') }) };
    expect(told(await changed({ 'web.yaml': NAMING, ...HELD }, moved, { changedOnly: true }))).toEqual([]);
    const broken = { ...moved, 'accounts/templates/app.yaml': '{{ fail "no" }}' };
    expect(told(await changed({ 'web.yaml': NAMING, ...HELD }, broken))).toEqual(['warning serviceAccount web']);
  });

  it('does not hide what pod security objects to', async () => {
    const files = { 'web.yaml': hostPid({ pod: 'hostPID: true\npriorityClassName: gone' }) };
    const report = await scanFiles({ ...files, ...withState(HEADER, namespace('shop')) });
    expect(told(report).sort()).toEqual(['error hostNamespaces web', 'error priorityClass web']);
  });
});

it('corrects a misspelt name that a snapshot shows to be missing', async () => {
  const files = { 'web.yaml': web({ pod: 'serviceAccountName: raeder' }), ...withState(HEADER, account('reader')) };
  expect(await fixed(files)).toEqual({ exit: 0, changed: { 'web.yaml': web({ pod: 'serviceAccountName: reader' }) } });
});

it('gives the pod what its classes set', async () => {
  const sandbox = { overhead: { podFixed: { cpu: '250m' } }, scheduling: { nodeSelector: { pool: 'sandbox' } } };
  const classes = stream(priorityClass('usual', { globalDefault: true }), runtimeClass('gvisor', sandbox));
  const [spec] = await finalPods({ 'c.yaml': classes, 'web.yaml': web({ pod: 'runtimeClassName: gvisor' }) });
  expect(spec).toMatchObject({
    priority: 100,
    priorityClassName: 'usual',
    overhead: { cpu: '250m' },
    nodeSelector: { pool: 'sandbox' },
  });
  const pod = 'runtimeClassName: gvisor\nnodeSelector: { pool: main }\npriority: 5';
  const report = await judged({ 'c.yaml': classes, 'web.yaml': web({ pod }) });
  expect(told(report).sort()).toEqual(['error priorityClass web', 'error runtimeClass web']);
});

it('renders no other chart for a bump that only relabels an account', async () => {
  const own = (name) => {
    const labelled = account(name).replace('metadata:', 'metadata:\n  labels: { version: "{{ .Chart.Version }}" }');
    return chart(name, { template: stream(labelled, web({ name, pod: `serviceAccountName: ${name}` })) });
  };
  const files = { ...SHOP, ...own('one'), ...own('two') };
  const cwd = repository(files, { 'one/Chart.yaml': files['one/Chart.yaml'].replace('1.0.0', '1.0.1') });
  const { input, head } = await runScan(await openScan({ cwd, base: 'HEAD~1', changedOnly: true, cache: false }));
  expect(head[0].all.filter(({ output }) => output.objects.length > 0).map(({ id }) => id)).not.toContain('two');
  expect(input.tools.renderer.runs).toBe(2);
});

it('is no engine on its own unless asked for', async () => {
  const [files, clusters] = [{ 'web.yaml': web() }, ['kubernetes@1.21']];
  await expect(scanFiles(files, { clusters })).rejects.toThrow('no engine would run');
  expect((await scanFiles(files, { clusters, engines: ['builtin'] })).summary.result).toBe('passed');
});
