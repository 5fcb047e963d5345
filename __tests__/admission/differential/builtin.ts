import { expect } from 'vitest';
import { podgate } from '../../support/repo.ts';
import { layOut } from './compare.ts';
import { snapshotOf } from './running.ts';
import { pathOf, until } from './server/client.ts';
import { byDryRun } from './server/observe.ts';
import { applyState } from './server/state.ts';

const PLUGINS = {
  ServiceAccount: /^error looking up/,
  Priority: /PriorityClass name|^no PriorityClass/,
  RuntimeClass: /^pod rejected|^conflict/,
  LimitRanger: /per (?:Container|Pod)/,
  validation: /Invalid value/,
  PodSecurity: /^violates/,
  ResourceQuota: /^(?:failed|exceeded) quota/,
};

/** Go walks maps in no fixed order, so a list of errors is compared as a set. */
function comparable(message) {
  const list = /^\[(.*)\]$/s.exec(message ?? '')?.[1];
  return list ? list.split(/, (?!but )/).sort() : message;
}

const wordsOf = ({ message }) => message.replace(/^.*? is (?:forbidden|invalid): /, '');

async function furnished(plane, state, body) {
  const { api } = plane;
  try {
    const refused = await applyState(plane, state);
    for (const quota of state.filter((one) => one.kind === 'ResourceQuota' && !refused.has(one)))
      await until('a quota', async () => (await api.send('GET', pathOf(quota))).body.status.used);
    await body(state.filter((one) => !refused.has(one)));
  } finally {
    for (const one of state.filter(({ kind }) => kind.endsWith('Class'))) await api.remove(one);
  }
}

async function scanned({ minor }, objects, files) {
  const args = ['scan', '--format', 'json', '--no-fixes', '--cluster', `kubernetes@1.${minor}`];
  const { stdout, stderr } = await podgate(layOut(objects, files), args);
  if (!stdout) throw new Error(stderr);
  return JSON.parse(stdout);
}

/** The server's words for the workload's pod, or undefined if it is admitted. `isOutright` if the workload is refused. */
async function refusalOf(api, workload) {
  const stored = await api.create(workload, { dryRun: true });
  const isOutright = workload.kind !== 'Pod' && stored.status !== 201;
  const { status, body } = workload.kind === 'Pod' || isOutright ? stored : await byDryRun(api, stored.body);
  return {
    isOutright,
    message: status === 201 ? undefined : wordsOf(body),
  };
}

/** No replicas, so that each pod is compared alone, as a dry run tries it. */
function idle(workload) {
  return /^(?:Deployment|Replica|StatefulSet)/.test(workload.kind)
    ? { ...workload, spec: { ...workload.spec, replicas: 0 } }
    : workload.kind === 'Pod'
      ? { ...workload, spec: { ...workload.spec, restartPolicy: 'Never' } }
      : workload;
}

/** The accounts, classes, ranges and quotas reach podgate through a snapshot in odd rounds, and as files too in even ones. */
export function compareBuiltin(plane, round, { state, workloads: generated }) {
  const workloads = generated.map(idle);
  return furnished(plane, state, async (accepted) => {
    const files = { '.podgate.yaml': 'state: [cluster.yaml]\n', 'cluster.yaml': await snapshotOf(plane) };
    const report = await scanned(plane, [...(round % 2 ? [] : accepted), ...workloads], files);
    const entries = new Map(report.workloads.map((entry) => [entry.name, entry]));
    const answers = await Promise.all(workloads.map((one) => refusalOf(plane.api, one)));
    const disagreements = workloads.flatMap((workload, index) => {
      const { message, isOutright } = answers[index];
      const { admitted, builtin, psa } = entries.get(workload.metadata.name);
      const plugin = Object.keys(PLUGINS).find((name) => PLUGINS[name].test(message));
      plane.count('workloads');
      plane.count(isOutright ? 'refused outright' : message ? `refused (${plugin})` : 'admitted');
      // PSA comes after the limit ranges, and before the check of the overhead and the quotas.
      const isLate = !builtin.message || /quota|without corresponding/.test(builtin.message);
      const predicted = (isLate && psa.message) || builtin.message;
      const isSame = isOutright || JSON.stringify(comparable(predicted)) === JSON.stringify(comparable(message));
      if (admitted === !message && isSame) return [];
      const around = accepted.filter(
        ({ metadata, spec }) => spec && metadata.namespace === workload.metadata.namespace,
      );
      return {
        server: message,
        podgate: predicted,
        workload: JSON.stringify(workload),
        around: JSON.stringify(around),
      };
    });
    expect(disagreements).toEqual([]);
  });
}

/** Real controllers create the replicas, until all exist or the quota is full. */
export function compareTotals(plane, { state, workloads }) {
  const { api } = plane;
  return furnished(plane, state, async () => {
    const report = await scanned(plane, [...state, ...workloads]);
    await api.mustCreate(...workloads);
    const settled = async (one) => {
      const { namespace } = one.metadata;
      const pods = (await api.send('GET', `/api/v1/namespaces/${namespace}/pods`)).body.items;
      if (pods.length === one.spec.replicas) return { admitted: true };
      const { used } = (await api.send('GET', `/api/v1/namespaces/${namespace}/resourcequotas/budget`)).body.status;
      const { status, body } = await byDryRun(api, one);
      const message = status !== 201 && wordsOf(body);
      return message && Number(used.pods) === pods.length && { admitted: false, message };
    };
    for (const one of workloads) {
      const seen = await until('the replicas', () => settled(one));
      const { admitted, builtin } = report.workloads.find(({ name }) => name === one.metadata.name);
      expect({ admitted, message: builtin.message }).toEqual(seen);
      plane.count('totals by real controllers');
      plane.count('of them over the quota', Number(!seen.admitted));
      await api.remove(one);
    }
  });
}
