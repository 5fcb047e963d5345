import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { PSA_SERVER, PSP_SERVER } from '../../../scripts/tools/catalog.mjs';
import { has } from '../../support/programs.ts';
import { podgate } from '../../support/repo.ts';
import { compareBuiltin, compareTotals } from './builtin.ts';
import { clusterFlags, disagreements, layOut, scan, sourceOf, stateDisagreements } from './compare.ts';
import { builtinRound, crowdedRound } from './generate/builtin.ts';
import { addonsOf, grantedPsp, namespacesIn, openNamespaces, withInjection } from './generate/injection.ts';
import { admissionConfiguration, EXEMPT_NAMESPACE, namespace } from './generate/namespaces.ts';
import { randomPsp } from './generate/policies.ts';
import { seeded } from './generate/random.ts';
import { psaRound, pspRound } from './generate/rounds.ts';
import { expectNextStarts, snapshotOf, startWorkloads, tighten } from './running.ts';
import { pathOf } from './server/client.ts';
import { startControlPlane } from './server/control-plane.ts';
import { observe } from './server/observe.ts';
import { applyState, furnish, removeState } from './server/state.ts';
import { withWebhook } from './server/webhook.ts';

// One file, so that one control plane runs at a time. scripts/differential.mjs sets the plan of a long run.
const SHORT = {
  seed: 1,
  psa: { servers: [PSA_SERVER], rounds: 2 },
  psp: { servers: [PSP_SERVER], rounds: 3 },
  builtin: { servers: [PSA_SERVER, PSP_SERVER], rounds: 1 },
};
const { seed, psa, psp, builtin } = JSON.parse(process.env.PODGATE_DIFFERENTIAL ?? JSON.stringify(SHORT));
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

async function expectAgreement(plane, report, workloads, apart) {
  const outcomes = await observe(plane, workloads);
  plane.count(apart ?? 'workloads', workloads.length);
  for (const { stage, live, warning } of apart ? [] : outcomes) {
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

/** A webhook injects as Istio and Vault do. Gives the server's answers, and the workloads that reached the webhook. */
async function compareInjected(plane, round, hasCni, others = []) {
  const { state, workloads } = withInjection(round, seed);
  const seen = {};
  await withState(plane, state, () =>
    withWebhook(plane, namespacesIn(state), { hasCni }, async (reached) => {
      const report = await scan(
        layOut([...others, ...state, ...workloads], { '.podgate.yaml': addonsOf(hasCni) }),
        plane,
      );
      const outcomes = await expectAgreement(plane, report, workloads, 'behind the webhook');
      Object.assign(seen, { outcomes, reached: workloads.map(({ metadata }) => reached.has(metadata.name)) });
    }),
  );
  return seen;
}

/** Records what runs, then tightens the labels, and makes whatever `change` does to the policies. */
async function compareRunning(plane, policies, others, change) {
  const namespaces = openNamespaces(numbers(4).map((number) => `running-${number}`));
  const state = [...namespaces, ...policies];
  await withState(plane, state, () =>
    withWebhook(plane, namespaces, {}, async () => {
      const started = await startWorkloads(
        plane,
        namespaces,
        seed,
        Math.min(8 * Math.max(psa.rounds, psp.rounds), 120),
      );
      const pods = await snapshotOf(plane, [
        '--pods',
        ...namespaces.flatMap(({ metadata }) => ['--namespace', metadata.name]),
      ]);
      expect(pods).not.toMatch(/-value|env:|args:|image:|uid:|nodeName/);
      expect(pods.match(/^kind: Pod$/gm)).toHaveLength(started.length);
      const changed = (await change?.()) ?? policies;
      await tighten(plane, namespaces);
      const seen = await expectNextStarts(plane, [...others, ...namespaces, ...changed], started, pods);
      expect(new Set(seen.map(({ admitted }) => admitted)).size).toBe(2);
      for (const one of started) await plane.api.remove(one);
    }),
  );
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

    it.each([false, true])('judges what a webhook injects, with CNI %s', async (hasCni) => {
      const round = psaRound(seed, 2000 + hasCni, { size: Math.min(25 * psa.rounds, 400), mistakes: 0 });
      const { outcomes } = await compareInjected(plane, round, hasCni, [admission, exempt]);
      expect(outcomes.some(({ message }) => /"istio-(?:init|proxy)"/.test(message))).toBe(true);
    });

    it('tells from snapshot --pods what a tighter label would strand', () => compareRunning(plane, [], [admission]));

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
        const snapshot = await snapshotOf(plane);
        expect(snapshot).not.toMatch(/kind: Secret|managedFields|resourceVersion/);
        const root = layOut(workloads, { '.podgate.yaml': 'state: [cluster.yaml]\n', 'cluster.yaml': snapshot });
        await expectAgreement(plane, await scan(root, plane), workloads);
      });
    });

    it.each([false, true])('admits, injects and admits again, with CNI %s', async (hasCni) => {
      const round = pspRound(seed, 2000 + hasCni, { size: Math.min(20 * psp.rounds, 400), mistakes: 0, policies: 0 });
      // The first fills a user in and allows no capability; a pod that it admits may have to move to the second.
      const ranges = [{ min: 1000, max: 2000 }];
      const meshed = namespacesIn(round.state).slice(0, 2);
      round.state.push(
        ...grantedPsp(`0-ranged-${hasCni}`, { runAsUser: { rule: 'MustRunAs', ranges }, allowedCapabilities: [] }),
        ...meshed.flatMap(({ metadata: { name } }) =>
          grantedPsp(`1-${name}`, { privileged: false, hostPID: false }, name),
        ),
      );
      const { outcomes, reached } = await compareInjected(plane, round, hasCni);
      const refused = reached.filter((_, index) => outcomes[index].stage === 'psp');
      plane.count('refused by PSP before the webhook', refused.filter((one) => !one).length);
      plane.count('after it', refused.filter(Boolean).length);
      expect(new Set(refused).size).toBe(2);
    });

    it('leaves out of snapshot --pods what a PSP filled in', async () => {
      const filling = (min) => ({
        runAsUser: { rule: 'MustRunAs', ranges: [{ min, max: min + 999 }] },
        fsGroup: { rule: 'MustRunAs', ranges: [{ min, max: min }] },
      });
      const [before, ...grant] = grantedPsp('filling', {
        ...filling(1000),
        requiredDropCapabilities: ['ALL'],
        allowedCapabilities: [],
      });
      const [after] = grantedPsp('filling-anew', filling(5000));
      await compareRunning(plane, [before, ...grant], [], async () => {
        await plane.api.send('PATCH', pathOf(before), { spec: { ...after.spec, requiredDropCapabilities: null } });
        await applyState(plane, []);
        return [{ ...after, metadata: before.metadata }, ...grant];
      });
    });

    it('admits what fix --all has fixed', () =>
      compareFixed(plane, pspRound(seed, 1002, { size: Math.min(30 * psp.rounds, 300), mistakes: 0 })));
  });
}

for (const version of builtin.servers) {
  describe.skipIf(!has(`kube-apiserver-${version}`))(`The other built-in plugins on ${version}`, () => {
    const plane = usingControlPlane(version, {});

    it.each(numbers(builtin.rounds))('agree on verdicts and messages in round %i', (round) =>
      compareBuiltin(plane, round, builtinRound(seed, round)),
    );

    it('agree on how many replicas a quota has room for', () =>
      compareTotals(plane, crowdedRound(seed, 0, Math.min(12 * builtin.rounds, 100))));
  });
}
