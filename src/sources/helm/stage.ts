// Builds the files and arguments that helm is run with.

import { at, isObject, type Json, listAt, objectAt } from '../../base/json.ts';
import type { Program, RenderJob } from '../../host/render-job.ts';
import { Blob } from '../../tree/blob.ts';
import { asInstalled, SECOND_REVISION } from './as-installed.ts';
import type { Chart } from './chart.ts';
import type { Release } from './release.ts';
import { mergeValues } from './values.ts';
import { schemaIn } from './values-schema.ts';

const HELM: Program = {
  name: 'helm',
  versionArgs: ['version', '--short'],
  probe: {
    args: ['template', 'probe', './probe'],
    files: {
      'probe/Chart.yaml': '{ apiVersion: v2, name: probe, version: 1.0.0 }',
      'probe/templates/map.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: probe }\n',
    },
    output: /^# Source: /m,
  },
};
const KNOWN_DRAFT = /^https?:\/\/json-schema\.org\/(?:draft-0[467]\/|draft\/20(?:19-09|20-12)\/)?schema#?$/;

function pointsOutside(schema: Json): boolean {
  if (Array.isArray(schema)) return schema.some(pointsOutside);
  return Object.entries(isObject(schema) ? schema : {}).some(([key, value]) => {
    if (typeof value !== 'string') return pointsOutside(value);
    return key === '$schema' ? !KNOWN_DRAFT.test(value) : /^\$\w*ref$/i.test(key) && !value.startsWith('#');
  });
}

/** Helm follows a schema's references to any URL or file. A schema only refuses values, so one that has any can go. */
function isSelfContained(file: Blob): boolean {
  const schema = schemaIn(file);
  try {
    return schema !== undefined && !pointsOutside(schema);
  } catch {
    // Nested too deeply to walk.
    return false;
  }
}

function stageChart(chart: Chart, folder: string, staged: Map<string, Blob>, release: Release): void {
  for (const [path, blob] of chart.files) {
    if (path === 'values.schema.json' && (release.skipsSchema || !isSelfContained(blob))) continue;
    staged.set(`${folder}/${path}`, path.startsWith('templates/') ? asInstalled(blob, release) : blob);
  }
  const dependencies = chart.dependencies.map(({ value }) => value);
  if (chart.files.has('requirements.yaml')) {
    staged.set(`${folder}/requirements.yaml`, new Blob(JSON.stringify({ dependencies })));
  } else if (
    dependencies.some((one, index) => one !== at(chart.metadata.value, 'dependencies', index)) ||
    dependencies.length < listAt(chart.metadata.value, 'dependencies').length
  ) {
    staged.set(`${folder}/Chart.yaml`, new Blob(JSON.stringify({ ...objectAt(chart.metadata.value), dependencies })));
  }
  for (const [index, subchart] of chart.subcharts.entries())
    stageChart(subchart, `${folder}/charts/${index}`, staged, release);
}

/** The `helm template` run for a release whose dependencies are resolved. No repository text can become a flag. */
export function helmJob(release: Release): RenderJob {
  const { chart, name, namespace, values, capabilities, isUpgrade } = release;
  const files = new Map<string, Blob>();
  stageChart(chart, 'chart', files, release);
  if (isUpgrade) files.set(`chart/${SECOND_REVISION.path}`, SECOND_REVISION.blob);
  // Helm applies every file before any assignment, so an assignment that comes earlier is folded into a file.
  const lastFile = values.findLastIndex(({ set }) => !set?.argument);
  const early = values.slice(0, lastFile + 1);
  const asFiles = early.some(({ set }) => set) ? [{ value: mergeValues(early), blob: undefined }] : early;
  const valueFlags = asFiles.map(({ value, blob }, index) => {
    files.set(`values-${index}.yaml`, blob ?? new Blob(JSON.stringify(value)));
    return `--values=values-${index}.yaml`;
  });
  const args = [
    'template',
    `--namespace=${namespace}`,
    `--kube-version=${capabilities.kubeVersion}`,
    ...capabilities.apiVersions.map((version) => `--api-versions=${version}`),
    ...(isUpgrade ? ['--is-upgrade'] : []),
    ...valueFlags,
    ...values.slice(lastFile + 1).flatMap(({ set }) => set?.argument ?? []),
    '--',
    name,
    './chart',
  ];
  return { program: HELM, args, files };
}
