import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { beforeEach, expect, it, vi } from 'vitest';
import { listedKindsIn } from '../../src/cluster/snapshot-header.ts';
import { snapshot } from '../../src/commands/snapshot.ts';
import { isolate, serve } from '../host/download/servers.ts';
import { documentsIn, yaml } from '../sources/gitops/support.ts';
import { has } from '../support/programs.ts';
import { folder } from '../support/repo.ts';

beforeEach(isolate);

it.each([
  ['', 'printed no JSON'],
  ['{"items": [', 'printed no JSON'],
  ['{"kind": "Status"}', 'printed JSON that is no list'],
  ['{"items": [3]}', 'no Kubernetes object'],
])('refuses the output %j of kubectl', async (text, message) => {
  const bin = folder({ kubectl: `#!/bin/sh\necho '${text}'\n` });
  chmodSync(join(bin, 'kubectl'), 0o755);
  vi.stubEnv('PATH', bin + delimiter + process.env.PATH);
  for (const pods of [false, true])
    await expect(snapshot({ pods })).rejects.toMatchObject({
      name: 'UsageError',
      message: expect.stringContaining(message),
    });
});

it.skipIf(!has('kubectl'))('pages through pods and their owners, and fails if a page does', async () => {
  const owned = (name, kind, owner) => ({
    metadata: { name, namespace: 'ops', ownerReferences: [{ apiVersion: 'apps/v1', kind, name: owner, uid: 'u' }] },
    spec: { hostPID: name.startsWith('b'), containers: [{ name: 'app' }] },
  });
  const pages = {
    '/api/v1/pods': [
      [owned('a-1', 'ReplicaSet', 'a')],
      [owned('a-2', 'ReplicaSet', 'a'), owned('b-1', 'ReplicaSet', 'b')],
    ],
    '/apis/apps/v1/replicasets': [[owned('a', 'Deployment', 'web')], [owned('b', 'Deployment', 'agent')]],
  };
  const server = await serve((incoming, response) => {
    const { pathname, searchParams } = new URL(incoming.url, server.url);
    const index = Number(searchParams.get('continue'));
    const items = pages[pathname]?.[index];
    const resources = [{ name: 'replicasets', kind: 'ReplicaSet', namespaced: true }];
    if (pathname === '/apis/apps/v1') response.end(JSON.stringify({ resources }));
    else if (items) response.end(JSON.stringify({ items, metadata: { continue: index === 0 ? '1' : '' } }));
    else response.writeHead(410).end();
  });
  const config = {
    'current-context': 'a',
    contexts: [{ name: 'a', context: { cluster: 'a' } }],
    clusters: [{ name: 'a', cluster: { server: server.url } }],
  };
  vi.stubEnv('KUBECONFIG', join(folder({ config: yaml(config) }), 'config'));
  const records = documentsIn(await snapshot({ pods: true }));
  expect(records.map(({ metadata, spec }) => [metadata.name, spec.hostPID === true])).toEqual([
    ['agent', true],
    ['web', false],
  ]);
  pages['/api/v1/pods'].pop();
  await expect(snapshot({ pods: true })).rejects.toThrow('kubectl get pods failed');
});

it('records the kinds that the plugins read, and claims only those that it may list', async () => {
  const item = (apiVersion, kind, metadata, more) =>
    JSON.stringify({ items: [{ apiVersion, kind, metadata, ...more }] });
  const budget = { spec: { hard: { pods: '5' } }, status: { used: { pods: '4' } } };
  const bin = folder({
    kubectl: `#!/bin/sh
case "$2" in
  namespaces) echo '${item('v1', 'Namespace', { name: 'shop', labels: { team: 'a' } })}' ;;
  serviceaccounts) echo '${item('v1', 'ServiceAccount', { name: 'app', namespace: 'shop' }, { secrets: [{ name: 's' }] })}' ;;
  resourcequotas) echo '${item('v1', 'ResourceQuota', { name: 'budget', namespace: 'shop', uid: 'u' }, budget)}' ;;
  runtimeclasses.node.k8s.io | limitranges) echo '{"items": []}' ;;
  priorityclasses.scheduling.k8s.io) echo 'Error from server (Forbidden): cannot list' >&2; exit 1 ;;
  *) echo "error: the server doesn't have a resource type" >&2; exit 1 ;;
esac`,
  });
  chmodSync(join(bin, 'kubectl'), 0o755);
  vi.stubEnv('PATH', bin + delimiter + process.env.PATH);
  const warnings = [];
  const text = await snapshot({ onWarning: (message) => warnings.push(message) });
  expect(documentsIn(text).filter(Boolean)).toEqual([
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop', labels: { team: 'a' } } },
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'app', namespace: 'shop' } },
    { apiVersion: 'v1', kind: 'ResourceQuota', metadata: { name: 'budget', namespace: 'shop' }, spec: budget.spec },
  ]);
  expect(listedKindsIn(text)).toEqual(expect.arrayContaining(['ServiceAccount', 'RuntimeClass', 'ClusterPolicy']));
  expect(listedKindsIn(text)).not.toContain('PriorityClass');
  expect(warnings).toEqual([expect.stringContaining('priorityclasses')]);
});
