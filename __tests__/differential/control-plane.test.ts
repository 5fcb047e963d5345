import { readFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { PSA_SERVER, PSP_SERVER } from '../../scripts/tools/catalog.mjs';
import { has } from '../support/programs.ts';
import { podgate } from '../support/repo.ts';
import { clusterFlags, disagreements, layOut, scan, sourceOf, stateDisagreements } from './compare.ts';
import { admissionConfiguration, EXEMPT_NAMESPACE, namespace } from './generate/namespaces.ts';
import { randomPsp } from './generate/policies.ts';
import { seeded } from './generate/random.ts';
import { psaRound, pspRound } from './generate/rounds.ts';
import { startControlPlane } from './server/control-plane.ts';
import { observe } from './server/observe.ts';
import { applyState, furnish, removeState } from './server/state.ts';

// One file, so that one control plane runs at a time. scripts/differential.mjs sets the plan of a long run.
const SHORT = { seed: 1, psa: { servers: [PSA_SERVER], rounds: 2 }, psp: { servers: [PSP_SERVER], rounds: 3 } };
const { seed, psa, psp } = JSON.parse(process.env.PODGATE_DIFFERENTIAL ?? JSON.stringify(SHORT));
const numbers = (count) => Array.from({ length: count }, (_, index) => index + 1);
const minorOf = (version) => Number(version.split('.')[1]);

/** Starts a control plane for the enclosing suite, and says at its end what was compared. */
function usingControlPlane(version, options, initial = []) {
  const [plane, counts] = [{}, new Map()];
  plane.count = (name, more = 1) => counts.set(name, (counts.get(name) ?? 0) + more);
  beforeAll(async () => {
    Object.assign(plane, await startControlPlane(version, options));
    await furnish(plane);
    await applyState(plane, initial);
  });
  afterAll(() => {
    plane.stop?.();
    console.log(`${version}, seed ${seed}: ${[...counts].map(([name, count]) => `${count} ${name}`).join(', ')}`);
  });
  return plane;
}

/** Runs `body` with the objects in the cluster, and gives it those that the API refused. */
async function withState(plane, objects, body) {
  try {
    await body(await applyState(plane, objects));
  } finally {
    await removeState(plane, objects);
  }
}

async function expectAgreement(plane, report, workloads) {
  const outcomes = await observe(plane, workloads);
  plane.count('workloads', workloads.length);
  for (const { stage, live, warning } of outcomes) {
    plane.count(stage === 'admitted' ? stage : `refused (${stage})`);
    if (live) plane.count('by real controllers');
    if (warning) plane.count('with a warning');
  }
  expect(disagreements(report, workloads, outcomes)).toEqual([]);
  return outcomes;
}

function compareRound(plane, { state, workloads }, others = []) {
  return withState(plane, state, async (refused) => {
    const report = await scan(layOut([...others, ...state, ...workloads]), plane);
    expect.soft(stateDisagreements(report, state, refused)).toEqual([]);
    await expectAgreement(plane, report, workloads);
  });
}

/** The server admits a workload once the edits offered for all its errors are made. A partial fix is only compared. */
function compareFixed(plane, { state, workloads }, others = []) {
  return withState(plane, state, async () => {
    const root = layOut([...others, ...state, ...workloads], { '.podgate.yaml': `fixes: ${workloads.length}\n` });
    const { findings } = await scan(root, plane, []);
    const lacksEdit = ({ severity, fixes }) =>
      severity === 'error' && !fixes.some(({ kind, verified }) => kind === 'edit' && verified);
    const partial = new Set(findings.filter(lacksEdit).map(({ workload }) => workload?.name));
    await podgate(root, ['fix', '--all', ...clusterFlags(plane)]);
    const after = workloads.map((one) => parse(readFileSync(sourceOf(root, one), 'utf8'), { version: '1.1' }));
    const changed = after.filter((one, index) => JSON.stringify(one) !== JSON.stringify(workloads[index]));
    const outcomes = await expectAgreement(plane, await scan(root, plane), changed);
    const promised = changed.flatMap((one, index) =>
      partial.has(one.metadata.name) ? [] : { ...outcomes[index], workload: JSON.stringify(one) },
    );
    plane.count('changed by fix', changed.length);
    plane.count('fixed in full', promised.length);
    expect(promised.length).toBeGreaterThan(0);
    expect(promised.filter(({ stage }) => stage !== 'admitted')).toEqual([]);
  });
}

for (const version of psa.servers) {
  describe.skipIf(!has(`kube-apiserver-${version}`))(`Pod Security Admission on ${version}`, () => {
    const random = seeded(seed);
    const admission = admissionConfiguration(random, minorOf(version));
    const exempt = namespace(random, EXEMPT_NAMESPACE, { labelled: 1 });
    const plane = usingControlPlane(version, { admission }, [exempt]);

    it.each(numbers(psa.rounds))('agrees on verdicts, messages and warnings in round %i', (round) =>
      compareRound(plane, psaRound(seed, round), [admission, exempt]),
    );

    it('admits what fix --all has fixed', () =>
      compareFixed(plane, psaRound(seed, 0, { size: Math.min(40 * psa.rounds, 400), mistakes: 0 }), [
        admission,
        exempt,
      ]));
  });
}

for (const version of psp.servers) {
  describe.skipIf(!has(`kube-apiserver-${version}`))(`PodSecurityPolicy on ${version}`, () => {
    const plane = usingControlPlane(version, { psp: true });

    it.each(numbers(psp.rounds))('agrees on verdicts, policies and messages in round %i', (round) =>
      compareRound(plane, pspRound(seed, round)),
    );

    it('agrees when the cluster has no policy', () =>
      compareRound(plane, pspRound(seed, 1000, { size: 10, policies: 0 })));

    it('refuses exactly the policies that podgate calls invalid', async () => {
      const random = seeded(seed);
      const policies = numbers(100 * psp.rounds).map((number) => randomPsp(random, `odd-${number}`, 0.9));
      const answers = await Promise.all(policies.map((policy) => plane.api.create(policy, { dryRun: true })));
      const refused = new Map(
        answers.flatMap(({ status, body }, index) => (status === 201 ? [] : [[policies[index], body.message]])),
      );
      plane.count('odd policies', policies.length);
      plane.count('of them refused', refused.size);
      expect(stateDisagreements(await scan(layOut(policies), plane), policies, refused)).toEqual([]);
    });

    it('agrees when policies and grants come from a snapshot', () => {
      const { state, workloads } = pspRound(seed, 1001);
      return withState(plane, state, async () => {
        const metadata = { name: 'password', namespace: 'default' };
        await plane.api.mustCreate({ apiVersion: 'v1', kind: 'Secret', metadata, stringData: { key: 'value' } });
        const root = layOut(workloads, { '.podgate.yaml': 'state: [cluster.yaml]\n' });
        const PATH = [resolve('.tools/bin'), process.env.PATH].join(delimiter);
        const env = { PATH, KUBECONFIG: plane.kubeconfig, KUBECACHEDIR: join(plane.kubeconfig, '../cache') };
        expect(
          await podgate(root, ['snapshot', '--output', 'cluster.yaml', '--context', 'test'], { env }),
        ).toMatchObject({ exit: 0 });
        expect(readFileSync(join(root, 'cluster.yaml'), 'utf8')).not.toMatch(
          /kind: Secret|managedFields|resourceVersion/,
        );
        await expectAgreement(plane, await scan(root, plane), workloads);
      });
    });

    it('admits what fix --all has fixed', () =>
      compareFixed(plane, pspRound(seed, 1002, { size: Math.min(30 * psp.rounds, 300), mistakes: 0 })));
  });
}
