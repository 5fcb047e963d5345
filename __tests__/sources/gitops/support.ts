import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments, stringify } from 'yaml';
import { scan } from '../../../src/commands/scan.ts';
import { runScan } from '../../../src/scan/scan.ts';
import { openScan } from '../../../src/scan/settings/settings.ts';
import { folder, repository } from '../../support/repo.ts';

export const yaml = (...documents) =>
  documents.map((one) => stringify(one, { lineWidth: 0, aliasDuplicateObjects: false })).join('---\n');

/** Files may be given as text, as an object, or as a list of documents. */
export const asText = (files) =>
  Object.fromEntries(
    Object.entries(files).map(([path, content]) => [
      path,
      content === null || typeof content === 'string' || Buffer.isBuffer(content) ? content : yaml(...[content].flat()),
    ]),
  );

export const object = (apiVersion, kind, name, namespace, body) => ({
  apiVersion,
  kind,
  metadata: { name, namespace },
  ...body,
});

export const deployment = (name, pod = {}, namespace = undefined) =>
  object('apps/v1', 'Deployment', name, namespace, {
    spec: {
      selector: { matchLabels: { app: name } },
      template: {
        metadata: { labels: { app: name } },
        spec: { ...pod, containers: [{ name: 'app', image: 'example.com/app:1' }] },
      },
    },
  });

export const ENFORCE = 'pod-security.kubernetes.io/enforce';
export const namespace = (name, level) => ({
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: { name, labels: level && { [ENFORCE]: level } },
});
export const configMap = (name, data) => object('v1', 'ConfigMap', name, 'flux-system', { data });
export const secret = (name, stringData) => object('v1', 'Secret', name, 'flux-system', { stringData });
export const encrypted = (type = 'str') => `ENC[AES256_GCM,data:AAAA,iv:BBBB,tag:CCCC,type:${type}]`;

const TEMPLATE = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels: { app: agent }
  template:
    metadata:
      labels: { app: agent }
    spec:
      hostPID: {{ .Values.hostPID }}
      hostIPC: {{ .Values.pod.hostIPC }}
      {{- if .Values.debug }}
      hostNetwork: true
      {{- end }}
      containers:
        - name: app
          image: {{ .Values.image }}
          securityContext:
            capabilities:
              add: {{ toJson .Values.add }}
`;

/** A chart whose Deployment is named after the release, and passes baseline with its defaults. */
export const chart = (path = 'charts/agent', { version = '1.0.0', values = {}, pod = '' } = {}) => ({
  [`${path}/Chart.yaml`]: { apiVersion: 'v2', name: 'agent', version },
  [`${path}/values.yaml`]: { hostPID: false, pod: { hostIPC: false }, image: 'example.com/app:1', add: [], ...values },
  [`${path}/templates/deployment.yaml`]: TEMPLATE.replace('      containers:', `${pod}      containers:`),
});

export const URL_HERE = 'https://example.com/team/fleet.git';
export const HERE = { kind: 'GitRepository', name: 'flux-system' };
export const source = (kind, name, spec) => object('source.toolkit.fluxcd.io/v1', kind, name, 'flux-system', { spec });
export const fluxKustomization = (name, spec) =>
  object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', name, 'flux-system', {
    spec: { interval: '5m', prune: true, sourceRef: HERE, ...spec },
  });
export const helmRelease = (spec = {}, name = 'agent') =>
  object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', name, 'flux-system', {
    spec: {
      releaseName: name,
      targetNamespace: 'ops',
      chart: spec.chartRef ? undefined : { spec: { chart: './charts/agent', sourceRef: HERE } },
      ...spec,
    },
  });
export const fromRepository = (version) => ({
  chart: { spec: { chart: 'agent', version, sourceRef: { kind: 'HelmRepository', name: 'charts' } } },
});

export const application = (name, own, spec = {}) =>
  object('argoproj.io/v1alpha1', 'Application', name, 'argocd', {
    spec: {
      destination: { server: 'https://kubernetes.default.svc', namespace: 'ops' },
      source: own && { repoURL: URL_HERE, ...own },
      ...spec,
    },
  });

/** A JSON patch that sets one field of a Deployment's pod. */
export const podPatch = (field, value) => ({
  target: { kind: 'Deployment' },
  patch: yaml([{ op: 'add', path: `/spec/template/spec/${field}`, value }]),
});

/** Scans a folder, and puts each place as its file and the text of its line. */
export async function scanIn(root, options = {}) {
  const report = await scan({ cwd: root, fixes: false, ...options });
  const place = ({ file, line }) =>
    file.startsWith('<') ? file : `${file}: ${readFileSync(join(root, file), 'utf8').split('\n')[line - 1].trim()}`;
  const errors = report.findings.filter(({ severity, status }) => severity === 'error' && status === 'new');
  return {
    root,
    report,
    result: report.summary.result,
    workloads: report.workloads
      .map(({ namespace, name, admitted }) => `${namespace}/${name}${admitted ? '' : ' refused'}`)
      .sort(),
    errors: errors.map(place),
    related: errors.flatMap(({ related }) => related.map(place)),
    fixes: errors.flatMap(({ fixes }) => fixes.filter(({ kind, verified }) => kind === 'edit' && verified)),
    unchecked: report.unchecked.map(place),
    reasons: report.unchecked.map(({ reason }) => reason).join('\n'),
    assumptions: report.clusters.flatMap(({ assumptions }) => assumptions).join('\n'),
  };
}

export const scanned = (files, options = {}) => scanIn(folder(asText(files)), options);

/** Scans a change against the commit before it. */
export const compared = (before, change, options = {}) =>
  scanIn(repository(asText(before), asText(change)), { base: 'HEAD~1', ...options });

/** Every object that a scan's units render and that matters to it, as `KIND/NAMESPACE/NAME` and its value. */
export async function renderedBy(root, options = {}) {
  const { head } = await runScan(await openScan({ cwd: root, fixes: false, ...options }));
  return head[0].units.flatMap(({ id, namespace: fallback, output }) =>
    output.objects.map(({ kind, name, namespace: own, value }) => ({
      unit: id,
      id: `${kind}/${own ?? fallback}/${name}`,
      value,
    })),
  );
}

export const documentsIn = (text) => parseAllDocuments(`${text}`).flatMap((one) => one.toJS() ?? []);
