import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, it } from 'vitest';
import { withoutCredentials } from '../../src/base/url.ts';
import { shortened } from '../../src/base/words.ts';
import { audit, fix, scan } from '../../src/index.ts';
import { pullRequest, runAction } from '../action/support/runner.ts';
import { chartFiles, gitServer, isolate, registryFiles, serveFiles } from '../host/download/servers.ts';
import {
  application,
  asText,
  deployment,
  fluxKustomization,
  fromRepository,
  helmRelease,
  source,
  yaml,
} from '../sources/gitops/support.ts';
import { folder, podgate, repository } from '../support/repo.ts';

beforeEach(isolate);

const PASSWORD = 'hunter2';
const LOGIN = `user:${PASSWORD}`;

/** A password in each sort of URL: some lead to a refused pod, and the others fail in different ways. */
async function deployments() {
  const refused = yaml(deployment('web', { hostPID: true }));
  const files = await serveFiles({
    ...chartFiles(),
    ...registryFiles({ '1.1.0': chartFiles()['agent-1.1.0.tgz'] }),
    'web.yaml': refused,
    'broken.yaml': 'kind: [',
  });
  const git = await gitServer(
    repository({ 'base/web.yaml': refused, 'base/kustomization.yaml': 'resources: [web.yaml]' }),
  );
  const [web, oci] = ['http', 'oci'].map((scheme) => `${scheme}://${LOGIN}@${files.host}`);
  const repoURL = git.repository.replace('//', `//${LOGIN}@`);
  const resources = [
    `${web}/web.yaml`,
    `${web}/broken.yaml`,
    `${files.url}/web.yaml?token=${PASSWORD}`,
    `${files.url}/broken.yaml?private_token=${PASSWORD}`,
    `${repoURL}//base?ref=main`,
    `${repoURL}//absent?ref=main`,
    `ssh://${LOGIN}@git.test/team/app.git//base`,
    `${LOGIN}@git.test/team/app//base`,
  ];
  const sources = [
    { repoURL, path: 'base' },
    { repoURL, path: 'absent' },
    { repoURL: `https://${PASSWORD}@git.test/app.git`, path: 'absent' },
    { repoURL: `https://user:a/${PASSWORD}@git.test/app.git`, path: 'absent' },
    { repoURL: `${LOGIN}@${files.host}/charts`, chart: 'agent', targetRevision: '1.1.0' },
    { repoURL: `${web}/absent`, chart: 'agent', targetRevision: '1.1.0' },
    { repoURL: web, chart: 'agent', targetRevision: '1.1.0', helm: { valueFiles: [`${web}/absent.yaml`] } },
  ];
  const dependencies = [{ name: 'agent', version: '1.1.0', repository: web }];
  const hosts = { fetch: { hosts: [files.host, git.host] } };
  const change = {
    '.podgate.yaml': { ...hosts, mirrors: [`https://${LOGIN}@mirror.test/fleet.git`] },
    ...Object.fromEntries(resources.map((one, index) => [`k${index}/kustomization.yaml`, { resources: [one] }])),
    'inflated/kustomization.yaml': { helmCharts: [{ name: 'agent', repo: web, valuesFile: `${web}/broken.yaml` }] },
    'argo.yaml': sources.map((one, index) => application(`a${index}`, one)),
    'flux.yaml': [
      source('HelmRepository', 'charts', { url: web }),
      helmRelease(fromRepository('1.1.0')),
      source('OCIRepository', 'web', { url: `${oci}/absent` }),
      source('Bucket', 'web', { endpoint: `${LOGIN}@store.test:9000`, bucketName: 'web' }),
      ...['OCIRepository', 'Bucket'].map((kind) =>
        fluxKustomization(kind.toLowerCase(), { path: './absent', sourceRef: { kind, name: 'web' } }),
      ),
    ],
    'stack/Chart.yaml': { apiVersion: 'v2', name: 'stack', version: '0.1.0', dependencies },
    'failing/Chart.yaml': { apiVersion: 'v2', name: 'failing', version: '0.1.0' },
    'failing/templates/a.yaml': `{{ fail "${'x'.repeat(445)} http://${LOGIN}${'x'.repeat(60)}@charts.test" }}`,
    'helmfile.yaml': {
      repositories: [{ name: 'team', url: `${LOGIN}@${files.host}/charts`, oci: true }],
      releases: [
        { name: 'h1', chart: 'team/agent', version: '1.1.0' },
        { name: 'h2', chart: `git::${repoURL}@absent?ref=main` },
        { name: 'h3', chart: 'team/agent', version: '1.1.0', values: [`s3::https://${LOGIN}@store.test/a.yaml`] },
      ],
      helmfiles: [`${web}/broken.yaml`],
    },
  };
  return [asText({ '.podgate.yaml': hosts }), asText(change)];
}

