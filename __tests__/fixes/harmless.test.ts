import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { fix } from '../../src/commands/fix.ts';
import { chart, deployment, hostPid, namespace, quote, scanFiles } from '../support/objects.ts';
import { folder } from '../support/repo.ts';

async function fixed(files, file, options = {}) {
  const cwd = folder(files);
  await fix({ cwd, ...options });
  return parse(readFileSync(join(cwd, file), 'utf8'));
}

const firstFix = async (files) => (await scanFiles(files, { fixes: true })).findings[0].fixes[0];

describe('an edit of an anchored value', () => {
  it('leaves the other fields that alias it as they were', async () => {
    const template = deployment({ container: 'securityContext: {{ toJson .Values.securityContext }}' });
    const files = chart('app', { template, values: 'securityContext: &none {}\nservice:\n  annotations: *none\n' });
    const values = await fixed(files, 'app/values.yaml', { level: 'restricted' });
    expect(values).toMatchObject({ securityContext: { allowPrivilegeEscalation: false } });
    expect(values.service).toEqual({ annotations: {} });
  });

  it('keeps a scalar for its other users', async () => {
    const files = { 'a.yaml': hostPid({ pod: 'hostPID: &on true\nenableServiceLinks: *on' }) };
    const { spec } = (await fixed(files, 'a.yaml', { all: true })).spec.template;
    expect([spec.hostPID ?? false, spec.enableServiceLinks]).toEqual([false, true]);
  });

  it('is not made where it would still reach beyond the security contexts', async () => {
    const pod = 'overhead: &shared { runAsUser: 1000 }';
    const files = { 'a.yaml': deployment({ pod, container: 'securityContext: *shared' }) };
    expect((await fixed(files, 'a.yaml', { level: 'restricted' })).spec.template.spec.overhead).toEqual({
      runAsUser: 1000,
    });
  });
});

it.each([
  ['vm.max_map_count', []],
  ['net.core.somaxconn', [expect.stringContaining('allowedUnsafeSysctls')]],
])('offers a grant for %s only if a kubelet can allow it', async (name, notes) => {
  const files = { 'a.yaml': deployment({ pod: `securityContext: { sysctls: [{ name: ${name}, value: "1" }] }` }) };
  const [{ fixes }] = (await scanFiles(files, { fixes: true })).findings;
  expect(fixes.filter(({ kind }) => kind === 'grant').map(({ note }) => note)).toEqual(notes);
});

describe('a node agent', () => {
  const agent = deployment({
    pod: 'hostNetwork: true\nvolumes: [{ name: cni, hostPath: { path: /etc/cni/net.d } }]',
    container: 'securityContext: { capabilities: { add: [NET_ADMIN] } }',
  }).replace('Deployment', 'DaemonSet');
  const release =
    'apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: { name: cni }\nspec:\n  chart: { spec: { chart: ./cni, sourceRef: { kind: GitRepository, name: flux-system, namespace: flux-system } } }\n';

  it.each([
    ['a manifest', { 'a.yaml': agent }],
    ['a release', { ...chart('cni', { template: agent }), 'release.yaml': release }],
  ])('in %s is offered a grant first, and keeps its access', async (_, files) => {
    const { findings } = await scanFiles(files, { fixes: true });
    expect(findings.map(({ fixes }) => fixes[0].kind)).toEqual(['grant', 'grant', 'grant']);
    expect((await fix({ cwd: folder(files), all: true })).files).toEqual([]);
  });
});

describe('an official image that starts as root', () => {
  const running = (image, container) => ({ 'a.yaml': deployment({ container }).replace('example.com/app:1', image) });

  it.each([
    ['nginx:1.27', 101],
    ['postgres:17-alpine', 70],
    ['docker.io/library/redis', 999],
    ['busybox', 65534],
  ])('%s gets runAsNonRoot only along with user %i', async (image, runAsUser) => {
    const contextAfter = async (all) =>
      (await fixed(running(image), 'a.yaml', { level: 'restricted', all })).spec.template.spec;
    expect(JSON.stringify(await contextAfter(false))).not.toContain('runAsNonRoot');
    expect((await contextAfter(true)).containers[0].securityContext).toMatchObject({ runAsNonRoot: true, runAsUser });
  });

  it('is warned of without a registry', async () => {
    const { findings } = await scanFiles(running('nginx', 'securityContext: { runAsNonRoot: true }'));
    expect(findings).toMatchObject([{ severity: 'warning', message: expect.stringContaining('runAsUser: 101') }]);
  });
});

it.each([
  [
    {
      Makefile:
        'REGISTRY ?= example.com\nIMG = $(REGISTRY)/app:$(shell git describe)\nimage:\n\t@docker build $(BUILD_ARGS) \\\n\t  -t $(IMG) -f build/Dockerfile .\n',
    },
  ],
  [
    {
      'build/Makefile': 'IMG ?= controller\nTOOL ?= docker\nimage:\n\t$(TOOL) build -t $(IMG) .\n',
      '.github/workflows/a.yml': 'jobs: { a: { steps: [{ run: "make -C build image IMG=example.com/app:$TAG" }] } }',
    },
  ],
])('links an image to its Dockerfile through %j', async (files) => {
  const web = deployment({ container: 'securityContext: { runAsNonRoot: true }' });
  const { findings } = await scanFiles({ ...files, 'a.yaml': web, 'build/Dockerfile': 'FROM scratch\nUSER app' });
  expect(findings).toMatchObject([
    { rule: 'kubelet/runAsNonRoot', related: [{ file: 'build/Dockerfile', line: 2 }, {}] },
  ]);
});

it("traces and mends a value through an Application's printed block", async () => {
  const application = `{{- range .Values.apps }}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: {{ .name }} }
spec:
  destination: { namespace: shop }
  source:
    repoURL: https://git.example.com/own.git
    path: web
    helm:
      values: |
        {{- toYaml (omit $.Values "apps") | nindent 8 }}
        {{- toYaml .values | nindent 8 }}
{{- end }}`;
  const files = {
    ...chart('apps', {
      template: application,
      values: 'domain: a\napps:\n  - name: web\n    values:\n      hostPID: true\n',
    }),
    ...chart('web'),
    'ns.yaml': namespace('shop', 'baseline'),
  };
  expect(quote(files, (await scanFiles(files)).findings[0])).toBe('apps/values.yaml: hostPID: true');
  expect((await firstFix(files)).replacements).toMatchObject([{ file: 'apps/values.yaml', line: 5 }]);
});
