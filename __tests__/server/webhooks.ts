import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { dirname, join } from 'node:path';
import { until } from '../admission/differential/server/client.ts';

// A mutating and a validating webhook on loopback, neither of which podgate has a model of.

function mutate({ metadata }) {
  if (!metadata.labels?.traced) return { allowed: true };
  const value = { name: 'tracer', image: 'tracer:1', securityContext: { privileged: true } };
  const patch = Buffer.from(JSON.stringify([{ op: 'add', path: '/spec/containers/-', value }])).toString('base64');
  return { allowed: true, patchType: 'JSONPatch', patch };
}

function validate({ metadata, spec }) {
  const foreign = spec.containers.find(({ image }) => image.startsWith('elsewhere.example/'));
  const message = foreign
    ? `[allowed-repos] container <${foreign.name}> has an invalid image repo <${foreign.image}>`
    : metadata.labels?.frozen && 'no deployments today';
  return message ? { allowed: false, status: { code: 403, reason: 'Forbidden', message } } : { allowed: true };
}

/** They see the pods of namespaces labelled `hooked`. A pod labelled `silent` gets no answer. */
export async function serveWebhooks({ api, kubeconfig }, namespace) {
  const [cert, key] = ['tls.crt', 'tls.key'].map((name) => readFileSync(join(dirname(kubeconfig), name)));
  const called = new Set();
  const server = createServer({ cert, key }, async (incoming, outgoing) => {
    const { request, ...review } = JSON.parse(Buffer.concat(await incoming.toArray()).toString());
    called.add(incoming.url.replace(/\?.*/, ''));
    if (request.object.metadata.labels?.silent) return outgoing.destroy();
    const response = (incoming.url.startsWith('/Mutating') ? mutate : validate)(request.object);
    outgoing.setHeader('content-type', 'application/json');
    outgoing.end(JSON.stringify({ ...review, response: { uid: request.uid, ...response } }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  for (const phase of ['Mutating', 'Validating']) {
    const webhook = {
      name: `${phase.toLowerCase()}.example.com`,
      clientConfig: { url: `https://127.0.0.1:${server.address().port}/${phase}`, caBundle: cert.toString('base64') },
      rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }],
      namespaceSelector: { matchLabels: { hooked: 'yes' } },
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
    };
    const kind = `${phase}WebhookConfiguration`;
    await api.mustCreate({
      apiVersion: 'admissionregistration.k8s.io/v1',
      kind,
      metadata: { name: 'test' },
      webhooks: [webhook],
    });
  }
  const spec = { containers: [{ name: 'app', image: 'app' }] };
  const probe = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'probe', namespace }, spec };
  await until('the webhooks', async () => (await api.create(probe, { dryRun: true })) && called.size === 2);
  return () => {
    server.closeAllConnections();
    server.close();
  };
}
