import { expect, test, vi } from 'vitest';
import { scan } from '../../src/commands/scan.ts';
import { findRules } from '../../src/explain/rule.ts';
import { explainWorkload } from '../../src/explain/workload.ts';
import { chart, deployment, stream } from '../support/objects.ts';
import { folder, repository } from '../support/repo.ts';

const batches = vi.hoisted(() => []);

// The plugin is added to the list, and nothing else in podgate knows of it.
vi.mock('../../src/admission/plugins.ts', async (original) => {
  const { objectsOf } = await import('../../src/admission/lookup.ts');
  const BUDGET = { group: 'example.com', kind: 'GpuBudget', role: 'policy' };
  const judge = ({ pod, context, template }) => {
    const [budget] = objectsOf(context, BUDGET, context.request.namespace);
    const violations = pod.spec.containers.flatMap(({ name, resources }, index) => {
      const asked = resources?.limits?.gpu ?? 0;
      const path = ['spec', 'containers', index, 'resources', 'limits', 'gpu'];
      const found = `${template.owner.kind} asks for ${asked} GPUs`;
      return asked > (budget?.content.spec.max ?? Infinity)
        ? [{ rule: 'gpu/budget', severity: 'error', path, container: name, value: `${asked}`, found }]
        : [];
    });
    const allowed = violations.length === 0;
    return { allowed, pod, violations, result: { allowed, message: violations[0]?.found } };
  };
  const plugin = {
    id: 'GpuBudget',
    phase: 'validate',
    engine: { name: 'gpu' },
    kinds: [BUDGET],
    rules: [
      { id: 'gpu/budget', summary: 'A container keeps to its GPU budget.', remedy: 'Ask for less.', versions: '' },
    ],
    async run(requests) {
      batches.push(requests.length);
      await new Promise((resolve) => setTimeout(resolve));
      return requests.map(judge);
    },
  };
  return { PLUGINS: [...(await original()).PLUGINS, plugin] };
});

const budget = (max) =>
  stream({ apiVersion: 'example.com/v1', kind: 'GpuBudget', metadata: { name: 'b' }, spec: { max } });
const asking = (gpu, name = 'web') => deployment({ name, container: `resources:\n  limits:\n    gpu: ${gpu}` });
const lineOf = (text, word) => text.split('\n').findIndex((line) => line.includes(word)) + 1;

test('its result and its finding reach the report, from one batch', async () => {
  batches.length = 0;
  const cwd = folder({ 'budget.yaml': budget(1), 'a.yaml': asking(2), 'b.yaml': asking(1, 'small') });
  const { workloads, findings, clusters } = await scan({ cwd, fixes: false });
  expect(workloads).toMatchObject([
    { name: 'web', admitted: false, gpu: { allowed: false, message: 'Deployment asks for 2 GPUs' } },
    { name: 'small', admitted: true, gpu: { allowed: true } },
  ]);
  expect(findings).toMatchObject([{ rule: 'gpu/budget', file: 'a.yaml', line: lineOf(asking(2), 'gpu:') }]);
  expect([clusters[0].engines.includes('gpu'), batches]).toEqual([true, [2]]);
});

test('an engines list that leaves it out switches it off', async () => {
  const cwd = folder({ 'budget.yaml': budget(1), 'a.yaml': asking(2) });
  expect((await scan({ cwd, engines: ['psa'] })).summary.result).toBe('passed');
  expect((await scan({ cwd, engines: ['gpu'] })).summary.result).toBe('failed');
});

test('explain knows its rule and its verdict', async () => {
  expect(JSON.stringify(findRules('gpu/budget'))).toContain('keeps to its GPU budget');
  const [account] = await explainWorkload('deploy/web', {
    cwd: folder({ 'budget.yaml': budget(1), 'a.yaml': asking(2) }),
  });
  expect(account.verdict).toBe('by the gpu engine.');
  expect(JSON.stringify(account.stages)).toContain('Deployment asks for 2 GPUs [gpu/budget]');
});

test.each([
  ['its object', { 'budgets/templates/app.yaml': budget(0) }],
  ['a field that only it reads', { 'app/templates/app.yaml': asking(2) }],
])('--changed-only sees a change to %s', async (_, change) => {
  const cwd = repository(
    { ...chart('budgets', { template: budget(1) }), ...chart('app', { template: asking(1) }) },
    change,
  );
  const { findings } = await scan({ cwd, base: 'HEAD~1', changedOnly: true, fixes: false });
  expect(findings).toMatchObject([{ rule: 'gpu/budget', status: 'new' }]);
});

test('the search finds a switch that only changes resources', async () => {
  const container = '{{- if eq .Values.mode "train" }}\nresources:\n  limits:\n    gpu: 4\n{{- end }}';
  const cwd = folder({
    'budget.yaml': budget(1),
    ...chart('app', { values: 'mode: serve', template: deployment({ container }) }),
  });
  const { findings } = await scan({ cwd, fixes: false });
  expect(findings).toMatchObject([{ rule: 'gpu/budget', severity: 'warning', condition: 'with mode=train' }]);
});
