import { execFileSync, spawnSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { runScan } from '../../../src/scan/scan.ts';
import { openScan } from '../../../src/scan/settings/settings.ts';
import { envsubst } from '../../../src/sources/flux/envsubst.ts';
import { has } from '../../support/programs.ts';
import { folder } from '../../support/repo.ts';
import {
  asText,
  deployment,
  fluxKustomization,
  namespace,
  object,
  podPatch,
  scanned,
  URL_HERE,
} from '../gitops/support.ts';

const operatorObject = (kind, spec) => object('fluxcd.controlplane.io/v1', kind, 'flux', 'flux-system', { spec });

describe.skipIf(!has('flux'))('with the flux program', () => {
  const apps = {
    'apps/ns.yaml': namespace('old', 'baseline'),
    'apps/web.yml': deployment('web', { hostPID: `\${PID:=false}`, hostname: `\${NAME^^}-$\${KEPT}-$PLAIN` }, 'old'),
    'apps/api/kustomization.yaml': {
      resources: ['api.yaml'],
      namespace: 'inner',
      patches: [podPatch('hostIPC', true)],
    },
    'apps/api/api.yaml': deployment('api', { securityContext: { runAsUser: `\${UID:-1000}` } }),
    'apps/api/unlisted.yaml': deployment('unlisted'),
    'debug/kustomization.yaml': {
      apiVersion: 'kustomize.config.k8s.io/v1alpha1',
      kind: 'Component',
      patches: [podPatch('hostNetwork', true)],
    },
  };

  it.each([
    ['nothing set', {}],
    ['no variables', { postBuild: { substitute: {} } }],
    ['variables', { postBuild: { substitute: { PID: 'true', NAME: 'a\nb' } } }],
    [
      'names and images',
      {
        targetNamespace: 'shop',
        namePrefix: 'a-',
        nameSuffix: '-z',
        images: [{ name: 'example.com/app', newTag: '2' }],
      },
    ],
    ['patches and components', { components: ['../debug'], patches: [podPatch('hostNetwork', false)] }],
    [
      'a kustomization of its own',
      { path: './apps/api', targetNamespace: 'shop', patches: [podPatch('hostIPC', false)] },
    ],
    ['common metadata', { commonMetadata: { labels: { team: 'a' }, annotations: { owner: 'b' } } }],
  ])('renders a Kustomization with %s as flux build does', async (_, spec) => {
    const kustomization = fluxKustomization('apps', { path: './apps', ...spec });
    const cwd = folder(asText({ ...apps, 'fleet.yaml': kustomization }));
    const { head } = await runScan(await openScan({ cwd }));
    const ours = head[0].units
      .find(({ id }) => id.startsWith('Kustomization/'))
      .output.objects.map(({ value }) => value);
    const args = [
      'build',
      'kustomization',
      'apps',
      '--dry-run',
      '--path',
      kustomization.spec.path,
      '--kustomization-file=fleet.yaml',
    ];
    const printed = execFileSync('flux', args, { cwd, encoding: 'utf8', env: { ...process.env, KUBECONFIG: 'none' } });
    // Flux also marks each object with the Kustomization that owns it.
    const unmarked = printed
      .replace(/^ +kustomize.toolkit.fluxcd.io\/name.*\n/gm, '')
      .replace(/^ {2}labels:\n(?! {4})/gm, '');
    const theirs = parseAllDocuments(unmarked).flatMap((document) => document.toJS() ?? []);
    const sorted = (objects) => objects.toSorted((a, b) => a.metadata.name.localeCompare(b.metadata.name));
    expect(ours.length).toBeGreaterThan(0);
    expect(sorted(ours)).toEqual(sorted(theirs));
  });

  it('substitutes 500 seeded expressions as flux envsubst does', () => {
    let seed = 7;
    const pick = (items) => {
      seed = (seed * 48271) % 2147483647;
      return items[seed % items.length];
    };
    const variables = { A: 'one.two.one', B: 'Mixed-Case', EMPTY: '', PATHS: 'a/b/c' };
    const name = () => pick([...Object.keys(variables), 'UNSET']);
    const word = () => pick(['one', 'x y', '', 'a:b', `\${${name()}}`, `p-\${${name()}:=q}`]);
    const forms = [
      () => `\${${name()}}`,
      () => `\${#${name()}}`,
      () => `\${${name()}${pick([':=', ':-', '=', ':+', ':?'])}${word()}}`,
      () => `\${${name()}${pick(['^', '^^', ',', ',,'])}}`,
      () => `\${${name()}${pick(['#', '##', '%', '%%'])}${pick(['one', '*.', '.*', 'M?', '*', '*/', '/*'])}}`,
      () => `\${${name()}${pick(['/', '//', '/#', '/%'])}${pick(['one', '.', 'a'])}/${pick(['X', ''])}}`,
      () => `\${${name()}:${pick(['0', '2', '40'])}${pick(['', ':1', ':3', ':40'])}}`,
      () => pick(['$A', `$\${A}`, '$$', '$ {A}', '{}', 'a$$b', '\\n', '\\\\', '$(A)']),
    ];
    const lines = Array.from({ length: 500 }, () => `<${pick(forms)()} ${pick(forms)()}>`);
    const { stdout, stderr } = spawnSync('flux', ['envsubst'], {
      input: `${lines.join('\n')}\n`,
      encoding: 'utf8',
      env: { PATH: process.env.PATH, ...variables },
    });
    expect(stderr).toBe('');
    const theirs = stdout.split('\n');
    const differing = lines
      .map((line, index) => [line, envsubst(line, (key) => variables[key]), theirs[index]])
      .filter(([, ours, real]) => ours !== real);
    expect(differing).toEqual([]);
  });

  it('leaves ids and seccomp to the SCC when the instance is for OpenShift', async () => {
    const spec = {
      distribution: { version: '2.x' },
      components: ['source-controller'],
      cluster: { type: 'openshift' },
    };
    const found = await scanned(
      { 'flux.yaml': operatorObject('FluxInstance', spec) },
      { clusters: ['openshift@4.10'] },
    );
    expect([found.workloads, found.errors]).toEqual([['flux-system/source-controller'], []]);
  });

  it("judges a FluxInstance's controllers with its patches, and follows its sync path", async () => {
    const patch = { ...podPatch('hostNetwork', true), target: { kind: 'Deployment', name: 'source-controller' } };
    const found = await scanned({
      'flux.yaml': operatorObject('FluxInstance', {
        distribution: { version: '2.x' },
        components: ['source-controller', 'kustomize-controller'],
        kustomize: { patches: [patch] },
        sync: { kind: 'GitRepository', url: URL_HERE, ref: 'refs/heads/main', path: 'fleet' },
      }),
      'fleet/apps.yaml': fluxKustomization('apps', { path: './apps', targetNamespace: 'shop' }),
      'apps/web.yaml': deployment('web'),
    });
    expect(found.workloads).toEqual([
      'flux-system/kustomize-controller',
      'flux-system/source-controller refused',
      'shop/web',
    ]);
    expect(found.errors).toContainEqual(expect.stringMatching(/^flux.yaml: (value: true|- op|path: \/)/));
  });
});
