import fc from 'fast-check';
import { expect, it } from 'vitest';
import { audit } from '../../src/commands/audit.ts';
import { chart, deployment, hostPid, namespace, scanFiles } from '../support/objects.ts';
import { folder, podgate } from '../support/repo.ts';

const MACHINE = (name) => `apiVersion: kubevirt.io/v1\nkind: VirtualMachine\nmetadata: { name: ${name} }\nspec: {}\n`;
const DOCUMENTS = {
  workload: (name) => hostPid({ name }),
  custom: MACHINE,
  borrowing: (name) =>
    `apiVersion: argoproj.io/v1alpha1\nkind: Rollout\nmetadata: { name: ${name} }\nspec: { workloadRef: { name: a } }\n`,
  fragment: (name) => `apiVersion: apps/v1\nkind: Deployment\nmetadata: { name: ${name} }\nspec: { replicas: 2 }\n`,
  untyped: (name) => hostPid({ name }).replace('Deployment', 'deployment'),
  broken: (name) => `${hostPid({ name })}  a: [`,
};
const LAYOUTS = {
  plain: (at, text) => ({ [`${at}/o.yaml`]: text }),
  patch: (at, text) => ({ [`${at}/patch.yaml`]: text }),
  chart: (at, text) => ({ ...chart(at, { template: text }), [`${at}/ci/other.yaml`]: 'a: 1' }),
  overlay: (at, text) => ({
    [`${at}/b/o.yaml`]: text,
    [`${at}/b/kustomization.yaml`]: 'resources: [o.yaml]',
    [`${at}/kustomization.yaml`]: 'resources: [b]',
  }),
  remote: (at, text) => ({
    [`${at}/o.yaml`]: text,
    [`${at}/kustomization.yaml`]: 'resources: [https://example.com/a.yaml, o.yaml]',
  }),
  component: (at, text) => ({
    [`${at}/o.yaml`]: text,
    [`${at}/kustomization.yaml`]: 'kind: Component\nresources: [o.yaml]',
  }),
  excluded: (at, text) => ({ [`skip/${at}/o.yaml`]: text }),
};

it('leaves no file and no workload without a state', async () => {
  const part = fc.tuple(fc.constantFrom(...Object.keys(LAYOUTS)), fc.constantFrom(...Object.keys(DOCUMENTS)));
  const holds = async (parts) => {
    const trees = parts.map(([layout, document], index) =>
      LAYOUTS[layout](`u${index}`, DOCUMENTS[document](`w${index}`)),
    );
    const files = Object.assign({}, ...trees);
    const { ledger, workloads } = await scanFiles(files, { exclude: ['skip'] });
    expect(ledger.files.map(({ file }) => file)).toEqual(Object.keys(files).sort());
    for (const { state, code } of ledger.files)
      expect(code !== undefined).toBe(['unchecked', 'set-aside'].includes(state));
    for (const [index, tree] of trees.entries()) {
      const holder = Object.keys(tree).find((file) => tree[file].includes(`w${index}`));
      const { state, code } = ledger.files.find(({ file }) => file === holder);
      const isListed = [...workloads, ...ledger.objects].some(({ name }) => name === `w${index}`);
      expect(isListed || state === 'unchecked' || ['excluded', 'unread'].includes(code), holder).toBe(true);
    }
  };
  await fc.assert(fc.asyncProperty(fc.array(part, { minLength: 3, maxLength: 6 }), holds), { seed: 12, numRuns: 25 });
});

it('says what was not judged in the closing line, the comment and list', async () => {
  const cwd = folder({
    'web.yaml': deployment(),
    'machine.yaml': MACHINE('store'),
    'old/a.yaml': hostPid(),
    '.podgate.yaml': 'exclude: [old]',
  });
  for (const format of ['text', 'markdown'])
    expect((await podgate(cwd, ['scan', '--format', format])).stdout).toMatch(
      /Not judged: 1 excluded file, 1 custom resource/,
    );
  expect((await podgate(cwd, ['list'])).stdout).toMatch(
    /VirtualMachine\/store.*4 files: 1 judged, 1 read, 2 set aside/s,
  );
});

it.each([
  ['a custom resource', { 'machine.yaml': MACHINE('store') }, {}, 'VirtualMachine/store'],
  [
    'an unchecked unit that may go anywhere',
    { 'k/kustomization.yaml': 'resources: [https://example.com/a.yaml]' },
    {},
    'k is unchecked',
  ],
  [
    'a workload beyond PATH',
    { 'other.yaml': hostPid({ name: 'other' }) },
    { paths: ['web.yaml'] },
    'other.yaml is outside',
  ],
  [
    'an excluded one',
    { 'other.yaml': hostPid({ namespace: 'default' }) },
    { exclude: ['other.yaml'] },
    'other.yaml is excluded',
  ],
])('advises no stricter level beside %s', async (_, more, options, what) => {
  const files = { 'ns.yaml': namespace('default', 'privileged'), 'web.yaml': deployment() };
  const rowOf = async (all, own) => (await audit({ cwd: folder(all), ...own })).audit.namespaces[0];
  expect(await rowOf(files)).toMatchObject({ strictest: 'baseline', unseen: { count: 0 } });
  expect(await rowOf({ ...files, ...more }, options)).toMatchObject({
    strictest: 'privileged',
    unseen: { items: [expect.stringContaining(what)] },
  });
});
