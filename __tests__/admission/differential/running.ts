import { readFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { expect } from 'vitest';
import { podgate } from '../../support/repo.ts';
import { layOut, scan } from './compare.ts';
import { seeded } from './generate/random.ts';
import { templateIn, workload } from './generate/workloads.ts';
import { pathOf, until } from './server/client.ts';
import { byDryRun, outcomeOf } from './server/observe.ts';

const LASTING = ['Deployment', 'ReplicaSet', 'ReplicationController', 'StatefulSet', 'DaemonSet', 'Job'];

/** Runs `podgate snapshot` against a control plane, and gives the file's text. */
export async function snapshotOf({ kubeconfig }, flags = []) {
  const root = layOut([]);
  const PATH = [resolve('.tools/bin'), process.env.PATH].join(delimiter);
  const env = { PATH, KUBECONFIG: kubeconfig, KUBECACHEDIR: join(kubeconfig, '../cache') };
  const args = ['snapshot', ...flags, '--output', 'snapshot.yaml', '--context', 'test'];
  expect(await podgate(root, args, { env })).toMatchObject({ exit: 0, stderr: '' });
  return readFileSync(join(root, 'snapshot.yaml'), 'utf8');
}

const nextStart = async ({ api }, one) => outcomeOf(await byDryRun(api, one, `${one.metadata.name}-next`));

/** Starts generated workloads with their real controllers, and gives those whose pods are admitted. */
export async function startWorkloads(plane, namespaces, seed, size) {
  const random = seeded(seed);
  const options = { namespaces: namespaces.map(({ metadata }) => metadata.name), mistakes: 0 };
  const started = [];
  for (let index = 0; started.length < size; index++) {
    const one = workload(random, `running-${index}`, options);
    if (!LASTING.includes(one.kind) || one.spec.volumeClaimTemplates || templateIn(one).spec.os) continue;
    const [first] = templateIn(one).spec.containers;
    Object.assign(first, {
      env: [{ name: 'PASSWORD', value: 'app-password-value' }],
      args: ['--token=app-token-value'],
    });
    templateIn(one).metadata.annotations['example.com/note'] = 'app-note-value';
    if (one.kind !== 'DaemonSet' && one.kind !== 'Job') one.spec.replicas = 2;
    const isAccepted = (await plane.api.create(one, { dryRun: true })).status === 201;
    if (!isAccepted || (await nextStart(plane, one)).stage !== 'admitted') continue;
    await plane.api.mustCreate(one);
    started.push(one);
  }
  await until('the pods', async () => {
    const running = new Set(
      (await plane.api.send('GET', '/api/v1/pods')).body.items.map(({ metadata }) => metadata.labels?.workload),
    );
    return started.every(({ metadata }) => running.has(metadata.name));
  });
  return started;
}

/** Gives each Namespace an enforce level, on the server and in the objects. */
export async function tighten({ api }, namespaces) {
  for (const [index, one] of namespaces.entries()) {
    const labels = { 'pod-security.kubernetes.io/enforce': index < 2 ? 'baseline' : 'restricted' };
    Object.assign(one.metadata.labels, labels);
    await api.send('PATCH', pathOf(one), { metadata: { labels } });
  }
  const metadata = { name: 'probe', namespace: namespaces.at(-1).metadata.name };
  const probe = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata,
    spec: { hostPID: true, containers: [{ name: 'app', image: 'app' }] },
  };
  await until('the labels', async () =>
    /violates PodSecurity/.test((await api.create(probe, { dryRun: true })).body.message),
  );
}

/** The recorded pods, alone and beside their templates, get the verdicts that the server gives their next start. */
export async function expectNextStarts(plane, state, started, pods) {
  const outcomes = await Promise.all(started.map((one) => nextStart(plane, one)));
  const seen = started.map(({ kind, metadata }, index) => {
    const { stage, message } = outcomes[index];
    return {
      kind,
      name: metadata.name,
      admitted: stage === 'admitted',
      message: stage === 'psa' ? message : undefined,
    };
  });
  const byName = (a, b) => a.name.localeCompare(b.name);
  for (const templates of [[], started]) {
    const root = layOut([...state, ...templates], { '.podgate.yaml': 'running: [pods.yaml]\n', 'pods.yaml': pods });
    const { workloads } = await scan(root, plane);
    const predicted = workloads.map(({ kind, name, admitted, psa }) => ({
      kind,
      name,
      admitted,
      message: psa?.message,
    }));
    expect(predicted.sort(byName)).toEqual(seen.toSorted(byName));
  }
  plane.count('running workloads', started.length);
  plane.count('of them stranded', seen.filter(({ admitted }) => !admitted).length);
  return seen;
}
