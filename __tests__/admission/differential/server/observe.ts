import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { KINDS, templateIn } from '../generate/workloads.ts';
import { pathOf, until } from './client.ts';
import { DEVELOPER } from './state.ts';

/** Reads the answer to a request for a pod. */
export function outcomeOf({ status, body }) {
  if (status === 201) return { stage: 'admitted', policy: body.metadata.annotations?.['kubernetes.io/psp'] };
  if (status === 400 || status === 422) return { stage: 'invalid', message: body.message };
  if (status === 404) return { stage: 'invalid', message: body.message };
  const [, message, policy] =
    /is forbidden: ((?:(PodSecurityPolicy): |violates PodSecurity ).*)/s.exec(body.message) ?? [];
  if (!message) throw new Error(`unexpected answer ${status}: ${body.message}`);
  return { stage: policy ? 'psp' : 'psa', message };
}

/** The controllers' attempts to create pods, by the name of their workload, from here on. */
function followAuditLog(file) {
  const attempts = new Map();
  let offset = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  return (name) => {
    const buffer = Buffer.alloc((statSync(file, { throwIfNoEntry: false })?.size ?? 0) - offset);
    if (buffer.length > 0) {
      const descriptor = openSync(file);
      readSync(descriptor, buffer, { position: offset });
      closeSync(descriptor);
    }
    const whole = buffer.subarray(0, buffer.lastIndexOf('\n') + 1);
    offset += whole.length;
    // The first line may be the end of one that was being written.
    for (const line of String(whole).match(/^\{"kind":"Event".*/gm) ?? []) {
      const { requestObject, responseObject, responseStatus } = JSON.parse(line);
      const key = requestObject?.metadata.labels?.workload;
      if (!attempts.has(key)) attempts.set(key, { status: responseStatus.code, body: responseObject });
    }
    return attempts.get(name);
  };
}

async function byController(api, workload, attemptOf) {
  if (workload.kind === 'CronJob') {
    const lastScheduleTime = new Date(Date.now() - 2 * 86_400_000).toISOString();
    await api.send('PATCH', `${pathOf(workload)}/status`, { status: { lastScheduleTime } });
  }
  const attempt = await until(`a pod of ${pathOf(workload)}`, () => attemptOf(workload.metadata.name));
  // A refused controller would go on trying.
  await api.remove(workload);
  return attempt;
}

/** Asks as the controller would, for a pod made from the template as the server would store it. */
export function byDryRun(api, stored, name = stored.metadata.name) {
  const [{ metadata, spec }, { controller }] = [templateIn(stored), KINDS[stored.kind]];
  const { namespace } = stored.metadata;
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { ...metadata, name, namespace }, spec };
  return api.create(pod, {
    dryRun: true,
    as: controller ? `system:serviceaccount:kube-system:${controller}` : DEVELOPER,
  });
}

async function observeOne(api, workload, wantsLive, attemptOf) {
  const isBare = workload.kind === 'Pod';
  // Only the real controller knows what becomes of claim templates.
  const live = Boolean(KINDS[workload.kind].controller && (wantsLive || workload.spec.volumeClaimTemplates));
  const answer = await api.create(workload, { dryRun: !live, as: isBare ? DEVELOPER : undefined });
  const warning = answer.warnings.find((text) => text.startsWith('would violate PodSecurity'));
  if (isBare || answer.status !== 201) return { ...outcomeOf(answer), warning };
  const attempt = await (live ? byController(api, workload, attemptOf) : byDryRun(api, answer.body));
  return { ...outcomeOf(attempt), warning, live };
}

/** What the control plane does with each workload. Real controllers create every fourth one's pod, or more. */
export async function observe({ api, auditLog }, workloads, liveEvery = 4) {
  const attemptOf = followAuditLog(auditLog);
  const [outcomes, queue] = [[], workloads.entries()];
  const work = async () => {
    for (const [index, workload] of queue)
      outcomes[index] = await observeOne(api, workload, index % liveEvery === 0, attemptOf);
  };
  await Promise.all(Array.from({ length: 24 }, work));
  return outcomes;
}
