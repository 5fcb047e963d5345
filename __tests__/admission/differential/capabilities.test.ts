import { execFileSync } from 'node:child_process';
import { expect, it, onTestFinished } from 'vitest';
import { PSA_SERVER, PSP_SERVER } from '../../../scripts/tools/catalog.mjs';
import { documentsIn, renderedBy } from '../../sources/gitops/support.ts';
import { has } from '../../support/programs.ts';
import { folder } from '../../support/repo.ts';
import { startControlPlane } from './server/control-plane.ts';

const TEMPLATE = `apiVersion: v1
kind: Pod
metadata:
  name: a
  annotations:
    all: {{ sortAlpha .Capabilities.APIVersions | uniq | join " " }}
    {{- with .Capabilities }}
    old: "{{ .APIVersions.Has "policy/v1beta1" }} {{ "extensions/v1beta1" | $.Capabilities.APIVersions.Has }}"
    {{- end }}
spec:
  containers: [{name: a, image: a}]
`;

it.for([PSA_SERVER, PSP_SERVER])('a chart sees the APIs that helm install sees on %s', async (version, { skip }) => {
  skip(!has(`kube-apiserver-${version}`) || !has('etcd'));
  const { kubeconfig, stop } = await startControlPlane(version, {});
  onTestFinished(stop);
  const cwd = folder({ 'Chart.yaml': 'apiVersion: v2\nname: a\nversion: 1.0.0\n', 'templates/a.yaml': TEMPLATE });
  const printed = execFileSync(
    'helm',
    ['install', 'a', '.', '--dry-run=server', '-o', 'json', '--kubeconfig', kubeconfig],
    { cwd },
  );
  const [ours] = await renderedBy(cwd, { clusters: [`kubernetes@${version}`] });
  expect(ours.value).toEqual(documentsIn(JSON.parse(printed).manifest)[0]);
});
