import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { dirname, join } from 'node:path';
import { until } from './client.ts';

// A mutating webhook on loopback. It stands in for Istio, for Vault's injector, and for one that podgate does not know.

export const AGENT_LABEL = 'example.com/agent';

const image = 'sidecar:1';
const confined = { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } };
const asUser = (runAsUser, runAsGroup) => ({ runAsUser, runAsGroup, runAsNonRoot: runAsUser !== 0 });
const emptyDirs = (...names) => names.map((name) => ({ name, emptyDir: {} }));

function istio(spec, hasCni) {
  const own = { ...confined, privileged: false, readOnlyRootFilesystem: true, ...asUser(1337, 1337) };
  const capabilities = { add: ['NET_ADMIN', 'NET_RAW'], drop: ['ALL'] };
  const root = { ...own, capabilities, readOnlyRootFilesystem: false, ...asUser(0, 0) };
  if (hasCni) spec.initContainers.unshift({ name: 'istio-validation', image, securityContext: own });
  else spec.initContainers.push({ name: 'istio-init', image, securityContext: root });
  spec.containers.push({ name: 'istio-proxy', image, securityContext: own });
  spec.volumes.push(
    ...emptyDirs('workload-socket', 'credential-socket', 'workload-certs', 'istio-envoy', 'istio-data'),
    { name: 'istio-podinfo', downwardAPI: {} },
    { name: 'istio-token', projected: { sources: [{ serviceAccountToken: { path: 'istio-token' } }] } },
    { name: 'istiod-ca-cert', configMap: { name: 'istio-ca-root-cert' } },
  );
}

function vault(spec, annotations) {
  const isBare = annotations['vault.hashicorp.com/agent-set-security-context'] === 'false';
  const securityContext = isBare ? undefined : { ...confined, readOnlyRootFilesystem: true, ...asUser(100, 1000) };
  spec.initContainers.push({ name: 'vault-agent-init', image, securityContext });
  spec.containers.push({ name: 'vault-agent', image, securityContext });
  spec.volumes.push(...emptyDirs('home-init', 'home-sidecar', 'vault-secrets'));
}

function agent(spec) {
  const env = [{ name: 'AGENT_KEY', value: 'agent-key-value' }];
  spec.containers.push({ name: 'agent', image, env, volumeMounts: [{ name: 'agent', mountPath: '/host' }] });
  spec.volumes.push({ name: 'agent', hostPath: { path: '/var/log' } });
}

function injected({ metadata: { labels = {}, annotations = {} }, spec: written }, namespaceLabels, hasCni) {
  const spec = { initContainers: [], volumes: [], ...written };
  const isMeshed = namespaceLabels['istio-injection'] === 'enabled' && labels['sidecar.istio.io/inject'] !== 'false';
  if (isMeshed && !spec.hostNetwork) istio(spec, hasCni);
  if (annotations['vault.hashicorp.com/agent-inject'] === 'true') vault(spec, annotations);
  if (namespaceLabels[AGENT_LABEL]) agent(spec);
  return spec;
}

/** Runs `body` while the webhook mutates the pods of these Namespaces. It is given the names of the pods that reached it. */
export async function withWebhook({ api, kubeconfig }, namespaces, { hasCni = false }, body) {
  const [cert, key] = ['tls.crt', 'tls.key'].map((name) => readFileSync(join(dirname(kubeconfig), name)));
  const labels = new Map(namespaces.map(({ metadata }) => [metadata.name, metadata.labels ?? {}]));
  const reached = new Set();
  const server = createServer({ cert, key }, async (incoming, outgoing) => {
    const { request, ...review } = JSON.parse(Buffer.concat(await incoming.toArray()).toString());
    reached.add(request.object.metadata.labels?.workload ?? request.object.metadata.name);
    const value = injected(request.object, labels.get(request.namespace) ?? {}, hasCni);
    const patch = Buffer.from(JSON.stringify([{ op: 'replace', path: '/spec', value }])).toString('base64');
    outgoing.setHeader('content-type', 'application/json');
    outgoing.end(
      JSON.stringify({ ...review, response: { uid: request.uid, allowed: true, patchType: 'JSONPatch', patch } }),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const webhook = {
    name: 'injector.example.com',
    clientConfig: { url: `https://127.0.0.1:${server.address().port}/`, caBundle: cert.toString('base64') },
    rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }],
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    reinvocationPolicy: 'Never',
    timeoutSeconds: 30,
  };
  const configuration = {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'MutatingWebhookConfiguration',
    metadata: { name: 'injector' },
    webhooks: [webhook],
  };
  const spec = { containers: [{ name: 'app', image }] };
  const probe = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'probe', namespace: 'kube-system' }, spec };
  const isCalled = async () => {
    reached.delete('probe');
    await api.create(probe, { dryRun: true });
    return reached.has('probe');
  };
  await api.mustCreate(configuration);
  try {
    await until('the webhook', isCalled);
    await body(reached);
  } finally {
    await api.remove(configuration);
    await until('the end of the webhook', async () => !(await isCalled()));
    server.closeAllConnections();
    server.close();
  }
}
