import { expect, it } from 'vitest';
import { pinned, routed } from '../../src/base/origin.ts';
import { scan } from '../../src/commands/scan.ts';
import { admitRevisions, resultOf, runScan, withFindings } from '../../src/scan/scan.ts';
import { openScan } from '../../src/scan/settings/settings.ts';
import { chart, hostPid } from '../support/objects.ts';
import { folder } from '../support/repo.ts';

it.each([{ failOn: 'nonsense' }, { unchecked: 'nonsense' }, { set: ['nonsense'] }, { generators: ['nonsense'] }])(
  'refuses %o before it renders anything',
  async (options) => {
    const steps = [];
    const scanning = scan({ cwd: folder(chart('app')), ...options, onProgress: (step) => steps.push(step) });
    await expect(scanning).rejects.toMatchObject({ name: 'UsageError', message: expect.stringContaining('nonsense') });
    expect(steps).toEqual([]);
  },
);

it("freezes each stage's result, and leaves findings as they were when fixes are added", async () => {
  const result = await runScan(await openScan({ cwd: folder({ 'web.yaml': hostPid() }) }));
  const [cluster] = result.head;
  const { all, reviews, discovery } = cluster;
  const parts = [result.input.settings, discovery, cluster, all[0], all[0].output.objects, reviews[0].verdict];
  expect(parts.map(Object.isFrozen)).toEqual(parts.map(() => true));
  expect((await resultOf(result)).report.findings[0].fixes).not.toEqual([]);
  expect([...result.located.findings.values()][0].fixes).toEqual([]);
});

it('keeps the verdict when a tracer crashes, and says that it did', async () => {
  const input = await openScan({ cwd: folder({ 'web.yaml': hostPid() }), fixes: false });
  const [cluster] = (await admitRevisions(input)).head;
  const crashing = pinned(() => {
    throw new TypeError('a slip');
  });
  const origin = routed((path) => ({ origin: crashing, path }));
  const reviews = cluster.reviews.map((one) => ({ ...one, request: { ...one.request, origin } }));
  const { report } = await resultOf(await withFindings(input, { head: [{ ...cluster, reviews }], base: [] }));
  expect(report.findings).toMatchObject([{ rule: 'psa/hostNamespaces', approximate: true }]);
  expect(report.notes).toEqual([expect.stringMatching(/failed while tracing web.yaml.*a slip/)]);
});
