import { at, type Json, stringsAt } from '../../base/json.ts';
import type { Capabilities } from '../unit.ts';
import { type Chart, textOf } from './chart.ts';
import type { ValuesSource } from './values.ts';

/** A chart with everything that decides what it renders. */
export interface Release {
  chart: Chart;
  name: string;
  namespace: string;
  /** In helm's order: a later source wins. */
  values: readonly ValuesSource[];
  capabilities: Capabilities;
  /** The values are not checked against values.schema.json. */
  skipsSchema?: boolean;
}

/** The cluster's capabilities under the `kubeVersion` and `apiVersions` that Argo CD and Kustomize let a chart be given. */
export function capabilitiesWith(cluster: Capabilities, settings: Json | undefined): Capabilities {
  return {
    kubeVersion: textOf(at(settings, 'kubeVersion')) ?? cluster.kubeVersion,
    apiVersions: [...cluster.apiVersions, ...stringsAt(settings, 'apiVersions')],
  };
}