it('prints no password of a URL, whatever the command', { timeout: 180_000 }, async () => {
  const cwd = repository(...(await deployments()));
  const commands = [
    'scan',
    'scan --fetch --no-fixes --base HEAD~1',
    'scan --fetch --base HEAD~1 --format json',
    'scan --fetch --no-fixes --format markdown',
    'scan --fetch --no-fixes --format sarif',
    'scan --cluster kubernetes@1.20',
    `scan --values https://${LOGIN}@files.test/values.yaml`,
    'audit --fetch --no-fixes',
    'list',
    'list --fetch --format json',
    'explain Deployment/web --fetch',
    'explain Deployment/absent --fetch',
    'fix --all --dry-run --fetch',
    'table --check --fetch',
  ];
  for (const command of commands) {
    const { stdout, stderr } = await podgate(cwd, command.split(' '));
    expect(stdout + stderr, command).toMatch(/^(?!podgate: unknown)./s);
    expect
      .soft(
        `${stdout}${stderr}`.split('\n').filter((line) => line.includes(PASSWORD)),
        command,
      )
      .toEqual([]);
  }
});

it('writes none into a new configuration, nor into the name of a kept file', async () => {
  const [, { '.podgate.yaml': _, ...change }] = await deployments();
  const cwd = folder(change);
  const { stdout, stderr } = await podgate(cwd, ['init']);
  const kept = readdirSync(process.env.PODGATE_CACHE_DIR, { recursive: true });
  expect([stdout, stderr, readFileSync(join(cwd, '.podgate.yaml')), kept].join()).not.toContain(PASSWORD);
});

it('gives none to GitHub', { timeout: 90_000 }, async () => {
  const { hub, event } = await pullRequest(...(await deployments()));
  for (const inputs of [{ fetch: 'true' }, { values: `https://${LOGIN}@files.test/values.yaml` }]) {
    const { log, summary, outputs } = await runAction(hub, event, inputs);
    const report = outputs['report-file'] && readFileSync(outputs['report-file'], 'utf8');
    expect(hub.comments).not.toEqual([]);
    expect([log, summary, report, JSON.stringify(hub.comments)].join()).not.toContain(PASSWORD);
  }
});

it.each([scan, audit, fix])("keeps it out of the library's errors (%#)", async (command) => {
  const error = await command({ cwd: folder(), values: [`https://${LOGIN}@files.test/a.yaml`] }).catch((one) => one);
  expect(error).toMatchObject({ name: 'UsageError', message: expect.stringContaining('files.test/a.yaml') });
  expect(error.stack).not.toContain(PASSWORD);
});

it('removes it from text that was cut anywhere', () => {
  for (const text of [`see https://${LOGIN}@a.test/b`, `see https://a.test/b?token=${PASSWORD} now`])
    for (let length = 1; length <= text.length; length++)
      expect(withoutCredentials(shortened(text, length))).not.toContain('hu');
});

it.each([
  'oci://registry.test:5000/charts/agent@sha256:abc',
  'registry.test/app:1.0@sha256:abc',
  'git::https://git.test:8443/team/app.git@deploy/helmfile.yaml?ref=main',
  'ssh://git@git.test/team/app.git, or git@git.test:team/app.git',
  'user oidc:jane@example.com: no grant',
])('leaves %s as it is', (text) => {
  expect(withoutCredentials(text)).toBe(text);
});
