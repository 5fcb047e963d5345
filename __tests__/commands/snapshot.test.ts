import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { beforeEach, expect, it, vi } from 'vitest';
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
