import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Fetcher } from '../../../src/host/fetcher.ts';
import { Renderer } from '../../../src/host/renderer.ts';
import { KindRegistry, kindsOf } from '../../../src/kube/kinds.ts';
import { loadChart } from '../../../src/sources/helm/chart.ts';
import { renderRelease } from '../../../src/sources/helm/render.ts';
import { valuesFromFile, valuesFromSet } from '../../../src/sources/helm/values.ts';
import { ManifestReader } from '../../../src/sources/manifests/reader.ts';
import { RenderSession } from '../../../src/sources/session.ts';
import { Blob } from '../../../src/tree/blob.ts';
import { Tree } from '../../../src/tree/tree.ts';
import { fieldSplices } from '../../../src/yaml/edit.ts';
import { applySplices, lineSplice } from '../../../src/yaml/splice.ts';
import { folder } from '../../support/repo.ts';

export const CONTAINER = ['spec', 'containers', 0];
export const CONTEXT = [...CONTAINER, 'securityContext'];

export const chartFile = (name, more = '') => `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n${more}`;
export const lines = (...all) => `${all.join('\n')}\n`;

/** A Pod template. The given lines go under `spec:`, which is line 5. */
export const pod = (...spec) =>
  lines('apiVersion: v1', 'kind: Pod', 'metadata:', '  name: app', 'spec:', ...spec.map((line) => `  ${line}`));

/** A Pod template whose container is on line 7. The given lines go into it, from line 9. */
export const container = (...fields) =>
  pod('containers:', '  - name: app', '    image: app', ...fields.map((line) => `    ${line}`));

/** The files of the chart in `app/`. */
export const app = (template, values = '', more = {}) => ({
  'app/Chart.yaml': chartFile('app'),
  'app/values.yaml': values,
  'app/templates/pod.yaml': template,
  ...more,
});

/** The archive of a chart named `sub`. */
export function packaged(template, values = '') {
  const root = folder({
    'sub/Chart.yaml': chartFile('sub'),
    'sub/values.yaml': values,
    'sub/templates/pod.yaml': template,
  });
  execFileSync('helm', ['package', 'sub'], { cwd: root, stdio: 'pipe' });
  return readFileSync(join(root, 'sub-1.0.0.tgz'));
}

/** Renders `app/` with the real helm. */
export async function render(files, { values = [], set = [] } = {}) {
  const tree = Tree.of(Object.entries(files).map(([path, content]) => [path, new Blob(content)]));
  const namedAt = () => ({ file: 'app/Chart.yaml', line: 1 });
  const context = {
    tree,
    renderer: new Renderer(undefined),
    fetcher: new Fetcher({ enabled: false, hosts: [] }, undefined),
    reader: new ManifestReader(new KindRegistry(kindsOf('workload', '', 'Pod', 'Namespace', 'ConfigMap'))),
    capabilities: { kubeVersion: '1.34.0', apiVersions: ['example.com/v1'] },
    namespace: 'ops',
    releaseOf: () => undefined,
  };
  const session = new RenderSession(context, { id: 'app', type: 'chart', place: namedAt });
  const fileSource = session.repository;
  const release = {
    chart: await loadChart(fileSource, 'app', namedAt),
    name: 'demo',
    namespace: 'ops',
    values: [
      ...values.flatMap((file) => valuesFromFile(fileSource, file, namedAt)),
      ...set.flatMap((one) => valuesFromSet(one)),
    ],
  };
  const { manifests } = await renderRelease(release, session, () => '');
  const output = await session.run(async () => manifests);
  return { manifests, ...manifests[0], unused: output.unusedValues };
}

/** The files with a plan's edits made. */
export function applied(files, { edits }) {
  const result = { ...files };
  for (const file of new Set(edits.map((edit) => edit.file))) {
    const text = files[file] ?? '';
    const own = edits.filter((edit) => edit.file === file);
    const fields = own.filter((edit) => edit.steps);
    const splices = own.filter((edit) => !edit.steps).map((edit) => lineSplice(text, edit));
    result[file] = applySplices(text, [...(fields.length ? fieldSplices(text, fields) : []), ...splices]);
  }
  return result;
}
