// A chart with all that decides its render.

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
  /** Rendered as the second revision. */
  isUpgrade?: boolean;
}

/** For Argo CD and Kustomize, which only template. Their `kubeVersion` and `apiVersions` take the place of the cluster's. */
export function capabilitiesWith(cluster: Capabilities, settings: Json | undefined): Capabilities {
  const apiVersions = stringsAt(settings, 'apiVersions');
  return {
    kubeVersion: textOf(at(settings, 'kubeVersion')) ?? cluster.kubeVersion,
    apiVersions: apiVersions.length > 0 ? apiVersions : cluster.apiVersions,
  };
}
