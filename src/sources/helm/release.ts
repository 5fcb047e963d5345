import type { Capabilities } from '../unit.ts';
import type { Chart } from './chart.ts';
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
