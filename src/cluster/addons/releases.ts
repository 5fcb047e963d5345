// Decides which chart a Flux or Argo CD release installs, and with which values, without having the chart.

import { embedded } from '../../workloads/fields/embedded.ts';
import { ABSENT, type Draft, type Field } from '../../workloads/fields/field.ts';
import { merged } from '../../workloads/fields/merge.ts';

export interface ChartInstall {
  chart: string;
  /** The URL of its repository, without the chart's own name. Where that is out of sight, the name that the source goes by. */
  repository: string;
  version: Field;
  namespace: Field;
  values: Field;
  /** Every source of its values was read, so what they leave out has the chart's default. */
  isWhole: boolean;
}

/** Finds an object of the same unit. */
type Sibling = (kind: string, name: string | undefined) => Field | undefined;

function lastPart(path: string | undefined): string {
  return path?.split('/').at(-1) ?? '';
}

function withoutLastPart(path: string | undefined): string | undefined {
  return path?.replace(/\/[^/]*$/, '');
}

function helmRelease(object: Field, namespace: string, sibling: Sibling): ChartInstall[] {
  const spec = object.at('spec');
  const reference = spec.at('chartRef', 'name').text;
  const source = sibling('OCIRepository', reference)?.at('spec');
  const referenced = spec.at('valuesFrom').items.map((one) => {
    const isPlain = one.at('kind').text === 'ConfigMap' && !one.at('targetPath').isSet;
    const text = isPlain
      ? sibling('ConfigMap', one.at('name').text)?.at('data', one.at('valuesKey').text ?? 'values.yaml')
      : undefined;
    return text?.isSet ? embedded(text) : undefined;
  });
  // A source that was not read may override those before it.
  const read = referenced.slice(referenced.lastIndexOf(undefined) + 1);
  const target = spec.at('targetNamespace');
  const named = spec.at('chart', 'spec', 'sourceRef', 'name').text;
  const url = withoutLastPart(source?.at('url').text) ?? sibling('HelmRepository', named)?.at('spec', 'url').text;
  return [
    {
      chart: lastPart(spec.at('chart', 'spec', 'chart').text ?? source?.at('url').text ?? reference),
      repository: url ?? named ?? '',
      version: source?.at('ref', 'tag') ?? spec.at('chart', 'spec', 'version'),
      namespace: target.isSet ? target : object.at('metadata', 'namespace').as(namespace),
      values: merged(undefined, ...read, spec.at('values')),
      isWhole: read.length === referenced.length && !spec.at('postRenderers').isSet,
    },
  ];
}

function withParameters(values: Field, parameters: Field[]): Field {
  const layers = parameters.map((one) =>
    (one.at('name').text ?? '').split('.').reduceRight<Draft>((inner, key) => ({ [key]: inner }), one.at('value')),
  );
  return merged(values, ...layers);
}

function application(object: Field): ChartInstall[] {
  const spec = object.at('spec');
  return [spec.at('source'), ...spec.at('sources').items].flatMap((source) => {
    const url = source.at('repoURL').text;
    const chart = source.at('chart').text ?? (url?.startsWith('oci://') ? url : undefined);
    if (!chart) return [];
    const helm = source.at('helm');
    const inline =
      helm.at('values').isSet && !helm.at('valuesObject').isSet ? embedded(helm.at('values')) : helm.at('valuesObject');
    const parameters = helm.at('parameters').items;
    const hasIndex = parameters.some((one) => one.at('name').text?.includes('['));
    return {
      chart: lastPart(chart),
      repository: (chart === url ? withoutLastPart(url) : `${url}/${withoutLastPart(`/${chart}`)}`) ?? '',
      version: source.at('targetRevision'),
      namespace: spec.at('destination', 'namespace'),
      values: withParameters(inline ?? ABSENT, parameters),
      isWhole:
        inline !== undefined &&
        !hasIndex &&
        helm.at('valueFiles').items.length + helm.at('fileParameters').items.length === 0,
    };
  });
}

export const RELEASE_READERS = new Map<string, (object: Field, namespace: string, sibling: Sibling) => ChartInstall[]>([
  ['helm.toolkit.fluxcd.io/HelmRelease', helmRelease],
  ['argoproj.io/Application', application],
]);
