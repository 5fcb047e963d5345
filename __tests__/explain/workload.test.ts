import { describe, expect, it } from 'vitest';
import { explain } from '../../src/explain/explain.ts';
import { folder } from '../support/repo.ts';
import { binding, namespace, psp, pspGrant, workload } from './manifests.ts';

const web = workload('Deployment', 'web', {
  spec: ['hostNetwork: true'],
  container: ['ports:', '  - containerPort: 53'],
});
const answer = async (name, files, options = {}) => (await explain({ name }, { cwd: folder(files), ...options })).text;
const oneLine = (text) => text.replace(/\s+/g, ' ');

describe('the decision', () => {
  it('goes through PSP and then PSA', async () => {
    const files = {
      'web.yaml': web,
      'ns.yaml': namespace('baseline'),
      'a.yaml': psp('a-narrow', 'hostNetwork: true', 'hostPorts: [{min: 80, max: 80}]'),
      'b.yaml': psp('b-wide', 'hostNetwork: true', 'hostPorts: [{min: 1, max: 99}]'),
      'c.yaml': psp('c-other'),
      'grant.yaml': pspGrant('a-narrow', 'b-wide'),
    };
    expect(await answer('Deployment/web', files, { clusters: ['kubernetes@1.24'] })).toMatchInlineSnapshot(`
      "Deployment/shop/web in web.yaml, on kubernetes@1.24

      Source
        written at  web.yaml:1
        namespace "shop"  ns.yaml:4
        service account "default"
        the pod is created by kube-system's replicaset-controller

      Defaulting
        sets spec.containers[0].ports[0].hostPort=53, because of hostNetwork
        adds the service account token, a projected volume

      PSP admission
        the first by name that admits the pod unchanged wins; else the first that admits it
        "a-narrow" refuses the pod  a.yaml:4
          usable by service account "shop/default", through RoleBinding "shop/grant" of ClusterRole "psp-user"
              grant.yaml:6
          container "main" uses host port 53 (hostNetwork makes every containerPort one); the policy allows only 80
              [psp/hostPorts]  web.yaml:13
            the policy's hostPorts  a.yaml:7
        "b-wide" admits the pod  b.yaml:4
          usable by service account "shop/default", through RoleBinding "shop/grant" of ClusterRole "psp-user"
              grant.yaml:6
          fills in spec.securityContext.fsGroup=7
        "c-other" is not usable: nothing grants it to the service account or the creator  c.yaml:4

      Pod Security Admission
        enforce is baseline:latest: the enforce label of namespace "shop"  ns.yaml:6
          the pod sets hostNetwork: true; baseline allows only false [psa/hostNamespaces]  web.yaml:9
          container "main" uses host port 53 (hostNetwork makes every containerPort one); baseline allows none
              [psa/hostPorts]  web.yaml:13

      Refused: by PSA at baseline:latest.
      "
    `);
  });

  it('shows how a grant of anyuid costs a pod the defaults that PSA asks for', async () => {
    const files = { 'web.yaml': workload('Deployment', 'web'), 'ns.yaml': namespace('restricted') };
    const options = { clusters: ['openshift@4.16'] };
    expect(oneLine(await answer('deploy/web', files, options))).toMatch(
      /"restricted-v2" admits the pod.*fills in spec\.containers\[0\]\.securityContext\.runAsUser.*not usable.*anyuid.*Admitted: by SCC "restricted-v2" and PSA/,
    );
    const granted = { ...files, 'grant.yaml': binding('system:openshift:scc:anyuid') };
    expect(oneLine(await answer('deploy/web', granted, options))).toMatch(
      /"anyuid" admits the pod.*grant\.yaml:6.*"restricted-v2" is not tried.*psa\/runAsNonRoot.*Refused: by PSA at restricted/,
    );
  });

  it.each([
    [
      'nothing is usable',
      { 'c.yaml': psp('c') },
      { clusters: ['kubernetes@1.24'] },
      /"c" is not usable.*psp\/unauthorized.*not reached.*Refused: by PSP/,
    ],
    [
      'the namespace is exempt',
      { 'web.yaml': web.replace('shop', 'kube-system') },
      { clusters: ['talos@1.32'] },
      /skipped: namespace "kube-system" is exempt.*Admitted/,
    ],
    [
      'SCC is bypassed',
      { 'web.yaml': web.replace('shop', 'default') },
      { clusters: ['openshift@4.16'] },
      /SCC admission skips namespace "default".*Admitted/,
    ],
    [
      'the Namespace is invalid',
      { 'ns.yaml': namespace('Baseline') },
      {},
      /kube\/invalid\] ns\.yaml:6.*Refused: by API validation/,
    ],
    [
      'an old server drops a field',
      { 'web.yaml': workload('Deployment', 'web', { spec: ['hostUsers: false'] }) },
      { clusters: ['1.30'] },
      /Defaulting drops spec\.hostUsers/,
    ],
  ])('says when %s', async (_, files, options, expected) => {
    expect(oneLine(await answer('Deployment/web', { 'web.yaml': web, ...files }, options))).toMatch(expected);
  });

  it('comes once for each cluster', async () => {
    const text = await answer('Deployment/web', { 'web.yaml': web }, { clusters: ['talos@1.32', 'k3s@1.32'] });
    expect(text.match(/^(?:Deployment.*|Refused|Admitted)/gm)).toEqual([
      'Deployment/shop/web in web.yaml, on talos@1.32',
      'Refused',
      'Deployment/shop/web in web.yaml, on k3s@1.32',
      'Admitted',
    ]);
  });
});

describe('naming a workload', () => {
  const files = { 'web.yaml': web, 'lab.yaml': web.replace('shop', 'lab') };
  const [lab, shop] = ['Deployment/lab/web', 'Deployment/shop/web'];

  it.each([
    ['DEPLOYMENT/web', [lab, shop]],
    ['deployments.apps/lab/web', [lab]],
    ['pod/shop/web-6557b767b4-kjf8d', [shop]],
    ['rs/shop/web-6557b767b4', [shop]],
  ])('%s', async (name, expected) => {
    expect((await answer(name, files)).match(/^Deployment\S+/gm).sort()).toEqual(expected);
  });

  it.each([
    ['Deployment/wbe-', /no workload Deployment\/wbe-/],
    ['StatefulSet/web', /did you mean Deployment\/\w+\/web/],
    ['Deployment/', /not KIND\/NAME/],
    ['pods "web" is forbidden', /standard input/],
  ])('%s is bad usage', async (name, message) => {
    await expect(answer(name, files)).rejects.toThrow(message);
  });
});
